"""Adds the weights to the moving rows' forces, and clears those."""

import numpy as np

from ...kernels import kernel
from ..step_state import State


@kernel
def add_weights(s: State, along_x: bool, along_y: bool) -> None:
    for lane in range(0 if along_x else 1, 2 if along_y else 1):
        force, weight = s.force[lane], s.weight[lane]
        for run in range(len(s.runs)):
            for row in range(np.uint64(s.runs[run, 0]), np.uint64(s.runs[run, 1])):
                force[row] += weight[row]


@kernel
def clear_forces(s: State, lanes: int) -> None:
    for lane in range(lanes):
        force = s.force[lane]
        for run in range(len(s.runs)):
            for row in range(np.uint64(s.runs[run, 0]), np.uint64(s.runs[run, 1])):
                force[row] = 0.0

"""Finds the forces that give two answers for one state, which must be called only once a step."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ..ecs.errors import SimulationError
from ..ecs.fields import Array
from .force_evaluation import blaming, bodies_of, damping_of, evaluate
from .integrators import SINGLE_EVALUATION
from .motion import Motion

if TYPE_CHECKING:
    from .force_processor import ForceProcessor

_CURE = "draw random numbers with bodies.noise(), and keep state in a component"


def set_impure_forces_aside(motion: Motion, dt: float) -> None:
    """Fill in `log.impure`. The bodies must be as they were at the start of the step.

    Raises `SimulationError` if the integrator has to call such a force more than once.
    """
    log, known, random = motion.log, motion.monitor.impure, motion.world.random
    state = random.getstate()
    for place, processor in enumerate(log.forces):
        if (label := f"{place} {processor.name}") not in known:
            if _is_repeatable(processor, motion, dt):
                continue
            if _answers(processor, motion, dt) != _answers(processor, motion, dt):
                known.append(label)
        log.impure += (processor,)
    if log.impure:
        random.setstate(state)
    if log.impure and motion.integrator not in SINGLE_EVALUATION:
        known.clear()  # the game may mend it and go on
        reason = f'"{motion.integrator}" calls it several times in a step'
        raise not_pure(log.impure[0], reason)


def not_pure(processor: ForceProcessor, reason: str) -> SimulationError:
    error = SimulationError(f"the force gives two answers for one state, and {reason}; {_CURE}")
    error.processor = processor.name
    return error


def _is_repeatable(processor: ForceProcessor, motion: Motion, dt: float) -> bool:
    again = _answers(processor, motion, dt)
    for source, _, force, torque in motion.log.results:
        if source is processor and not processor._gives("damping"):
            return again == _as_bytes(force, torque)
    return again == _answers(processor, motion, dt)


def _answers(processor: ForceProcessor, motion: Motion, dt: float) -> list[bytes]:
    bodies = bodies_of(processor, motion, motion.time, dt)
    if not len(bodies):
        return []
    with blaming(processor, bodies):
        damping = damping_of(processor, bodies) if processor._gives("damping") else ()
        return _as_bytes(*evaluate(processor, bodies), *damping)


def _as_bytes(*lanes: Array | None) -> list[bytes]:
    return [np.asarray(lane, float).tobytes() for lane in lanes if lane is not None]

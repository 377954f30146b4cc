"""Dijkstra's search of a grid whose border is blocked.

A move costs 1 or sqrt(2), so one first-in-first-out queue for each stays sorted, and takes the
place of a heap.
"""

import math

from ...ecs.fields import Array
from ...kernels import helper, kernel


@kernel
def find_ways(
    walls: Array, width: int, goal: int, costs: Array, onward: Array, queues: Array
) -> None:  # fmt: skip
    """Give each cell its distance from the goal, and the next cell on its way, or else -1.

    No move cuts a corner. A blocked cell beside a free one leads out to it.
    """
    for cell in range(len(walls)):
        costs[cell], onward[cell] = math.inf, -1
    costs[goal], onward[goal], queues[0, 0], queues[1, 0] = 0.0, goal, goal, goal
    first, end, first_diagonal, end_diagonal = 0, 1, 0, 0
    while first < end or first_diagonal < end_diagonal:
        # A cell that has since been reached by a straight move has lost its place here.
        if first_diagonal < end_diagonal and not _is_diagonal(
            onward, width, queues[1, first_diagonal]
        ):
            first_diagonal += 1
            continue
        if first == end or (
            first_diagonal < end_diagonal
            and costs[queues[1, first_diagonal]] < costs[queues[0, first]]
        ):
            cell, first_diagonal = queues[1, first_diagonal], first_diagonal + 1
        else:
            cell, first = queues[0, first], first + 1
        for move in range(9):
            across, up = move % 3 - 1, (move // 3 - 1) * width
            other = cell + across + up
            if not (across and up):
                if costs[cell] + 1.0 < costs[other]:
                    costs[other], onward[other] = costs[cell] + 1.0, cell
                    if not walls[other]:
                        queues[0, end], end = other, end + 1
            elif costs[cell] + math.sqrt(2.0) < costs[other] and not (
                walls[other] or walls[cell + across] or walls[cell + up]
            ):
                costs[other], onward[other] = costs[cell] + math.sqrt(2.0), cell
                queues[1, end_diagonal], end_diagonal = other, end_diagonal + 1


@helper
def _is_diagonal(onward: Array, width: int, cell: int) -> bool:
    move = abs(onward[cell] - cell)
    return bool(move != 1 and move != width)

"""The ways from points to the goal that `find_goal` was last given."""

import math

from ...ecs.fields import Array
from ...kernels import helper, kernel
from ...kernels.vectors import dot, length, times
from ..records import AT_GOAL, BLOCKED, NO_WAY, STRAIGHT, Cells
from .cells import cell_at, middle_of, offset_of
from .dijkstra import STRAIGHT_COST, best_move, settle, start_search
from .exits import find_exits, is_in_sight


@kernel
def find_directions(
    g: Cells, costs: Array, seeds: Array, points: Array, directions: Array, distances: Array
) -> None:  # fmt: skip
    """For each point, the unit vector along its way and that way's length, or 0 and infinity."""
    layout, goal = g.layout[0], g.approaches[0]
    start_search(g)
    for number, point in enumerate(points):
        cell, aim, rest = _first_cell(g, costs, seeds, point), goal.point, 0.0
        if cell >= 0:
            if cell == cell_at(layout, point) and costs[cell] != AT_GOAL:
                cell += offset_of(layout, best_move(g, costs, cell, 7))
            if costs[cell] != AT_GOAL or goal.reach:  # or else the goal is in that free cell
                aim, rest = middle_of(layout, cell), (costs[cell] - AT_GOAL) / STRAIGHT_COST
                rest += goal.reach
        span = length(aim - point)
        directions[number] = times(aim - point, 1 / span) if span and cell != NO_WAY else 0j
        distances[number] = math.inf if cell == NO_WAY else span + rest


@kernel
def find_first_cell(g: Cells, costs: Array, seeds: Array, point: complex) -> int:
    start_search(g)
    return _first_cell(g, costs, seeds, point)


@helper
def _first_cell(g: Cells, costs: Array, seeds: Array, point: complex) -> int:
    """The free cell at which the point's way begins, or `STRAIGHT`, or `NO_WAY`."""
    layout, goal, start = g.layout[0], g.approaches[0], g.approaches[1]
    distance = length(goal.point - point)
    if distance < goal.reach and is_in_sight(g, goal, point):
        return STRAIGHT
    exits = find_exits(g, start, point)
    if distance < start.reach and is_in_sight(g, start, goal.point):
        return STRAIGHT
    best, shortest = NO_WAY, math.inf
    for cell in g.exits[:exits]:
        cost = settle(g, costs, seeds, cell)
        whole = (cost - AT_GOAL) / STRAIGHT_COST + length(middle_of(layout, cell) - point)
        if cost and whole < shortest:
            best, shortest = cell, whole
    return best


@kernel
def find_turns(g: Cells, costs: Array, start: complex, cell: int) -> int:
    """List in `g.straights` the cells at which the way from its first `cell` turns."""
    layout, count, last = g.layout[0], 0, 7
    is_off_the_grid = cell != cell_at(layout, start)
    first = cell
    while costs[cell] != AT_GOAL:
        move = best_move(g, costs, cell, last)
        if is_off_the_grid if cell == first else move != last:
            g.straights[count], count = cell, count + 1
        cell, last = cell + offset_of(layout, move), move
    if g.approaches[0].reach or (is_off_the_grid and cell == first):
        g.straights[count], count = cell, count + 1
    return count


@kernel
def find_nearest_cell(g: Cells, costs: Array, seeds: Array, point: complex) -> int:
    """Of the cells that have a way to the goal, the one whose middle is nearest to the point."""
    start_search(g)
    settle(g, costs, seeds, 0)  # the border is never reached, so the search runs to its end
    best, nearest = NO_WAY, math.inf
    for cell in range(len(costs)):
        if costs[cell] and not g.marks[cell] & BLOCKED:
            offset = middle_of(g.layout[0], cell) - point
            if best == NO_WAY or dot(offset, offset) < nearest:
                best, nearest = cell, dot(offset, offset)
    return best

"""Dijkstra's search from a goal, which goes only as far as it is asked, and is mended in place.

A move has one of two costs, so one first-in-first-out queue for each stays sorted, and takes the
place of a heap. A third sorted queue, the seeds, holds the cells at which the search had stopped.
An item of a queue is a cost times 2^32, plus a cell.

Costs are whole numbers, so they come out the same however a search was stopped and mended.
"""

import numpy as np

from ...ecs.fields import Array
from ...kernels import helper, inline, kernel
from ..records import AT_GOAL, Cells
from .cells import offset_of

STRAIGHT_COST, DIAGONAL_COST = 70, 99  # their ratio is the square root of 2, to 1 in 20,000


@inline
def cost_of(move: int) -> int:
    return STRAIGHT_COST if move < 4 else DIAGONAL_COST


@inline
def start_search(g: Cells) -> None:
    search = g.search[0]
    search.next_seed = search.next_straight = search.next_diagonal = 0
    search.straights = search.diagonals = 0


@helper
def settle(g: Cells, costs: Array, seeds: Array, wanted: int) -> int:
    """Search on until the cost of the `wanted` cell is final, and return it. 0 means no way."""
    search, layout = g.search[0], g.layout[0]
    while True:
        seed = seeds[search.next_seed] if search.next_seed < len(seeds) else 0
        straight = diagonal = 0
        if search.next_straight < search.straights:
            straight = g.straights[search.next_straight]
        if search.next_diagonal < search.diagonals:
            diagonal = g.diagonals[search.next_diagonal]
        item = min(seed, straight, diagonal)
        cost, cell = item >> 32, item & 0xFFFFFFFF
        if costs[wanted] <= cost:
            return int(costs[wanted])
        if item == straight:
            search.next_straight += 1
        elif item == diagonal:
            search.next_diagonal += 1
        else:
            search.next_seed += 1
        moves = g.moves[cell] * (costs[cell] == cost)  # or else the item is out of date
        for move in range(8):
            other, onward = cell + offset_of(layout, move), cost + cost_of(move)
            if moves >> move & 1 and onward < costs[other]:
                costs[other] = onward
                if move < 4:
                    g.straights[search.straights] = (onward << 32) + other
                    search.straights += 1
                else:
                    g.diagonals[search.diagonals] = (onward << 32) + other
                    search.diagonals += 1


@inline
def _cost_by(g: Cells, costs: Array, cell: int, move: int) -> int:
    """Of the way from the cell that begins with that move, or 0 if none is known."""
    if not g.moves[cell] >> move & 1:
        return 0
    beyond = int(costs[cell + offset_of(g.layout[0], move)])
    return beyond + cost_of(move) if beyond else 0


@helper
def _least_cost(g: Cells, costs: Array, cell: int) -> int:
    least = 0
    for move in range(8):
        least = min(least, _cost_by(g, costs, cell, move))
    return least


@helper
def best_move(g: Cells, costs: Array, cell: int, last: int) -> int:
    """From a settled cell that is no goal. Of equal moves, it is the first from `last` down."""
    for other in range(last + 8, last, -1):
        if _cost_by(g, costs, cell, other % 8) == costs[cell]:
            return other % 8
    return last


@kernel
def mend(g: Cells, costs: Array, changed: Array) -> int:
    """After these cells' moves have changed, forget each cost that rested on a move that is gone.

    Lists the new seeds that this calls for in `g.straights`, and returns their count.
    """
    layout, lost, looked_at = g.layout[0], 0, 0
    for cell in changed:
        lost = _forget_if_unfounded(g, costs, cell, lost)
    while looked_at < lost:
        cell, looked_at = g.straights[looked_at], looked_at + 1
        for move in range(8):
            if g.moves[cell] >> move & 1:
                lost = _forget_if_unfounded(g, costs, cell + offset_of(layout, move), lost)
    seeds = 0
    for cell in g.straights[:lost]:
        costs[cell] = _least_cost(g, costs, cell)
        if costs[cell]:
            g.straights[seeds], seeds = (np.int64(costs[cell]) << 32) + cell, seeds + 1
    return seeds


@inline
def _forget_if_unfounded(g: Cells, costs: Array, cell: int, lost: int) -> int:
    if not AT_GOAL < costs[cell] < 0 or _least_cost(g, costs, cell) <= costs[cell]:
        return lost
    costs[cell], g.straights[lost] = 0, cell
    return lost + 1

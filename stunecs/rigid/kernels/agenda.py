"""A binary heap of appointments, soonest first. Each pair knows its place, so it can move."""

import math

from ...ecs.fields import Array
from ...kernels import helper
from ..records import Record


@helper
def schedule(header: Record, pairs: Array, heap: Array, index: int, time: float) -> None:
    """Put a pair on the agenda, move it, or take it off with a time of infinity."""
    place = pairs[index].heap_place
    if time == math.inf:
        if not place:
            return
        pairs[index].heap_place, last = 0, heap[header.queued]
        header.queued -= 1
        if last.pair == index:
            return
        index, time = last.pair, last.time
    elif not place:
        header.queued += 1
        place = header.queued
    while True:
        source = place // 2
        if not source or heap[source].time <= time:
            source = 2 * place
            if source < header.queued and heap[source + 1].time < heap[source].time:
                source += 1
            if source > header.queued or heap[source].time >= time:
                break
        heap[place] = heap[source]
        pairs[heap[place].pair].heap_place = place
        place = source
    heap[place].pair, heap[place].time, pairs[index].heap_place = index, time, place

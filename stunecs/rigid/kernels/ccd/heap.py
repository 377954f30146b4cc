"""A binary heap of appointments, whose records each know their place in it."""

import math

from ....kernels import helper, inline
from ...records import Appointment, Body, Pair, Pool


@inline
def next_time(heap: Pool[Appointment]) -> float:
    return heap[1].time if heap[0].item else math.inf


@helper
def schedule(heap: Pool[Appointment], records: Pool[Body | Pair], item: int, time: float) -> None:
    """Put a record in the heap, move it, or take it out with a time of infinity."""
    place, count = records[item].heap_place, heap[0].item
    if time == math.inf:
        if not place:
            return
        records[item].heap_place, last = 0, heap[count]
        heap[0].item = count = count - 1
        if last.item == item:
            return
        item, time = last.item, last.time
    elif not place:
        heap[0].item = place = count = count + 1
    while True:
        source = place // 2
        if not source or heap[source].time <= time:
            source = 2 * place
            if source < count and heap[source + 1].time < heap[source].time:
                source += 1
            if source > count or heap[source].time >= time:
                break
        heap[place] = heap[source]
        records[heap[place].item].heap_place = place
        place = source
    heap[place].item, heap[place].time, records[item].heap_place = item, time, place

"""Sorts an island's contacts into batches of four that share no movable body.

This is greedy graph colouring: a contact takes the first colour that neither of its bodies has,
and each colour fills its own batches. It goes block by block, so that the solver finds the
bodies of one colour still in the cache from the last.
"""

from numba.cpython.unsafe.numbers import trailing_zeros

from ....kernels import helper, inline
from ....native.bundle import LANES
from ...records import COLOURS, Space
from .. import tuning


@helper
def colour_contacts(s: Space, index: int) -> int:
    """Colour a list of contacts. Returns the count of batches, or -1 if there is no room."""
    batches = 0
    while index >= 0:
        end, colours = _colour_block(s, index)
        first = batches
        for colour in range(colours):  # from its count of contacts to its first place
            count, s.colour_counts[colour] = s.colour_counts[colour], batches * LANES
            batches += (count + LANES - 1) // LANES
        fits = batches <= len(s.batches)
        if fits:
            for i in range(first, batches):
                batch = s.batches[i]
                for lane in range(LANES):
                    batch.pair[lane] = batch.a[lane] = batch.b[lane] = 0
        while index != end:
            contact = s.contacts[index]
            s.sets[contact.a].colours = s.sets[contact.b].colours = 0
            if fits:
                place = s.colour_counts[contact.colour]
                s.colour_counts[contact.colour] = place + 1
                batch, lane = s.batches[place // LANES], place % LANES
                batch.pair[lane], batch.a[lane], batch.b[lane] = contact.pair, contact.a, contact.b
            index = contact.next
    s.header[0].batches_wanted = batches
    return batches if batches <= len(s.batches) else -1


@inline
def _colour_block(s: Space, index: int) -> tuple[int, int]:
    """Returns the contact after the block, and the count of colours."""
    colours = 0
    for _ in range(tuning.COLOURING_BLOCK):
        contact = s.contacts[index]
        a, b = s.sets[contact.a], s.sets[contact.b]
        colour = trailing_zeros(~(a.colours | b.colours))
        if colour == COLOURS:
            break
        if colour == colours:
            s.colour_counts[colour], colours = 0, colours + 1
        s.colour_counts[colour] += 1
        a.colours |= (contact.a != 0) << colour
        b.colours |= 1 << colour
        contact.colour, index = colour, contact.next
        if index < 0:
            break
    return index, colours

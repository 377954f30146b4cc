"""Sorts an island's contacts, or its joints, into batches of four that share no movable body.

This is greedy graph colouring: a contact takes the first colour that neither of its bodies has,
and each colour fills its own batches. It goes block by block, so that the solver finds the
bodies of one colour still in the cache from the last.
"""

from numba.cpython.unsafe.numbers import trailing_zeros

from ....kernels import helper, inline
from ....native.bundle import LANES
from ...records import COLOURS, DYNAMIC, ROWS_PER_JOINT, Record, Space
from .. import tuning
from .joint_types import layout_of


@inline
def _place_colour(colour: Record, batches: int) -> int:
    """Turn its count into its first place, after that many batches. Returns the new count."""
    count, colour.count = colour.count, batches * LANES
    return int(batches + (count + LANES - 1) // LANES)


@helper
def colour_contacts(s: Space, index: int) -> int:
    """Colour a list of contacts. Returns the count of batches, or -1 if there is no room."""
    batches = 0
    while index >= 0:
        end, colours = _colour_block(s, index)
        first = batches
        for colour in range(colours):
            batches = _place_colour(s.colours[colour], batches)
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
                place = s.colours[contact.colour].count
                s.colours[contact.colour].count = place + 1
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
            s.colours[colour].count, colours = 0, colours + 1
        s.colours[colour].count += 1
        a.colours |= (contact.a != 0) << colour
        b.colours |= 1 << colour
        contact.colour, index = colour, contact.next
        if index < 0:
            break
    return index, colours


@helper
def colour_joints(s: Space, index: int, batches: int) -> int:
    """Colour a list of joints into the batches from that one on. Returns where they end.

    If that is past the pool's end, they are not filled.
    """
    while index:
        end, colours = _colour_joint_block(s, index)
        for colour in range(colours):
            batches = _place_colour(s.colours[colour], batches)
        while index != end:
            joint = s.joints[index]
            s.sets[joint.body_a].colours = s.sets[joint.body_b].colours = 0
            if batches <= len(s.joint_batches):
                place = s.colours[joint.colour].count
                s.colours[joint.colour].count = place + 1
                batch = s.joint_batches[place // LANES]
                batch.first, batch.count = place // LANES * ROWS_PER_JOINT, place % LANES + 1
                for lane in range(place % LANES, batch.count if batch.count > 1 else LANES):
                    batch.joint[lane] = index
            index = joint.next
    return batches


@inline
def _colour_joint_block(s: Space, index: int) -> tuple[int, int]:
    """The same for joints, of which a colour takes one layout only."""
    colours = 0
    for _ in range(tuning.COLOURING_BLOCK):
        joint = s.joints[index]
        a, b, layout = s.sets[joint.body_a], s.sets[joint.body_b], layout_of(joint)
        free = ~(a.colours | b.colours)
        while trailing_zeros(free) < colours and s.colours[trailing_zeros(free)].layout != layout:
            free &= free - 1
        colour = trailing_zeros(free)
        if colour == COLOURS:
            break
        if colour == colours:
            s.colours[colour].count, s.colours[colour].layout, colours = 0, layout, colours + 1
        s.colours[colour].count += 1
        a.colours |= (s.bodies[joint.body_a].kind == DYNAMIC) << colour
        b.colours |= (s.bodies[joint.body_b].kind == DYNAMIC) << colour
        joint.colour, index = colour, joint.next
        if not index:
            break
    return index, colours

"""Walks over Python objects, through CPython's own functions. `history/walker.py` calls it."""

from ...kernels import helper, inline, kernel
from ...native.compiler.c_interface import given
from ...native.kernels import python as py
from .. import walk_layout as at
from ..walk_layout import Walk
from .python import (
    call_with_one,
    item_of_list,
    item_of_tuple,
    length_of,
    list_as_tuple,
    word_at,
)
from .states import append, compare

_SPREAD = 0x2545F4914F6CDD1D  # an odd number that mixes an address's bits into the high ones


@inline
def _hash(address: int, size: int) -> int:
    """An index below `size`, which is a power of two."""
    return (address * _SPREAD >> 32) & (size - 1)


@helper
def _look_up(walk: Walk, kind: int, place: int) -> int:
    number = call_with_one(walk.cursor[at.LOOK_UP], kind)
    if not number:
        walk.cursor[at.FAILED] = 1
        return 0
    recipe: int = py.as_int(number)
    py.decref(number)
    walk.recipes[place] = recipe
    return recipe


@inline
def _recipe_of(walk: Walk, thing: int) -> int:
    """0 after an error."""
    kind = py.type_of(thing)
    place = _hash(kind, len(walk.recipes))
    recipe: int = walk.recipes[place]
    return recipe if recipe and word_at(recipe, at.KIND) == kind else _look_up(walk, kind, place)


@inline
def _entry_of(walk: Walk, thing: int) -> int:
    """Its place in `walk.met`, or else the place where it would go."""
    met, size = walk.met, len(walk.met) >> 2
    index = _hash(thing, size)
    while met[4 * index + 1] == walk.cursor[at.NUMBER] and met[4 * index] != thing:
        index = (index + 1) & (size - 1)
    return 4 * index


@inline
def _is_full(walk: Walk) -> bool:
    count: int = walk.cursor[at.MET_COUNT]
    return 8 * count > len(walk.met)


@inline
def _meet(walk: Walk, thing: int) -> bool:
    """Whether it is new to this walk. Its entry keeps its index in the last walk for now."""
    met, entry = walk.met, _entry_of(walk, thing)
    if met[entry + 1] == walk.cursor[at.NUMBER] or _is_full(walk):
        return False
    if met[entry] != thing or met[entry + 1] != walk.cursor[at.NUMBER] - 1:
        met[entry], met[entry + 2], met[entry + 3] = thing, -1, 0
    met[entry + 1] = walk.cursor[at.NUMBER]
    walk.cursor[at.MET_COUNT] += 1
    return True


@inline
def _is_passed_over(walk: Walk, thing: int, least_rank: int) -> bool:
    recipe = _recipe_of(walk, thing)
    return recipe != 0 and word_at(recipe, at.RANK) < least_rank


@inline
def _is_constant(walk: Walk, thing: int, least_rank: int) -> bool:
    """Whether it is passed over, or is a tuple of such, as a vector or a colour is."""
    recipe = _recipe_of(walk, thing)
    if not recipe or word_at(recipe, at.ITEMS) != at.TUPLE:
        return recipe != 0 and word_at(recipe, at.RANK) < least_rank
    for index in range(length_of(thing)):
        if not _is_passed_over(walk, item_of_tuple(thing, index), least_rank):
            return False
    return True


@helper
def _holds_constants(walk: Walk, items: int, least_rank: int) -> bool:
    last = 0
    for index in range(length_of(items)):
        item = item_of_tuple(items, index)
        if item != last and not _is_constant(walk, item, least_rank):
            return False
        last = item
    return True


@helper
def _list_items(walk: Walk, items: int, things: int, least_rank: int) -> bool:
    """Add to `things` those of a tuple's items that are new. False if all are constants."""
    last, leads_on = 0, False
    for index in range(length_of(items)):
        item = item_of_tuple(items, index)
        if item == last:
            continue
        last, recipe = item, _recipe_of(walk, item)
        if not recipe:
            return True
        if word_at(recipe, at.RANK) < least_rank:
            continue
        is_empty = word_at(recipe, at.ITEMS) == at.TUPLE and _holds_constants(
            walk, item, least_rank
        )
        if walk.cursor[at.FAILED]:
            return True
        leads_on |= not is_empty
        if not is_empty and _meet(walk, item):
            append(walk, things, item)
    return leads_on


@inline
def _read(walk: Walk, thing: int, recipe: int, states: int, earlier: int, keep: int) -> int:
    """Add its state to `states`, and return that. It is the one in `earlier` if that still fits."""
    items = word_at(recipe, at.ITEMS)
    if items == at.TUPLE:
        append(walk, states, thing)
        return thing
    if items == at.BY_KEEPER:
        state: int = call_with_one(keep, thing)
    else:
        entry, state = _entry_of(walk, thing), given("empty")
        if 0 <= walk.met[entry + 2] < length_of(earlier):
            state = item_of_list(earlier, walk.met[entry + 2])
        walk.met[entry + 2] = length_of(states)
        copy = compare(walk, thing, recipe, state, True)
        if copy <= 0:
            append(walk, states, state)
            return state
        state = list_as_tuple(copy)
        py.decref(copy)
    if state:
        append(walk, states, state)
        py.decref(state)
    else:
        walk.cursor[at.FAILED] = 1
    return state


@inline
def _follow(walk: Walk, thing: int, state: int, things: int, least_rank: int) -> None:
    """List what a state holds, unless the last walk had the same one and found only constants."""
    entry = _entry_of(walk, thing)
    if walk.met[entry + 3] != state:
        leads_on = length_of(state) != 0 and _list_items(walk, state, things, least_rank)
        walk.met[entry + 3] = 0 if leads_on else state


@kernel
def take_in(
    walk: Walk,
    roots: int,
    skipped: int,
    things: int,
    states: int,
    earlier: int,
    keep: int,
    least_rank: int,
    deep: bool,
) -> tuple[int, int]:
    """Fill the list `things` with all that the tuple `roots` leads to, and `states` with theirs.

    Args:
        skipped: A tuple of objects to leave out.
        earlier: The list of states from the last walk. Those that still fit are shared.
        keep: Reads what no recipe covers, and returns a tuple of the objects inside.
        least_rank: Objects of a lower rank are not listed.
        deep: If false, only the roots are read.

    Returns the total length of the states or `TOO_MANY`, and how many objects are suspect.
    """
    cursor = walk.cursor
    # After a walk that failed, the addresses of its states mean nothing, so its number is skipped.
    cursor[at.NUMBER] += 1 + cursor[at.IS_UNFINISHED]
    cursor[at.IS_UNFINISHED] = 1
    cursor[at.MET_COUNT] = cursor[at.FAILED] = 0
    for index in range(length_of(skipped)):
        _meet(walk, item_of_tuple(skipped, index))
    _list_items(walk, roots, things, least_rank)
    words = suspects = 0
    while length_of(states) < length_of(things):
        if cursor[at.FAILED] or _is_full(walk):
            break
        thing = item_of_list(things, length_of(states))
        recipe = _recipe_of(walk, thing)
        if not recipe:
            break
        state = _read(walk, thing, recipe, states, earlier, keep)
        if cursor[at.FAILED]:
            break
        words += length_of(state)
        suspects += word_at(recipe, at.IS_SUSPECT)
        if deep:
            _follow(walk, thing, state, things, least_rank)
        if word_at(recipe, at.COMPANIONS) and not cursor[at.FAILED]:
            _list_items(walk, word_at(recipe, at.COMPANIONS), things, least_rank)
    return at.TOO_MANY if _is_full(walk) else words, suspects


@kernel
def find_changed(walk: Walk, things: int, states: int, changed: int) -> None:
    """Put back the values of attributes. Add to `changed` each thing and state that differ."""
    walk.cursor[at.FAILED] = 0
    for index in range(length_of(things)):
        thing = item_of_list(things, index)
        recipe = _recipe_of(walk, thing)
        if walk.cursor[at.FAILED]:
            return
        if word_at(recipe, at.ITEMS) < at.TUPLE:
            state = item_of_list(states, index)
            if compare(walk, thing, recipe, state, False):
                append(walk, changed, thing)
                append(walk, changed, state)

"""Reads an object's state, and compares it with an earlier one as it goes.

A state is a flat tuple: the name and value of each attribute, then the items. If there are both,
a separator stands between them. Values are compared by identity, so none of their code runs.

A `reading` is the earlier state's items and length, how many have been read, and the copy. That
is 0 while all are the same, and afterwards a new list, or `DIFFERS` if no copy is wanted.
"""

from typing import Any

import numpy as np

from ...kernels import helper, inline
from .. import walk_layout as at
from ..walk_layout import Walk
from .memory import call_for_int, call_for_nothing, call_for_pointer, pointer_at, word_at

DIFFERS = -1


@inline
def length_of(walk: Walk, sequence: int) -> int:
    """Of a list or a tuple."""
    return pointer_at(sequence + walk.python[at.BODY_OFFSET], 0)


@inline
def release(walk: Walk, thing: int) -> None:
    call_for_nothing(walk.python[at.DECREF], (thing,))


@inline
def append(walk: Walk, items: int, item: int) -> None:
    if call_for_int(walk.python[at.LIST_APPEND], (items, item)):
        walk.cursor[at.FAILED] = 1


@helper
def start_copy(walk: Walk, old: int, count: int, copying: bool) -> int:
    """A list of the items that were the same."""
    if not copying:
        return DIFFERS
    copy = call_for_pointer(walk.python[at.LIST_NEW], (0,))
    if not copy:
        walk.cursor[at.FAILED] = 1
        return DIFFERS
    for index in range(count):
        append(walk, copy, pointer_at(old, index))
    return copy


@inline
def _note(walk: Walk, reading: Any, item: int, copying: bool) -> Any:
    old, length, count, copy = reading
    if not copy and (count == length or pointer_at(old, count) != item):
        copy = start_copy(walk, old, count, copying)
    if copy > 0:
        append(walk, copy, item)
    return old, length, count + 1, copy


@inline
def _note_entries(
    walk: Walk, reading: Any, entries: int, left_out: int, copying: bool, mending: bool
) -> Any:
    """While `mending`, a key that is in its old place gets its old value back at once."""
    python, cursor = walk.python, walk.cursor
    position = np.int64(cursor.ctypes.data) + 8 * at.DICT_POSITION
    cursor[at.DICT_POSITION] = 0
    while call_for_int(python[at.DICT_NEXT], (entries, position, position + 8, position + 16)):
        key, value = cursor[at.DICT_KEY], cursor[at.DICT_VALUE]
        if left_out and call_for_int(python[at.SET_CONTAINS], (left_out, key)):
            continue
        reading = _note(walk, reading, key, copying)
        old, length, count, copy = reading
        if mending and not copy and count < length and pointer_at(old, count) != value:
            value = pointer_at(old, count)
            if call_for_int(python[at.DICT_SET], (entries, key, value)):
                cursor[at.FAILED] = 1
        reading = _note(walk, reading, value, copying)
    return reading


@inline
def _note_attributes(walk: Walk, reading: Any, thing: int, recipe: int, copying: bool) -> Any:
    if word_at(recipe, at.HAS_DICT):
        entries = call_for_pointer(walk.python[at.DICT_OF], (thing, 0))
        if not entries:
            walk.cursor[at.FAILED] = 1
            return reading
        if length_of(walk, entries):  # a dict has its length where a list has
            left_out = word_at(recipe, at.TRANSIENT)
            reading = _note_entries(walk, reading, entries, left_out, copying, not copying)
        release(walk, entries)
    for slot in range(word_at(recipe, at.SLOT_COUNT)):
        name = word_at(recipe, at.SLOTS + 2 * slot)
        value = pointer_at(thing + word_at(recipe, at.SLOTS + 2 * slot + 1), 0)
        if value:
            reading = _note(walk, _note(walk, reading, name, copying), value, copying)
    return reading


@inline
def _note_items(walk: Walk, reading: Any, thing: int, recipe: int, copying: bool) -> Any:
    python, items = walk.python, word_at(recipe, at.ITEMS)
    length = call_for_pointer(python[at.SIZE_OF], (thing,))
    if not length:
        return reading
    if word_at(recipe, at.HAS_DICT) or word_at(recipe, at.SLOT_COUNT):
        reading = _note(walk, reading, python[at.SEPARATOR], copying)
    if items == at.DICT:
        reading = _note_entries(walk, reading, thing, 0, copying, False)
    elif items == at.LIST:
        index = 0
        while index < length_of(walk, thing):  # a finalizer may run meanwhile, and change it
            item = call_for_pointer(python[at.LIST_ITEM], (thing, index))
            reading, index = _note(walk, reading, item, copying), index + 1
    elif items == at.OBJECT_ARRAY:
        data = pointer_at(thing + python[at.BODY_OFFSET], 0)
        for index in range(length):
            reading = _note(walk, reading, pointer_at(data, index), copying)
    else:
        iterator = call_for_pointer(python[at.ITER_OF], (thing,))
        for _ in range(length if iterator else 0):
            item = call_for_pointer(python[at.ITER_NEXT], (iterator,))
            if not item:  # a finalizer has changed it meanwhile
                break
            reading = _note(walk, reading, item, copying)
            release(walk, item)
        walk.cursor[at.FAILED] |= not iterator
        release(walk, iterator)
    return reading


@inline
def compare(walk: Walk, thing: int, recipe: int, state: int, copying: bool) -> int:
    """0 if the object is in that state. Otherwise a new list with its present one, or `DIFFERS`.

    Unless it is `copying`, it first puts back the attributes that have only changed their value.
    """
    zero: Any = np.int64(0)
    reading = state + walk.python[at.ITEMS_OFFSET], length_of(walk, state), zero, zero
    reading = _note_attributes(walk, reading, thing, recipe, copying)
    if word_at(recipe, at.ITEMS) != at.NO_ITEMS:
        reading = _note_items(walk, reading, thing, recipe, copying)
    old, length, count, copy = reading
    return copy if copy or count == length else start_copy(walk, old, count, copying)

"""Reads an object's state, and compares it with an earlier one as it goes.

A state is a flat tuple: the name and value of each attribute, then the items. If there are both,
a separator stands between them. Values are compared by identity, so none of their code runs.

A `reading` is the earlier state and its length, how many have been read, and the copy. That
is 0 while all are the same, and afterwards a new list, or `DIFFERS` if no copy is wanted.
"""

from typing import Any

import numpy as np

from ...kernels import helper, inline
from ...native.compiler.c_interface import given, pointer_at
from ...native.kernels import python as py
from .. import walk_layout as at
from ..walk_layout import Walk
from .python import (
    append_to_list,
    dict_of,
    item_of_list,
    item_of_tuple,
    iterator_of,
    length_of,
    next_entry,
    next_item,
    set_contains,
    set_entry,
    size_of,
    word_at,
)

DIFFERS = -1


@inline
def append(walk: Walk, items: int, item: int) -> None:
    if append_to_list(items, item):
        walk.cursor[at.FAILED] = 1


@helper
def start_copy(walk: Walk, old: int, count: int, copying: bool) -> int:
    """A list of the items that were the same."""
    if not copying:
        return DIFFERS
    copy: int = py.new_list(0)
    if not copy:
        walk.cursor[at.FAILED] = 1
        return DIFFERS
    for index in range(count):
        append(walk, copy, item_of_tuple(old, index))
    return copy


@inline
def _note(walk: Walk, reading: Any, item: int, copying: bool) -> Any:
    old, length, count, copy = reading
    if not copy and (count == length or item_of_tuple(old, count) != item):
        copy = start_copy(walk, old, count, copying)
    if copy > 0:
        append(walk, copy, item)
    return old, length, count + 1, copy


@inline
def _note_entries(
    walk: Walk, reading: Any, entries: int, left_out: int, copying: bool, mending: bool
) -> Any:
    """While `mending`, a key that is in its old place gets its old value back at once."""
    cursor = walk.cursor
    position = np.int64(cursor.ctypes.data) + 8 * at.DICT_POSITION
    cursor[at.DICT_POSITION] = 0
    while next_entry(entries, position, position + 8, position + 16):
        key, value = cursor[at.DICT_KEY], cursor[at.DICT_VALUE]
        if left_out and set_contains(left_out, key):
            continue
        reading = _note(walk, reading, key, copying)
        old, length, count, copy = reading
        if mending and not copy and count < length and item_of_tuple(old, count) != value:
            value = item_of_tuple(old, count)
            if set_entry(entries, key, value):
                cursor[at.FAILED] = 1
        reading = _note(walk, reading, value, copying)
    return reading


@inline
def _note_attributes(walk: Walk, reading: Any, thing: int, recipe: int, copying: bool) -> Any:
    if word_at(recipe, at.HAS_DICT):
        entries = dict_of(thing, 0)
        if not entries:
            walk.cursor[at.FAILED] = 1
            return reading
        if length_of(entries):  # a dict has its length where a list has
            left_out = word_at(recipe, at.TRANSIENT)
            reading = _note_entries(walk, reading, entries, left_out, copying, not copying)
        py.decref(entries)
    for slot in range(word_at(recipe, at.SLOT_COUNT)):
        name = word_at(recipe, at.SLOTS + 2 * slot)
        value = pointer_at(thing + word_at(recipe, at.SLOTS + 2 * slot + 1))
        if value:
            reading = _note(walk, _note(walk, reading, name, copying), value, copying)
    return reading


@inline
def _note_items(walk: Walk, reading: Any, thing: int, recipe: int, copying: bool) -> Any:
    items = word_at(recipe, at.ITEMS)
    length = size_of(thing)
    if not length:
        return reading
    if word_at(recipe, at.HAS_DICT) or word_at(recipe, at.SLOT_COUNT):
        reading = _note(walk, reading, given("separator"), copying)
    if items == at.DICT:
        reading = _note_entries(walk, reading, thing, 0, copying, False)
    elif items == at.LIST:
        index = 0
        while index < length_of(thing):  # a finalizer may run meanwhile, and change it
            item = item_of_list(thing, index)
            reading, index = _note(walk, reading, item, copying), index + 1
    elif items == at.OBJECT_ARRAY:
        data = pointer_at(thing + given("array.data"))
        for index in range(length):
            reading = _note(walk, reading, py.argument(data, index), copying)
    else:
        iterator = iterator_of(thing)
        for _ in range(length if iterator else 0):
            item = next_item(iterator)
            if not item:  # a finalizer has changed it meanwhile
                break
            reading = _note(walk, reading, item, copying)
            py.decref(item)
        walk.cursor[at.FAILED] |= not iterator
        py.decref(iterator)
    return reading


@inline
def compare(walk: Walk, thing: int, recipe: int, state: int, copying: bool) -> int:
    """0 if the object is in that state. Otherwise a new list with its present one, or `DIFFERS`.

    Unless it is `copying`, it first puts back the attributes that have only changed their value.
    """
    zero: Any = np.int64(0)
    reading = state, length_of(state), zero, zero
    reading = _note_attributes(walk, reading, thing, recipe, copying)
    if word_at(recipe, at.ITEMS) != at.NO_ITEMS:
        reading = _note_items(walk, reading, thing, recipe, copying)
    old, length, count, copy = reading
    return copy if copy or count == length else start_copy(walk, old, count, copying)

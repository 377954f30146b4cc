"""Reads and writes components' fields, and puts components on rows and takes them off.

These are the attributes and methods that `ecs/cells.py` declares. A pointer that was read from a
slot is borrowed, so it is read again after anything that may run Python code.
"""

from typing import Any

import numpy as np

from ...kernels import helper, inline
from ...native.compiler.c_interface import (
    CInt,
    Pointer,
    c_function,
    callback,
    given,
    item_at,
    pointer_at,
    set_pointer_at,
)
from ...native.kernels import python as py
from ..cells import BOOLEAN, DELETED, FIELD, JOURNAL_LENGTH, NO_VALUES, REAL, WHOLE, WRONG_COUNT

_DOUBLE, _BOOL = b"d?"  # type codes, as in the `struct` module
_FIELD_SIZE = FIELD.itemsize
_allocate = c_function("PyType_GenericAlloc", Pointer, Pointer, Pointer)


@callback
def read_field(component: Pointer, field: Pointer) -> Pointer:
    return _read(component, item_at(field, FIELD).index)


@callback
def write_field(component: Pointer, value: Pointer, field: Pointer) -> CInt:
    if not value:
        _misuse(component, DELETED)
        return -1
    return 0 if _write(component, item_at(field, FIELD), value) else -1


@callback
def values(component: Pointer, _: Pointer) -> Pointer:
    store, row = _place_of(component)
    if not store:
        return _misuse(component, NO_VALUES)
    count = py.list_size(row if store == given("DETACHED") else _cells(store))
    found: int = 0 if py.has_raised() else py.new_list(count)
    for index in range(count if found else 0):
        value = _read(component, index)
        if not value:
            py.decref(found)
            return 0
        py.give_to_list(found, index, value)
    return found


@callback
def assign(component: Pointer, new: Pointer) -> Pointer:
    count = py.tuple_size(new)
    address = 0 if py.has_raised() else py.get_attribute(component, given("._field_records"))
    if not address:
        return 0
    fields = py.as_int(address)
    py.decref(address)
    for index in range(count):
        field = item_at(fields + index * _FIELD_SIZE, FIELD)
        if field.index < 0:
            return _misuse(component, WRONG_COUNT)
        if not _write(component, field, py.tuple_item(new, index)):
            return 0
    return py.new_reference(given("None"))


@callback
def twin(component: Pointer, _: Pointer) -> Pointer:
    own = values(component, 0)
    new: int = _allocate(py.type_of(component), 0) if own else 0
    if new:
        _move(new, given("DETACHED"), own)
    py.decref(own)
    return new


@callback
def attach(store: Pointer, arguments: Pointer, count: Pointer) -> Pointer:
    if count != 2:
        return _misuse(store, WRONG_COUNT)
    row, component = py.argument(arguments, 0), py.argument(arguments, 1)
    fields = py.list_size(_cells(store))
    if fields:
        own = _values_of(component)
        if not own:
            return 0
        is_stored = _put_all(store, row, own, fields)
        py.decref(own)
        if not is_stored:
            return 0
        _move(component, store, row)
    if not _set_member(store, row, component, 1):
        return 0
    return py.new_reference(given("None"))


@callback
def detach(store: Pointer, row: Pointer) -> Pointer:
    component: int = py.get_item(pointer_at(store + given("Cells.objects")), row)
    if not component:
        return 0
    is_done = True
    fields = py.list_size(_cells(store))
    if fields:
        own = _values_of(component)
        if own:
            _move(component, given("DETACHED"), own)
            py.decref(own)
        blanks = pointer_at(store + given("Cells.blanks"))
        is_done = own != 0 and _put_all(store, row, blanks, fields)
    if is_done and _set_member(store, row, given("None"), -1):
        return component
    py.decref(component)
    return 0


@callback
def make_views(store: Pointer, arguments: Pointer, count: Pointer) -> Pointer:
    if count != 3:
        return _misuse(store, WRONG_COUNT)
    kind, rows = py.argument(arguments, 0), py.argument(arguments, 1)
    if not py.is_subtype(kind, given("View")):
        return _misuse(kind, NO_VALUES)
    for index in range(py.list_size(rows)):
        row, holder = py.list_item(rows, index), py.list_item(py.argument(arguments, 2), index)
        view: int = _allocate(kind, 0) if row and holder else 0
        if not view:
            return 0
        _move(view, store, row)
        is_stored = (
            py.set_item(pointer_at(store + given("Cells.objects")), row, view) == 0
            and py.set_item(holder, kind, view) == 0
        )
        py.decref(view)
        if not is_stored:
            return 0
    return 0 if py.has_raised() else py.new_reference(given("None"))


@helper
def _values_of(thing: int) -> int:
    """A list that must not be changed, since it may be the component's own."""
    if not py.is_subtype(py.type_of(thing), given("View")):
        return _misuse(thing, NO_VALUES)
    store, own = _place_of(thing)
    return py.new_reference(own) if store == given("DETACHED") else values(thing, 0)


@inline
def _place_of(component: int) -> tuple[int, int]:
    """Its store and its row. The store is 0 if the constructor has not run."""
    store = pointer_at(component + given("View._store"))
    row = pointer_at(component + given("View._row"))
    if not (store and row):
        return 0, 0
    is_store = py.base_of(py.type_of(store)) == given("Cells") or store == given("DETACHED")
    return store if is_store else 0, row


@inline
def _cells(store: int) -> int:
    return int(pointer_at(store + given("Cells.cells")))


@inline
def _read(component: int, index: int) -> int:
    store, row = _place_of(component)
    if not store:
        return _misuse(component, NO_VALUES)
    if store == given("DETACHED"):
        return py.new_reference(py.list_item(row, index))
    cell = py.list_item(_cells(store), index)
    if not cell:
        return 0
    address, code = _locate(cell, row)
    if code == _DOUBLE:
        return int(py.from_float(item_at(address, np.float64)[0]))
    if code == _BOOL:
        return py.new_reference(given("True") if item_at(address, np.uint8)[0] else given("False"))
    if code == given("code of int64"):
        return int(py.from_int(item_at(address, np.int64)[0]))
    return int(py.get_item(cell, row))


@inline
def _locate(cell: int, row: int) -> tuple[int, int]:
    """The address and the type code in a memoryview that has this row. Python indexes all else."""
    if py.type_of(cell) != given("memoryview"):
        return 0, 0
    buffer, index = cell + given("memoryview.buffer"), py.small_index(row)
    size = pointer_at(buffer + given("Buffer.itemsize"))
    if not 0 <= index * size < pointer_at(buffer + given("Buffer.len")):
        return 0, 0
    code = item_at(pointer_at(buffer + given("Buffer.format")), np.uint8)[0]
    return pointer_at(buffer + given("Buffer.buf")) + index * size, int(code)


@inline
def _write(component: int, field: Any, value: int) -> bool:
    if _is_good(field, value):
        return _keep(component, field.index, value)
    return _convert_and_keep(component, field, value)


@inline
def _is_good(field: Any, value: int) -> bool:
    """Whether the field's check would return that very value."""
    if py.type_of(value) == given("float"):
        return bool(field.takes == REAL and field.low <= py.value_of_float(value) <= field.high)
    if field.takes == WHOLE:
        return _is_small_int(value)
    return bool(field.takes == BOOLEAN and py.type_of(value) == given("bool"))


@inline
def _is_small_int(value: int) -> bool:
    """Whether it is an `int` that a float holds exactly."""
    if py.type_of(value) != given("int"):
        return False
    whole = py.as_int(value)
    if whole == -1 and py.has_raised():
        py.clear_error()
        return False
    return bool(-(2**53) <= whole <= 2**53)


@helper
def _convert_and_keep(component: int, field: Any, value: int) -> bool:
    store, row = _place_of(component)
    if not store:
        return _misuse(component, NO_VALUES) != 0
    if store == given("DETACHED") and py.list_item(row, field.index) == value:
        return True  # a default, which a constructor passes on
    if field.takes == REAL and _is_small_int(value) and field.low <= py.as_int(value) <= field.high:
        converted = py.from_float(float(py.as_int(value)))
    else:
        converted = 0 if py.has_raised() else py.call(field.check, component, value)
    is_kept = converted != 0 and _keep(component, field.index, converted)
    py.decref(converted)
    return is_kept


@inline
def _keep(component: int, index: int, value: int) -> bool:
    store, row = _place_of(component)
    if not store:
        return _misuse(component, NO_VALUES) != 0
    if store == given("DETACHED"):
        return bool(py.give_to_list(row, index, py.new_reference(value)) == 0)
    is_told = _tell(pointer_at(store + given("Cells.write_watches")), row)
    return is_told and _put(py.list_item(_cells(store), index), row, value)


@inline
def _put(cell: int, row: int, value: int) -> bool:
    if not (cell and value):
        return False
    address, code = _locate(cell, row)
    if code == _DOUBLE and py.type_of(value) == given("float"):
        item_at(address, np.float64)[0] = py.value_of_float(value)
    elif code == _BOOL and py.type_of(value) == given("bool"):
        item_at(address, np.uint8)[0] = value == given("True")
    elif code == given("code of int64") and _is_small_int(value):
        item_at(address, np.int64)[0] = py.as_int(value)
    else:
        return bool(py.set_item(cell, row, value) == 0)
    return True


@helper
def _put_all(store: int, row: int, new: int, count: int) -> bool:
    py.incref(new)
    index = 0
    while index < count and _put(py.list_item(_cells(store), index), row, py.list_item(new, index)):
        index += 1
    py.decref(new)
    return index == count


@inline
def _tell(watches: int, row: int) -> bool:
    count, index = py.list_size(watches), 0
    while index < count and py.add_to_set(py.known_item(watches, index), row):
        index += 1
    return index == count


@inline
def _note(store: int, row: int) -> bool:
    journal = pointer_at(store + given("Cells.journal"))
    if journal == given("None"):
        return True
    place = py.as_int(pointer_at(store + given("Cells.version"))) % JOURNAL_LENGTH
    return not py.give_to_list(journal, place, py.new_reference(row))


@inline
def _replace(slot: int, new: int) -> None:
    """It takes over the reference to `new`."""
    old = pointer_at(slot)
    set_pointer_at(slot, new)
    py.decref(old)


@inline
def _move(component: int, store: int, row: int) -> None:
    old_row = pointer_at(component + given("View._row"))
    set_pointer_at(component + given("View._row"), py.new_reference(row))
    _replace(component + given("View._store"), py.new_reference(store))
    py.decref(old_row)  # last, since that may run Python code


@inline
def _add_to(slot: int, change: int) -> bool:
    total = py.from_int(py.as_int(pointer_at(slot)) + change)
    if total:
        _replace(slot, total)
    return bool(total)


@helper
def _set_member(store: int, row: int, component: int, change: int) -> bool:
    objects = store + given("Cells.objects")
    if py.type_of(pointer_at(objects)) == given("tuple"):
        own = py.list_of(pointer_at(objects))
        if not own:
            return False
        _replace(objects, own)
    is_present = given("True") if change > 0 else given("False")
    return bool(
        py.set_item(pointer_at(objects), row, component) == 0
        and _put(pointer_at(store + given("Cells.present_cell")), row, is_present)
        and _add_to(store + given("Cells.count"), change)
        and _note(store, row)
        and _add_to(store + given("Cells.version"), 1)
        and _tell(pointer_at(store + given("Cells.member_watches")), row)
    )


@helper
def _misuse(thing: int, problem: int) -> int:
    """Have Python raise the error, and return 0."""
    return py.call_to_raise(given("misuse"), problem, thing)

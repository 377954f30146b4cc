"""Python's C API, as kernels call it. A `Pointer` of 0 or a `CInt` of -1 means that it raised."""

import numpy as np

from ..compiler.c_interface import CInt, Pointer, c_function, given, item_at, pointer_at
from ..compiler.pipeline import helper, inline

# These take or give a reference, as their documentation says.
incref = c_function("Py_IncRef", None, Pointer)
decref = c_function("Py_DecRef", None, Pointer)
get_attribute = c_function("PyObject_GetAttr", Pointer, Pointer, Pointer)
get_item = c_function("PyObject_GetItem", Pointer, Pointer, Pointer)
set_item = c_function("PyObject_SetItem", CInt, Pointer, Pointer, Pointer)
call_with = c_function("PyObject_Call", Pointer, Pointer, Pointer, Pointer)
is_subtype = c_function("PyType_IsSubtype", CInt, Pointer, Pointer)

is_true = c_function("PyObject_IsTrue", CInt, Pointer)
compare_text = c_function("PyUnicode_Compare", CInt, Pointer, Pointer)
from_float = c_function("PyFloat_FromDouble", Pointer, float)
as_float = c_function("PyFloat_AsDouble", float, Pointer)
from_int = c_function("PyLong_FromLongLong", Pointer, int)
as_int = c_function("PyLong_AsLongLong", int, Pointer)
from_complex = c_function("PyComplex_FromDoubles", Pointer, float, float)
real_part = c_function("PyComplex_RealAsDouble", float, Pointer)
imaginary_part = c_function("PyComplex_ImagAsDouble", float, Pointer)

new_list = c_function("PyList_New", Pointer, Pointer)
list_of = c_function("PySequence_List", Pointer, Pointer)
_list_size = c_function("PyList_Size", Pointer, Pointer)
_list_item = c_function("PyList_GetItem", Pointer, Pointer, Pointer)
give_to_list = c_function("PyList_SetItem", CInt, Pointer, Pointer, Pointer)
new_tuple = c_function("PyTuple_New", Pointer, Pointer)
tuple_size = c_function("PyTuple_Size", Pointer, Pointer)
tuple_item = c_function("PyTuple_GetItem", Pointer, Pointer, Pointer)
give_to_tuple = c_function("PyTuple_SetItem", CInt, Pointer, Pointer, Pointer)
_add_to_set = c_function("PySet_Add", CInt, Pointer, Pointer)

get_buffer = c_function("PyObject_GetBuffer", CInt, Pointer, Pointer, CInt)
release_buffer = c_function("PyBuffer_Release", None, Pointer)
has_raised = c_function("PyErr_Occurred", Pointer)
clear_error = c_function("PyErr_Clear", None)
release_lock = c_function("PyEval_SaveThread", Pointer)
take_lock = c_function("PyEval_RestoreThread", None, Pointer)


@inline
def type_of(thing: int) -> int:
    return int(pointer_at(thing + given("object.type")))


@inline
def base_of(kind: int) -> int:
    return int(pointer_at(kind + given("type.base")))


@inline
def value_of_float(number: int) -> float:
    """For an object whose type is exactly `float`."""
    return float(item_at(number + given("float.value"), np.float64)[0])


@inline
def small_index(number: int) -> int:
    """The value of an `int` from 0 to a thousand million, or -1 for any other object."""
    if type_of(number) != given("int"):
        return -1
    digits = number + given("int.digits")
    header = pointer_at(digits - given("word"))
    if header == given("header of 1") or header == given("header of 10000"):
        return int(item_at(digits, np.uint32)[0])
    return 0 if header == given("header of 0") else -1


@inline
def list_size(items: int) -> int:
    """0, with an error raised, if it is no list."""
    if type_of(items) == given("list"):
        return int(pointer_at(items + given("list.size")))
    _list_size(items)
    return 0


@inline
def list_item(items: int, index: int) -> int:
    """A borrowed reference."""
    if type_of(items) == given("list") and 0 <= index < list_size(items):
        return known_item(items, index)
    return int(_list_item(items, index))


@inline
def known_item(items: int, index: int) -> int:
    """The same, for an index that is known to be in the list."""
    return argument(pointer_at(items + given("list.items")), index)


@inline
def add_to_set(members: int, number: int) -> bool:
    """For a set and an `int`. Most often that very object is in its first slot already."""
    slot = small_index(number) & pointer_at(members + given("set.mask"))
    is_there = argument(pointer_at(members + given("set.entries")), 2 * slot) == number
    return bool(is_there or _add_to_set(members, number) == 0)


@inline
def argument(arguments: int, index: int) -> int:
    return int(pointer_at(arguments + (index << given("log2(word)"))))


@inline
def new_reference(thing: int) -> int:
    incref(thing)
    return thing


@inline
def call(function: int, first: int, second: int) -> int:
    """`function(first, second)`."""
    arguments, result = new_tuple(2), 0
    if arguments:
        give_to_tuple(arguments, 0, new_reference(first))
        give_to_tuple(arguments, 1, new_reference(second))
        result = call_with(function, arguments, 0)
        decref(arguments)
    return result


@helper
def call_to_raise(function: int, code: int, culprit: int) -> int:
    """Call `function(code, culprit)`, which words an error and raises it. Returns 0."""
    number = from_int(code)
    if number:
        call(function, number, culprit)
        decref(number)
    return 0

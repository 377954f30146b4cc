"""What the walk needs of Python's C API, besides `native/kernels/python.py`."""

import numpy as np

from ...kernels import inline
from ...native.compiler.c_interface import CInt, Pointer, c_function, given, item_at, pointer_at
from ...native.kernels import python as py

next_entry = c_function("PyDict_Next", CInt, Pointer, Pointer, Pointer, Pointer)
set_entry = c_function("PyDict_SetItem", CInt, Pointer, Pointer, Pointer)
dict_of = c_function("PyObject_GenericGetDict", Pointer, Pointer, Pointer)
iterator_of = c_function("PyObject_GetIter", Pointer, Pointer)
next_item = c_function("PyIter_Next", Pointer, Pointer)
call_with_one = c_function("PyObject_CallOneArg", Pointer, Pointer, Pointer)
append_to_list = c_function("PyList_Append", CInt, Pointer, Pointer)
list_as_tuple = c_function("PyList_AsTuple", Pointer, Pointer)
size_of = c_function("PyObject_Size", Pointer, Pointer)
set_contains = c_function("PySet_Contains", CInt, Pointer, Pointer)


@inline
def length_of(sequence: int) -> int:
    """Of a list, a tuple or a dict."""
    return int(pointer_at(sequence + given("list.size")))


@inline
def item_of_list(items: int, index: int) -> int:
    """A borrowed reference, also from a subclass. The index is not checked."""
    return py.argument(pointer_at(items + given("list.items")), index)


@inline
def item_of_tuple(items: int, index: int) -> int:
    """Likewise."""
    return py.argument(items + given("tuple.items"), index)


@inline
def word_at(address: int, index: int) -> int:
    """An item of the array of int64 at `address`."""
    return int(item_at(address + 8 * index, np.int64)[0])

"""Calls a kernel from Python: checks and unpacks the arguments, and makes the results."""

from typing import Any

import numpy as np

from ..compiler.c_interface import (
    CInt,
    Pointer,
    c_function,
    callback,
    given,
    item_at,
    pointer_at,
    stack_words,
)
from ..compiler.pipeline import helper, inline
from ..frames import (
    ARRAY,
    BOOL,
    BUNDLE,
    COMPLEX,
    FLOAT,
    FRAME_WORDS,
    INT,
    KERNEL_FAILED,
    SIGNATURE,
    WRONG_COUNT,
)
from . import python as py

_run = c_function(None, CInt, Pointer)
_C_CONTIGUOUS = 0x38  # PyBUF_C_CONTIGUOUS
_BUFFER_WORDS = 11


@callback
def call_kernel(address: Pointer, arguments: Pointer, count: Pointer) -> Pointer:
    signature = item_at(py.as_int(address), SIGNATURE)
    if count != signature.parameters:
        return py.call_to_raise(signature.refuse, WRONG_COUNT, given("None"))
    frame = word = stack_words(FRAME_WORDS)
    for place in range(count):
        parameter, value = signature.values[place], py.argument(arguments, place)
        if parameter.kind != ARRAY:
            word += _put_number(word, parameter.kind, value)
            if py.has_raised():
                return 0
        elif _put_array(word, parameter, value):
            word += 24
        else:
            py.clear_error()
            return py.call_to_raise(signature.refuse, place, value)

    thread = 0 if signature.calls_python else py.release_lock()  # so that sound goes on playing
    failed = _run(signature.function, frame)
    if thread:
        py.take_lock(thread)
    elif py.has_raised():
        return 0
    if failed:
        return py.call_to_raise(signature.refuse, KERNEL_FAILED, given("None"))
    return _results(signature, frame)


@inline
def _put_number(word: int, kind: int, value: int) -> int:
    """Returns the bytes that it takes."""
    if kind == FLOAT:
        item_at(word, np.float64)[0] = py.as_float(value)
    elif kind == INT:
        item_at(word, np.int64)[0] = py.as_int(value)
    elif kind == BOOL:
        item_at(word, np.int64)[0] = py.is_true(value)
    elif kind == BUNDLE:
        address = py.get_attribute(value, given(".address"))
        if address:
            item_at(word, np.int64)[0] = py.as_int(address)
            py.decref(address)
    else:
        item_at(word, np.float64)[0] = py.real_part(value)
        item_at(word, np.float64)[1] = 0.0 if py.has_raised() else py.imaginary_part(value)
    return 16 if kind == COMPLEX else 8


@helper
def _put_array(word: int, wanted: Any, value: int) -> bool:
    """False for any other layout than the kernel's own, which it would misread."""
    dtype = py.get_attribute(value, given(".dtype"))
    kind = py.get_attribute(dtype, given(".kind")) if dtype else 0
    is_right_kind = kind != 0 and py.compare_text(kind, wanted.dtype_kind) == 0
    py.decref(kind)
    py.decref(dtype)
    buffer = stack_words(_BUFFER_WORDS)
    if not is_right_kind or py.get_buffer(value, buffer, _C_CONTIGUOUS):
        return False
    fits: bool = (
        item_at(buffer + given("Buffer.ndim"), np.int32)[0] == wanted.dimensions
        and pointer_at(buffer + given("Buffer.itemsize")) == wanted.itemsize
    )
    if fits:
        shape, words = pointer_at(buffer + given("Buffer.shape")), item_at(word, np.int64)
        words[0], words[1] = pointer_at(buffer + given("Buffer.buf")), pointer_at(shape)
        words[2] = pointer_at(shape + (wanted.dimensions - 1) * given("word"))
    py.release_buffer(buffer)  # the caller holds the array
    return fits


@inline
def _results(signature: Any, frame: int) -> int:
    first = signature.parameters
    if not signature.results:
        return py.new_reference(given("None"))
    if not signature.is_tuple:
        return _result(signature.values[first].kind, frame)
    results: int = py.new_tuple(signature.results)
    for place in range(signature.results if results else 0):
        result = _result(signature.values[first + place].kind, frame + 8 * place)
        if not result:
            py.decref(results)
            return 0
        py.give_to_tuple(results, place, result)
    return results


@inline
def _result(kind: int, word: int) -> int:
    whole, real = item_at(word, np.int64), item_at(word, np.float64)
    if kind == BOOL:
        return py.new_reference(given("True") if whole[0] else given("False"))
    if kind == COMPLEX:
        return int(py.from_complex(real[0], real[1]))
    return int(py.from_float(real[0]) if kind == FLOAT else py.from_int(whole[0]))

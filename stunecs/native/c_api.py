"""What machine code must know of the running Python, and the objects through which it is called.

Kernels call the functions of the stable ABI. The few places in objects that they read directly are
found here from samples, since those differ between versions and builds.
"""

import ctypes
import sys
from collections.abc import Callable
from ctypes import c_char_p, c_int, c_size_t, c_void_p, py_object
from typing import Any

WORD = ctypes.sizeof(c_void_p)
_NO_ARGUMENTS, _ONE_ARGUMENT, _ARRAY_OF_ARGUMENTS = 0x4, 0x8, 0x80  # METH_NOARGS and so on

_KEPT: list[object] = []
"""What machine code holds the address of. It is never freed, not even as Python shuts down."""


class Buffer(ctypes.Structure):
    """`Py_buffer`."""

    _fields_ = (
        *((name, c_void_p) for name in ("buf", "obj", "len", "itemsize")),
        *((name, c_int) for name in ("readonly", "ndim")),
        *((name, c_void_p) for name in ("format", "shape", "strides", "suboffsets", "internal")),
    )


class _MethodDef(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("function", c_void_p), ("flags", c_int), ("doc", c_char_p))


def _api(name: str, *parameters: Any) -> Callable[..., Any]:
    return ctypes.PYFUNCTYPE(py_object, *parameters)((name, ctypes.pythonapi))


_new_function = _api("PyCFunction_NewEx", c_void_p, py_object, py_object)
_new_method = _api("PyDescr_NewMethod", py_object, c_void_p)
_new_accessor = _api("PyDescr_NewGetSet", py_object, c_void_p)
ctypes.pythonapi.Py_IncRef(py_object(_KEPT))


def pinned(thing: object) -> int:
    """Its address, which stays good."""
    _KEPT.append(thing)
    return id(thing)


def offset_in(sample: object, pointer: int) -> int:
    """Where the C structure of `sample` holds that pointer."""
    words = (c_size_t * (type(sample).__basicsize__ // WORD)).from_address(id(sample))
    return WORD * words[:].index(pointer)


def slot_offsets(kind: type) -> dict[str, int]:
    """By `Class.slot`, where an instance holds each of the slots that this class declares."""
    sample: Any = object.__new__(kind)
    markers = {name: object() for name in vars(kind)["__slots__"]}
    for name, marker in markers.items():
        setattr(sample, name, marker)
    return {f"{kind.__name__}.{name}": offset_in(sample, id(one)) for name, one in markers.items()}


def _word_at(address: int) -> int:
    return c_size_t.from_address(address).value


def _header_of(number: int) -> int:
    """The word before an `int`'s digits, which holds their count and the sign."""
    header = _word_at(id(number) + int.__basicsize__ - WORD)
    return header if sys.int_info.sizeof_digit == 4 else -1


def _known() -> dict[str, int]:
    view, items, members = memoryview(data := bytearray(8)), [data] * 321, {3}
    size, mask = offset_in(items, len(items)), offset_in(members, 7)
    first_item, entries = _word_at(id(items) + size + WORD), _word_at(id(members) + mask + WORD)
    if _word_at(first_item) != id(data) or _word_at(entries + 3 * 2 * WORD) != id(3):
        raise ImportError("this Python lays out its lists or sets in a way that is new to stunecs")
    return {
        "word": WORD,
        "log2(word)": WORD.bit_length() - 1,
        "object.type": offset_in(view, id(memoryview)),
        "type.base": offset_in(bool, id(int)),
        "float.value": float.__basicsize__ - 8,
        "int.digits": int.__basicsize__,
        **{f"header of {n}": _header_of(n) for n in (0, 1, 10_000)},
        "list.size": size,
        "list.items": size + WORD,
        "set.mask": mask,
        "set.entries": mask + WORD,
        "memoryview.buffer": offset_in(view, id(data)) - Buffer.obj.offset,
        **{f"Buffer.{field[0]}": getattr(Buffer, field[0]).offset for field in Buffer._fields_},
        **{kind.__name__: id(kind) for kind in (bool, int, float, list, tuple, memoryview)},
        **{repr(constant): id(constant) for constant in (None, False, True)},
    }


_KNOWN = _known()


def value_of(name: str) -> int:
    """What `given(name)` is in any kernel. With a leading dot, it is an attribute's name."""
    if name.startswith("."):
        return pinned(sys.intern(name[1:]))
    if name.startswith("Py"):
        return address_of_function(ctypes.pythonapi[name])
    return _KNOWN[name]


def address_of_function(function: Any) -> int:
    return ctypes.cast(function, c_void_p).value or 0


def _definition(name: str, address: int, flags: int) -> int:
    pinned(definition := _MethodDef(name.encode(), address, flags))
    return ctypes.addressof(definition)


def function(name: str, address: int, bound_to: object) -> Any:
    """A built-in that calls `f(bound_to, arguments, count)` at that address."""
    return _new_function(_definition(name, address, _ARRAY_OF_ARGUMENTS), bound_to, None)


def method(kind: type, name: str, address: int, arguments: int) -> Any:
    """A method for `f(self, argument)` or, with two arguments or more, `f(self, array, count)`."""
    flags = (_NO_ARGUMENTS, _ONE_ARGUMENT, _ARRAY_OF_ARGUMENTS)[min(arguments, 2)]
    return _new_method(kind, _definition(name, address, flags))


def accessor(kind: type, definition: int) -> Any:
    """An attribute for the `PyGetSetDef` at that address, which must last as long as `kind`."""
    return _new_accessor(kind, definition)


def address_of_text(text: bytes) -> int:
    return c_void_p.from_buffer(c_char_p(text)).value or 0

"""Gives a package's entry points the C signature that `native/frames.py` describes."""

import json
from collections.abc import Iterator
from importlib import import_module
from itertools import count
from typing import Any, get_args, get_origin, get_type_hints

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.registry import cpu_target

from ..loader import PREFIX
from .c_interface import GIVEN, c_type, from_c, given_variable, numba_type, to_c
from .pipeline import Function, Library
from .record_type import RecordType

_SCALARS = {bool: types.boolean, int: types.int64, float: types.float64, complex: types.complex128}
_KINDS = {kind: python.__name__ for python, kind in _SCALARS.items()}
_WORD, _DOUBLE = ir.IntType(64), ir.DoubleType()


def llvm_code(package: str) -> Any:
    """One module with the package's entry points, all that they call, and their manifest."""
    listing, context = import_module(f"{package}.entry_points"), cpu_target.target_context
    context.refresh()
    library, module = Library(context.codegen(), package), context.create_module(package)
    manifest: dict[str, Any] = {"constants": {}, "functions": {}, "callbacks": []}
    for name in listing.__all__:
        if not isinstance(kernel := getattr(listing, name), Function):
            manifest["constants"][name] = kernel
            continue
        if hasattr(kernel, "c_signature"):
            library.add_linking_library(_write_callback(context, module, name, kernel))
            manifest["callbacks"].append(name)
            continue
        parameters, result = _signature(listing, name)
        kernel.compile(signature := result(*parameters.values()))
        compiled = kernel.overloads[signature.args]
        library.add_linking_library(compiled.library)
        _write_entry(context, module, name, compiled)
        described = {parameter: _describe(kind) for parameter, kind in parameters.items()}
        manifest["functions"][name] = (
            described,
            _KINDS.get(result) or [*map(_KINDS.get, _parts(result))],
        )
    manifest["given"] = _write_binder(module)
    builder = _begin(module, "manifest", cgutils.voidptr_t)
    builder.ret(context.insert_const_string(module, json.dumps(manifest)))
    library.add_ir_module(module)
    return library.linked()


def _signature(listing: Any, name: str) -> tuple[dict[str, Any], Any]:
    """Numba's types for a kernel's parameters, and for its result."""
    kernel = getattr(listing, name).py_func
    hints, arrays = get_type_hints(kernel), getattr(listing, "ARRAYS", {}).get(name, {})
    known = _SCALARS | {type(one): numba.typeof(one) for one in getattr(listing, "BUNDLES", ())}
    parameters = {}
    for parameter in kernel.__code__.co_varnames[: kernel.__code__.co_argcount]:
        if parameter in arrays:
            array = arrays[parameter]
            dtype, dimensions = array if isinstance(array, tuple) else (array, 1)
            item = numba.from_dtype(np.dtype(dtype))
            item = RecordType(item) if isinstance(item, types.Record) else item
            parameters[parameter] = types.Array(item, dimensions, "C")
        elif hints.get(parameter) in known:
            parameters[parameter] = known[hints[parameter]]
        else:
            raise TypeError(
                f"annotate {parameter!r} of {name} as a bool, int, float, complex or one of "
                f"BUNDLES, or give its dtype in {listing.__name__}.ARRAYS"
            )
    result = hints.get("return")
    if result is type(None) or result in _SCALARS:
        return parameters, _SCALARS.get(result, types.none)
    if get_origin(result) is tuple and set(get_args(result)) <= {bool, int, float}:
        return parameters, types.BaseTuple.from_types([_SCALARS[one] for one in get_args(result)])
    raise TypeError(f"annotate {name} to return None, a number, or a tuple of real numbers")


def _parts(result: Any) -> list[Any]:
    return [] if result == types.none else [*result]


def _describe(kind: Any) -> list[Any]:
    if isinstance(kind, types.Array):
        dtype = numba.np.numpy_support.as_dtype(kind.dtype)
        return ["array", dtype.kind, dtype.itemsize, kind.ndim]
    return [_KINDS.get(kind, "bundle")]


def _begin(module: Any, name: str, result: Any, *parameters: Any) -> Any:
    function = ir.Function(module, ir.FunctionType(result, parameters), PREFIX + name)
    return ir.IRBuilder(function.append_basic_block())


def _write_entry(context: Any, module: Any, name: str, compiled: Any) -> None:
    builder = _begin(module, name, cgutils.int32_t, _WORD.as_pointer())
    [frame], signature = builder.function.args, compiled.signature

    def slots() -> Iterator[Any]:
        return (builder.gep(frame, [_WORD(index)]) for index in count())

    words = map(builder.load, slots())
    arguments = [_read(context, builder, kind, words) for kind in signature.args]
    callee = context.declare_function(module, compiled.fndesc)
    status, result = context.call_conv.call_function(
        builder, callee, signature.return_type, signature.args, arguments
    )
    if signature.return_type in (types.boolean, types.int64, types.float64):
        values = [result]
    else:
        size = (
            2 if signature.return_type == types.complex128 else len(_parts(signature.return_type))
        )
        values = [builder.extract_value(result, index) for index in range(size)]
    for value, slot in zip(values, slots(), strict=False):
        widen = builder.bitcast if value.type == _DOUBLE else builder.zext
        builder.store(widen(value, _WORD), slot)
    builder.ret(builder.zext(status.is_error, cgutils.int32_t))


def _write_callback(context: Any, module: Any, name: str, kernel: Any) -> Any:
    """Give it the C signature of its annotations. Returns the library that has its body."""
    result, parameters = kernel.c_signature
    kernel.compile(signature := numba_type(result)(*map(numba_type, parameters)))
    compiled, kind = kernel.overloads[signature.args], c_type(result, parameters)
    builder = _begin(module, name, kind.return_type, *kind.args)
    arguments = [
        from_c(builder, *one) for one in zip(builder.function.args, parameters, strict=True)
    ]
    callee = context.declare_function(module, compiled.fndesc)
    _, value = context.call_conv.call_function(
        builder, callee, signature.return_type, signature.args, arguments
    )
    builder.ret(to_c(builder, value, result))
    return compiled.library


def _write_binder(module: Any) -> list[str]:
    """`bind(words)` sets the numbers that the kernels are given. Returns their names, in order."""
    builder, names = _begin(module, "bind", ir.VoidType(), _WORD.as_pointer()), sorted(GIVEN)
    for index, name in enumerate(names):
        word = builder.load(builder.gep(builder.function.args[0], [_WORD(index)]))
        builder.store(word, given_variable(module, name))
    builder.ret_void()
    return names


def _read(context: Any, builder: Any, kind: Any, words: Iterator[Any]) -> Any:
    """One argument, from as many of the frame's words as it takes."""
    llvm, first = context.get_value_type(kind), next(words)
    if kind == types.complex128:
        parts = [builder.bitcast(word, _DOUBLE) for word in (first, next(words))]
        return cgutils.make_anonymous_struct(builder, parts, llvm)
    if isinstance(kind, types.Array):
        return contiguous_array(context, builder, kind, first, next(words), next(words))
    if kind in _KINDS:
        return builder.trunc(first, llvm) if kind == types.boolean else builder.bitcast(first, llvm)
    return builder.inttoptr(first, llvm)


def contiguous_array(
    context: Any, builder: Any, kind: Any, address: Any, rows: Any, columns: Any
) -> Any:
    """An array of one or two dimensions that belongs to the caller."""
    model = context.data_model_manager[kind]
    element = context.get_data_type(kind.dtype)
    size = _WORD(context.get_abi_sizeof(element))
    shape = [rows, columns][: kind.ndim]
    strides = [size] if kind.ndim == 1 else [builder.mul(columns, size), size]
    fields = {
        "data": builder.inttoptr(address, element.as_pointer()),
        "nitems": rows if kind.ndim == 1 else builder.mul(rows, columns),
        "itemsize": size,
        "shape": cgutils.pack_array(builder, shape),
        "strides": cgutils.pack_array(builder, strides),
    }
    array = ir.Constant(model.get_value_type(), None)
    for field, value in fields.items():
        array = model.set(builder, array, value, field)
    return array

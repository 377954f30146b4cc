"""Teaches Numba the `Bundle`: a pointer to a directory of (address, rows, columns)."""

import operator
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    NativeValue,
    infer_getattr,
    lower_builtin,
    lower_getattr_generic,
    models,
    register_model,
    unbox,
)

from ..bundle import Bundle
from .lanes_type import with_lanes

_TYPES: dict[type, Any] = {}


class BundleType(types.Type):  # type: ignore[misc]
    def __init__(self, name: str, members: dict[str, Any]) -> None:
        self.members = members
        super().__init__(name)


class PoolType(types.Array):  # type: ignore[misc]
    """A flat array of records. Indexing takes no negative numbers, and is a tenth of the code."""

    def __init__(self, dtype: Any) -> None:
        super().__init__(dtype, 1, "C", name=f"Pool({dtype})")

    def copy(
        self, dtype: Any = None, ndim: int = 1, layout: str = "C", readonly: bool = False
    ) -> Any:
        return self

    @property
    def key(self) -> Any:
        return PoolType, self.dtype


def _type_of_member(array: Any) -> Any:
    kind = numba.typeof(array)
    if not array.dtype.names:
        return kind
    record = with_lanes(kind.dtype)
    return kind.copy(dtype=record) if numba.config.BOUNDSCHECK else PoolType(record)


def type_of(bundle: Bundle) -> Any:
    kind = type(bundle)
    if kind not in _TYPES:
        members = {name: _type_of_member(array) for name, array in bundle.arrays.items()}
        _TYPES[kind] = BundleType(kind.__name__, members)
    return _TYPES[kind]


register_model(BundleType)(models.OpaqueModel)
register_model(PoolType)(models.ArrayModel)


@lower_builtin(operator.getitem, PoolType, types.Integer)  # type: ignore[untyped-decorator]
def _record_at(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    (pool_type, index_type), (pool, index) = signature.args, arguments
    data = context.data_model_manager[pool_type].get(builder, pool, "data")
    return builder.gep(data, [context.cast(builder, index, index_type, types.intp)], inbounds=True)


def _interned(c: Any, text: str) -> Any:
    """A Python string that is made once. Looking up a new one is most of a call's cost."""
    builder, module, pyobj = c.builder, c.builder.module, c.pyapi.pyobj
    kept = cgutils.add_global_variable(module, pyobj, text)
    kept.linkage, kept.initializer = "internal", ir.Constant(pyobj, None)
    with cgutils.if_unlikely(builder, cgutils.is_null(builder, builder.load(kept))):
        signature = ir.FunctionType(pyobj, [c.pyapi.cstring])
        intern = cgutils.get_or_insert_function(module, signature, "PyUnicode_InternFromString")
        builder.store(builder.call(intern, [c.context.insert_const_string(module, text)]), kept)
    return builder.load(kept)


@unbox(BundleType)  # type: ignore[untyped-decorator]
def _unbox(kind: Any, bundle: Any, c: Any) -> Any:
    address = c.pyapi.object_getattr(bundle, _interned(c, "address"))
    pointer = c.pyapi.long_as_voidptr(address)
    c.pyapi.decref(address)
    return NativeValue(pointer)


@infer_getattr
class _Members(AttributeTemplate):  # type: ignore[misc]
    key = BundleType

    def generic_resolve(self, kind: Any, name: str) -> Any:
        return kind.members.get(name)


@lower_getattr_generic(BundleType)  # type: ignore[untyped-decorator]
def _member(context: Any, builder: Any, kind: Any, pointer: Any, name: str) -> Any:
    array_type, word = kind.members[name], cgutils.intp_t
    directory = builder.bitcast(pointer, word.as_pointer())

    def entry(field: int) -> Any:
        value = builder.load(
            builder.gep(directory, [word(3 * list(kind.members).index(name) + field)])
        )
        value.set_metadata("invariant.load", builder.module.add_metadata([]))  # so it leaves loops
        return value

    model = context.data_model_manager[array_type]
    element = context.get_data_type(array_type.dtype)
    size = word(context.get_abi_sizeof(element))
    shape = [entry(1), entry(2)][: array_type.ndim]
    strides = [size] if array_type.ndim == 1 else [builder.mul(shape[1], size), size]
    fields = {
        "data": builder.inttoptr(entry(0), element.as_pointer()),
        "nitems": shape[0] if array_type.ndim == 1 else builder.mul(*shape),
        "itemsize": size,
        "shape": cgutils.pack_array(builder, shape),
        "strides": cgutils.pack_array(builder, strides),
    }
    array = ir.Constant(model.get_value_type(), None)
    for field, value in fields.items():
        array = model.set(builder, array, value, field)
    return array

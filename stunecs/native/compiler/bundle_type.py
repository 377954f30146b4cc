"""Teaches Numba the `Bundle`: a pointer to a directory of (address, rows, columns)."""

import operator
from typing import Any

import numba
from numba.core import cgutils, types
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    infer_getattr,
    lower_builtin,
    lower_getattr_generic,
    models,
    register_model,
    typeof_impl,
)

from ..bundle import Bundle
from .entries import contiguous_array
from .record_type import RecordType


class BundleType(types.Type):  # type: ignore[misc]
    def __init__(self, name: str, members: dict[str, tuple[int, Any]]) -> None:
        """Each member has a place in the directory, and a type."""
        self.members = members
        super().__init__(name)


class PoolType(types.Array):  # type: ignore[misc]
    """A flat array of records. Indices and slices take no negative numbers, and are quicker."""

    def __init__(self, dtype: Any) -> None:
        super().__init__(dtype, 1, "C", name=f"Pool({dtype})")

    def copy(
        self, dtype: Any = None, ndim: int = 1, layout: str = "C", readonly: bool = False
    ) -> Any:
        return self

    @property
    def key(self) -> Any:
        return PoolType, self.dtype


def array_of(record: RecordType) -> Any:
    return types.Array(record, 1, "C") if numba.config.BOUNDSCHECK else PoolType(record)


def _type_of_member(array: Any) -> Any:
    kind = numba.typeof(array)
    return array_of(RecordType(kind.dtype)) if array.dtype.names else kind


@typeof_impl.register(Bundle)  # type: ignore[untyped-decorator]
def _type_of(bundle: Bundle, _: Any) -> Any:
    kinds = enumerate(map(_type_of_member, bundle.arrays.values()))
    return BundleType(type(bundle).__name__, dict(zip(bundle.arrays, kinds, strict=True)))


register_model(BundleType)(models.OpaqueModel)
register_model(PoolType)(models.ArrayModel)


@lower_builtin(operator.getitem, PoolType, types.Integer)  # type: ignore[untyped-decorator]
def _record_at(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    (pool_type, index_type), (pool, index) = signature.args, arguments
    data = context.data_model_manager[pool_type].get(builder, pool, "data")
    return builder.gep(data, [context.cast(builder, index, index_type, types.intp)], inbounds=True)


@lower_builtin(operator.getitem, PoolType, types.slice2_type)  # type: ignore[untyped-decorator]
def _part_of(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    (pool_type, slice_type), word = signature.args, cgutils.intp_t
    pool = context.make_array(pool_type)(context, builder, arguments[0])
    part = context.make_helper(builder, slice_type, arguments[1])
    is_open = builder.icmp_signed(">", part.stop, pool.nitems)
    count = builder.sub(builder.select(is_open, pool.nitems, part.stop), part.start)
    start = builder.ptrtoint(builder.gep(pool.data, [part.start], inbounds=True), word)
    return contiguous_array(context, builder, pool_type, start, count, word(1))


@infer_getattr
class _Members(AttributeTemplate):  # type: ignore[misc]
    key = BundleType

    def generic_resolve(self, kind: Any, name: str) -> Any:
        return kind.members[name][1] if name in kind.members else None


@lower_getattr_generic(BundleType)  # type: ignore[untyped-decorator]
def _member(context: Any, builder: Any, kind: Any, pointer: Any, name: str) -> Any:
    (place, array_type), word = kind.members[name], cgutils.intp_t
    directory = builder.bitcast(pointer, word.as_pointer())

    def entry(field: int) -> Any:
        value = builder.load(builder.gep(directory, [word(3 * place + field)]))
        value.set_metadata("invariant.load", builder.module.add_metadata([]))  # so it leaves loops
        return value

    return contiguous_array(context, builder, array_type, entry(0), entry(1), entry(2))

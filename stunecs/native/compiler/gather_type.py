"""Teaches Numba `each`: several records as one, whose fields are read and written as lanes."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    infer_getattr,
    intrinsic,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
)

from ..bundle import LANES
from .lanes_type import DOUBLES, NUMBERS, VECTORS, planar, vector_of
from .record_type import accessing

_INDICES = types.UniTuple(types.int32, LANES)
_LANES_OF = {
    types.float64: NUMBERS,
    types.int8: NUMBERS,
    types.boolean: NUMBERS,
    types.complex128: VECTORS,
    types.int32: _INDICES,
}
_COMPLEX = ir.VectorType(ir.DoubleType(), 2)


class GatherType(types.Type):  # type: ignore[misc]
    def __init__(self, record: Any) -> None:
        self.record = record
        super().__init__(f"Each({record})")


@register_model(GatherType)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: GatherType) -> None:
        super().__init__(manager, kind, ir.ArrayType(cgutils.voidptr_t, LANES))


@intrinsic  # type: ignore[untyped-decorator]
def each(typing: Any, pool: Any, indices: Any) -> Any:
    """The records at `LANES` indices. Of two lanes that write to one record, the later wins."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        records = context.make_array(pool)(context, builder, values[0])
        if indices == _INDICES:
            places = cgutils.unpack_tuple(builder, values[1])
        else:
            data = context.make_array(indices)(context, builder, values[1]).data
            places = [builder.load(builder.gep(data, [cgutils.intp_t(i)])) for i in range(LANES)]
        pointers = []
        for place in places:
            index = builder.sext(place, cgutils.intp_t)
            if context.enable_boundscheck:
                cgutils.do_boundscheck(context, builder, index, records.nitems)
            pointer = builder.gep(records.data, [index], inbounds=True)
            pointers.append(builder.bitcast(pointer, cgutils.voidptr_t))
        return cgutils.pack_array(builder, pointers)

    return GatherType(pool.dtype)(pool, indices), emit


@infer_getattr
class _Fields(AttributeTemplate):  # type: ignore[misc]
    key = GatherType

    def generic_resolve(self, kind: GatherType, name: str) -> Any:
        return _LANES_OF[kind.record.typeof(name)]


def _addresses(context: Any, builder: Any, kind: GatherType, records: Any, name: str) -> list[Any]:
    field, offset = kind.record.typeof(name), cgutils.intp_t(kind.record.offset(name))
    unit = _COMPLEX if field == types.complex128 else context.get_data_type(field)
    return [
        builder.bitcast(builder.gep(record, [offset], inbounds=True), unit.as_pointer())
        for record in cgutils.unpack_tuple(builder, records)
    ]


def _shuffle(builder: Any, first: Any, second: Any, *picks: int) -> Any:
    mask = ir.Constant(ir.VectorType(cgutils.int32_t, len(picks)), picks)
    return builder.shuffle_vector(first, second, mask)


def _transpose(builder: Any, first: Any, second: Any) -> list[Any]:
    """(x0 y0 x2 y2), (x1 y1 x3 y3) to (x0 x1 x2 x3), (y0 y1 y2 y3), and back."""
    return [_shuffle(builder, first, second, i, i + 4, i + 2, i + 6) for i in (0, 1)]


@lower_getattr_generic(GatherType)  # type: ignore[untyped-decorator]
def _gather(context: Any, builder: Any, kind: GatherType, records: Any, name: str) -> Any:
    field = kind.record.typeof(name)
    addresses = _addresses(context, builder, kind, records, name)
    with accessing(builder, kind.record, name):
        values = [builder.load(address, align=1) for address in addresses]
    if field == types.complex128:
        halves = [_shuffle(builder, values[i], values[i + 2], 0, 1, 2, 3) for i in (0, 1)]
        return planar(builder, *_transpose(builder, *halves))
    if field == types.int32:
        return cgutils.pack_array(builder, values)
    vector = vector_of(builder, values)
    return vector if field == types.float64 else builder.sitofp(vector, DOUBLES)


@lower_setattr_generic(GatherType)  # type: ignore[untyped-decorator]
def _scatter(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    (kind, given), (records, lanes) = signature.args, arguments
    if given == VECTORS:
        halves = _transpose(builder, *cgutils.unpack_tuple(builder, lanes, 2))
        values = [_shuffle(builder, half, half, i, i + 1) for i in (0, 2) for half in halves]
    else:
        values = [builder.extract_element(lanes, cgutils.int32_t(i)) for i in range(LANES)]
    addresses = _addresses(context, builder, kind, records, name)
    with accessing(builder, kind.record, name):
        for value, address in zip(values, addresses, strict=True):
            builder.store(value, address, align=1)

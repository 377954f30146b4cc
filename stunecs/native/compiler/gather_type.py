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

from .lanes_type import WIDTHS, Width, converted, planar, vector_of
from .record_type import accessing


class GatherType(types.Type):  # type: ignore[misc]
    def __init__(self, record: Any, width: Width) -> None:
        self.record, self.width = record, width
        super().__init__(f"Each({record}, {width.count})")


@register_model(GatherType)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: GatherType) -> None:
        super().__init__(manager, kind, ir.ArrayType(cgutils.voidptr_t, kind.width.count))


@intrinsic  # type: ignore[untyped-decorator]
def each(typing: Any, pool: Any, indices: Any) -> Any:
    """The records at one index for each lane. Of two lanes that write to one, the later wins."""
    is_tuple = isinstance(indices, types.UniTuple)
    count = indices.count if is_tuple else indices.nitems

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        records = context.make_array(pool)(context, builder, values[0])
        if is_tuple:
            places = cgutils.unpack_tuple(builder, values[1])
        else:
            data = context.make_array(indices)(context, builder, values[1]).data
            places = [builder.load(builder.gep(data, [cgutils.intp_t(i)])) for i in range(count)]
        pointers = []
        for place in places:
            index = builder.sext(place, cgutils.intp_t)
            if context.enable_boundscheck:
                cgutils.do_boundscheck(context, builder, index, records.nitems)
            pointer = builder.gep(records.data, [index], inbounds=True)
            pointers.append(builder.bitcast(pointer, cgutils.voidptr_t))
        return cgutils.pack_array(builder, pointers)

    return GatherType(pool.dtype, WIDTHS[count])(pool, indices), emit


@infer_getattr
class _Fields(AttributeTemplate):  # type: ignore[misc]
    key = GatherType

    def generic_resolve(self, kind: GatherType, name: str) -> Any:
        field = kind.record.typeof(name)
        if field == types.int32:
            return types.UniTuple(field, kind.width.count)
        return kind.width.vectors if isinstance(field, types.Complex) else kind.width.numbers


def _addresses(context: Any, builder: Any, kind: GatherType, records: Any, name: str) -> list[Any]:
    field, offset = kind.record.typeof(name), cgutils.intp_t(kind.record.offset(name))
    unit = context.get_data_type(field)
    unit = ir.VectorType(unit.elements[0], 2) if isinstance(field, types.Complex) else unit
    return [
        builder.bitcast(builder.gep(record, [offset], inbounds=True), unit.as_pointer())
        for record in cgutils.unpack_tuple(builder, records)
    ]


def _shuffle(builder: Any, first: Any, second: Any, picks: Any) -> Any:
    mask = ir.Constant(ir.VectorType(cgutils.int32_t, len(picks)), [*picks])
    return builder.shuffle_vector(first, second, mask)


def _joined(builder: Any, vectors: list[Any]) -> Any:
    if len(vectors) == 1:
        return vectors[0]
    first, second = (_joined(builder, half) for half in _halves(vectors))
    return _shuffle(builder, first, second, range(2 * first.type.count))


def _halves(values: list[Any]) -> tuple[list[Any], list[Any]]:
    return values[: len(values) // 2], values[len(values) // 2 :]


_ORDERS = {4: [0, 2, 1, 3], 8: [0, 1, 4, 5, 2, 3, 6, 7]}
"""Complex numbers in this order part into x and y with no move between a register's halves."""


@lower_getattr_generic(GatherType)  # type: ignore[untyped-decorator]
def _gather(context: Any, builder: Any, kind: GatherType, records: Any, name: str) -> Any:
    field, numbers = kind.record.typeof(name), kind.width.numbers.llvm
    addresses = _addresses(context, builder, kind, records, name)
    with accessing(builder, kind.record, name):
        values = [builder.load(address, align=1) for address in addresses]
    if isinstance(field, types.Complex):
        order = _ORDERS[numbers.count]
        pairs = [converted(builder, values[lane], numbers.element) for lane in order]
        first, second = (_joined(builder, half) for half in _halves(pairs))
        places = [2 * order.index(lane) for lane in range(numbers.count)]
        parts = (_shuffle(builder, first, second, [at + i for at in places]) for i in (0, 1))
        return planar(builder, *parts)
    if field == types.int32:
        return cgutils.pack_array(builder, values)
    if isinstance(field, types.Float):
        return converted(builder, vector_of(builder, values), numbers.element)
    return builder.sitofp(vector_of(builder, values), numbers)


@lower_setattr_generic(GatherType)  # type: ignore[untyped-decorator]
def _scatter(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    (kind, given), (records, lanes) = signature.args, arguments
    addresses, count = _addresses(context, builder, kind, records, name), kind.width.count
    number = addresses[0].type.pointee
    if given == kind.width.vectors:
        order, number = _ORDERS[count], number.element
        real, imag = cgutils.unpack_tuple(builder, lanes, 2)
        picks = [lane + count * i for lane in order for i in (0, 1)]
        first, second = (_shuffle(builder, real, imag, half) for half in _halves(picks))
        places = [2 * order.index(lane) for lane in range(count)]
        values = [_shuffle(builder, first, second, [at, at + 1]) for at in places]
    else:
        values = [builder.extract_element(lanes, cgutils.int32_t(i)) for i in range(count)]
    values = [converted(builder, value, number) for value in values]
    with accessing(builder, kind.record, name):
        for value, address in zip(values, addresses, strict=True):
            builder.store(value, address, align=1)

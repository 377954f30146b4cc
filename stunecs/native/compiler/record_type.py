"""Teaches Numba the records of a `Bundle`, and LLVM that two different fields never overlap.

Without that, LLVM would read every field again after each write to any other.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import types
from numba.extending import lower_getattr_generic, lower_setattr_generic, models, register_model
from numba.np.arrayobj import record_getattr, record_setattr

from ..bundle import LANES, WIDE_LANES
from .lanes_type import NARROW, Width


class RecordType(types.Record):  # type: ignore[misc]
    """A NumPy record, whose arrays are read as lanes of that width."""

    def __init__(self, plain: Any, width: Width = NARROW) -> None:
        as_lanes = {
            types.NestedArray(types.float64, (LANES,)): width.numbers,
            types.NestedArray(types.float64, (2, LANES)): width.vectors,
            types.NestedArray(types.int32, (WIDE_LANES,)): types.NestedArray(
                types.int32, (width.count,)
            ),
        }
        fields = [
            (name, {"type": as_lanes.get(field.type, field.type), "offset": field.offset})
            for name, field in plain.fields.items()
        ]
        has_lanes = any(field.type in as_lanes for field in plain.fields.values())
        super().__init__(fields, plain.size, aligned=plain.aligned and not has_lanes)
        self.plain = plain

    @property
    def dtype(self) -> Any:
        return np.dtype(f"V{self.size}")


register_model(RecordType)(models.RecordModel)


@contextmanager
def accessing(builder: Any, record: RecordType, name: str) -> Iterator[None]:
    """Tag the loads and stores that are emitted meanwhile, for type-based alias analysis."""
    block, add = builder.block, builder.module.add_metadata
    first = len(block.instructions)
    yield
    start = ir.IntType(64)(0)
    field = add([f"{name} of {' '.join(record.fields)}", add(["fields"]), start])
    for instruction in block.instructions[first:]:
        is_access = isinstance(instruction, ir.LoadInstr | ir.StoreInstr)
        if is_access and not _is_on_stack(instruction.operands[-1]):
            instruction.set_metadata("tbaa", add([field, field, start]))


def _is_on_stack(pointer: Any) -> bool:
    while isinstance(pointer, ir.GEPInstr | ir.CastInstr):
        pointer = pointer.operands[0]
    return isinstance(pointer, ir.AllocaInstr)


@lower_getattr_generic(RecordType)  # type: ignore[untyped-decorator]
def _read(context: Any, builder: Any, record: RecordType, value: Any, name: str) -> Any:
    with accessing(builder, record, name):
        return record_getattr(context, builder, record, value, name)


@lower_setattr_generic(RecordType)  # type: ignore[untyped-decorator]
def _write(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    with accessing(builder, signature.args[0], name):
        record_setattr(context, builder, signature, arguments, name)

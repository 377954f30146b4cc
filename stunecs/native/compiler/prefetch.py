"""Teaches Numba `prefetch`, which asks the processor to start reading a record into its cache."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from ..bundle import CACHE_LINE

_READ, _KEEP, _DATA = map(cgutils.int32_t, (0, 3, 1))


@intrinsic(prefer_literal=True)  # type: ignore[untyped-decorator]
def prefetch(typing: Any, record: Any, first: Any, last: Any) -> Any:
    """Fetch the fields from the name `first` to the name `last`. It changes no result."""
    start = record.offset(first.literal_value)
    end = record.offset(last.literal_value)
    if record.size % CACHE_LINE:
        offsets = [*range(start, end, CACHE_LINE), end]
    else:
        offsets = [*range(start - start % CACHE_LINE, end + 1, CACHE_LINE)]

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        address = builder.bitcast(values[0], cgutils.voidptr_t)
        for offset in offsets:
            line = builder.gep(address, [cgutils.intp_t(offset)])
            builder.call(function, [line, _READ, _KEEP, _DATA])
        return context.get_dummy_value()

    return types.none(record, first, last), emit

"""Compiles a function a second time, for eight lanes of 32 bits in place of four of 64."""

from collections.abc import Callable
from types import FunctionType
from typing import Any, TypeVar, cast

from numba.extending import intrinsic

from .bundle_type import BundleType, array_of
from .lanes_type import WIDE, spreader
from .pipeline import Compiler, Function
from .record_type import RecordType

F = TypeVar("F", bound=Callable[..., Any])


def in_wide_lanes(function: F, **replacements: Any) -> F:
    """A copy of the function and of all that it calls, for a bundle that has been `widened`.

    In the copies, `LANES` and `spread` are the wide ones, and so is any other name given here.
    """
    replacements |= {"LANES": WIDE.count, "spread": spreader(WIDE)}
    copies: dict[Function, Function] = {}

    def copy_of(value: Any) -> Any:
        if isinstance(value, Function) and value not in copies:
            code, names = value.py_func.__code__, dict(value.py_func.__globals__)
            copy, options = FunctionType(code, names), value.targetoptions
            copies[value] = Function(copy, targetoptions=options, pipeline_class=Compiler)
            for name in names.keys() & code.co_names:
                names[name] = copy_of(replacements.get(name, names[name]))
        return copies[value] if isinstance(value, Function) else value

    return cast(F, copy_of(function))


@intrinsic  # type: ignore[untyped-decorator]
def widened(typing: Any, bundle: BundleType) -> Any:
    """The same arrays, with their records' lanes read as wide ones, which take the same room.

    An array called `wide_x` stands in for `x`.
    """
    members = {}
    for name in bundle.members:
        place, array = bundle.members.get(f"wide_{name}", bundle.members[name])
        if isinstance(array.dtype, RecordType):
            array = array_of(RecordType(array.dtype.plain, WIDE))
        members[name] = place, array
    signature = BundleType(f"Wide{bundle.name}", members)(bundle)
    return signature, lambda context, builder, signature, values: values[0]

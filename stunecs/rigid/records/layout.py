"""Declares records as classes, so that mypy checks the kernels and NumPy knows the layout.

Vectors are complex numbers, so a rotation is a multiplication by a unit `turn`. Index 0 of every
pool means "none", so zeroed memory is an empty pool.
"""

from collections.abc import Iterator
from struct import Struct
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Generic, NamedTuple, TypeVar, overload

import numpy as np

from ...native.bundle import CACHE_LINE, LANES, WIDE_LANES

HUGE = 2**62


class Stored(NamedTuple):
    """How a field is stored, and what a loaded file may have in it."""

    dtype: Any
    most: int | str | None = HUGE
    """For a whole number: its greatest value, a count in the header, or None for any bits."""


Bits = Annotated[int, Stored("i8", None)]
Step = Annotated[int, Stored("i8", "step")]
Index = Annotated[int, Stored("i4")]
BodyIndex = Annotated[int, Stored("i4", "bodies_used")]
PieceIndex = Annotated[int, Stored("i4", "pieces_used")]
NodeIndex = Annotated[int, Stored("i4", "nodes_used")]
JointIndex = Annotated[int, Stored("i4", "joints_used")]
Transient = Annotated[int, Stored("i4", 0)]
"""A number that is 0 between steps."""
Unbounded = Annotated[float, Stored("f8", None)]
"""A number that may be infinite."""
UnboundedVector = Annotated[complex, Stored("c16", None)]

Lanes = Annotated[Any, Stored(("f8", (LANES,)))]
"""One number for each of the constraints that are solved side by side. See `simd.py`."""
VectorLanes = Annotated[Any, Stored(("f8", (2, LANES)))]
IndexLanes = Annotated[Any, Stored(("i4", (WIDE_LANES,)))]

_PLAIN = {complex: Stored("c16"), float: Stored("f8"), int: Stored("i8"), bool: Stored("?")}


class Record:
    """Annotate the fields in a subclass. Those that are read together should stand together."""

    dtype: ClassVar[Any]
    fields: ClassVar[dict[str, Stored]] = {}

    def __init_subclass__(cls, whole_lines: bool = False) -> None:
        """With `whole_lines`, each record of an array starts a cache line."""
        own = cls.__annotations__.items()
        cls.fields = cls.fields | {n: _PLAIN.get(kind) or kind.__metadata__[0] for n, kind in own}
        cls.dtype = np.dtype([(name, one.dtype) for name, one in cls.fields.items()], align=True)
        if whole_lines:
            formats, offsets = zip(*cls.dtype.fields.values(), strict=True)
            size = -(-cls.dtype.itemsize // CACHE_LINE) * CACHE_LINE
            layout: Any = {"names": [*cls.fields], "formats": formats, "offsets": offsets}
            cls.dtype = np.dtype(layout | {"itemsize": size}, align=True)

    @classmethod
    def struct(cls) -> Struct:
        """Reads and writes a record as a tuple of real numbers, much faster than NumPy."""
        codes = {"c16": "dd", "f8": "d", "i8": "q", "i4": "i", "i1": "b", "b1": "?"}
        layout, end = "=", 0
        for kind, offset in cls.dtype.fields.values():
            layout += f"{offset - end}x{codes[kind.str[1:]]}"
            end = offset + kind.itemsize
        return Struct(f"{layout}{cls.dtype.itemsize - end}x")

    if TYPE_CHECKING:  # outside the kernels, NumPy reads a field by its name

        def __getitem__(self, name: str) -> Any: ...
        def __setitem__(self, name: str, value: Any) -> None: ...
        def tolist(self) -> Any: ...


R = TypeVar("R", covariant=True)


class Pool(Generic[R]):
    """The type of a NumPy array of records."""

    if TYPE_CHECKING:

        @overload
        def __getitem__(self, index: int) -> R: ...
        @overload
        def __getitem__(self, index: slice) -> "Pool[R]": ...
        @overload
        def __getitem__(self, index: str | np.ndarray[Any, Any]) -> Any: ...
        def __getitem__(self, index: Any) -> Any: ...
        def __setitem__(self, index: Any, value: Any) -> None: ...
        def __iter__(self) -> Iterator[R]: ...
        def __len__(self) -> int: ...
        def view(self, dtype: Any) -> Any: ...
        def copy(self) -> Any: ...

"""Mathematical functions that give the same bits on every system, processor and Python version.

Those of `math` and NumPy may differ in the last bit, which is enough to spoil a replay. Each of
these takes numbers and returns a float, or takes arrays and returns an array.

>>> from stunecs.portable import atan2, sin
>>> sin(1)
0.8414709848078965
>>> atan2([0, 1], -1).tolist()
[3.141592653589793, 2.356194490192345]
"""

import math
from functools import cache, partial
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .native.loader import load

__all__ = ["atan2", "cos", "exp", "log", "sin"]

_kernels = cache(partial(load, "stunecs.kernels"))
_NUMBERS = (float, int)


@overload
def sin(angle: float) -> float: ...
@overload
def sin(angle: ArrayLike) -> NDArray[np.float64]: ...
def sin(angle: Any) -> Any:
    """The sine of `angle` in radians, within one unit in the last place. Of infinity, NaN."""
    return _kernels().sin(angle) if isinstance(angle, _NUMBERS) else _of_each("sin", angle)


@overload
def cos(angle: float) -> float: ...
@overload
def cos(angle: ArrayLike) -> NDArray[np.float64]: ...
def cos(angle: Any) -> Any:
    """The cosine of `angle` in radians, within one unit in the last place. Of infinity, NaN."""
    return _kernels().cos(angle) if isinstance(angle, _NUMBERS) else _of_each("cos", angle)


@overload
def exp(x: float) -> float: ...
@overload
def exp(x: ArrayLike) -> NDArray[np.float64]: ...
def exp(x: Any) -> Any:
    """e to the power `x`, within one unit in the last place. It overflows to infinity."""
    return _kernels().exp(x) if isinstance(x, _NUMBERS) else _of_each("exp", x)


@overload
def log(x: float) -> float: ...
@overload
def log(x: ArrayLike) -> NDArray[np.float64]: ...
def log(x: Any) -> Any:
    """The natural logarithm of `x`, within one unit in the last place. Below zero, NaN."""
    return _kernels().log(x) if isinstance(x, _NUMBERS) else _of_each("log", x)


@overload
def atan2(y: float, x: float) -> float: ...
@overload
def atan2(y: ArrayLike, x: ArrayLike) -> NDArray[np.float64]: ...
def atan2(y: Any, x: Any) -> Any:
    """The direction of the point at `x`, `y`, from -π to π, within two units in the last place."""
    if isinstance(y, _NUMBERS) and isinstance(x, _NUMBERS):
        return _kernels().atan2(y, x)
    y, x = np.broadcast_arrays(y, x)
    return _of_each("atan2", y, _copy("atan2", x).ravel())


def unit(angle: float) -> complex:
    """`cos(angle) + 1j * sin(angle)` in one call."""
    angle = math.ldexp(angle, 0)  # which refuses what is no real number
    turn: complex = _kernels().unit(angle) if angle else complex(1.0, angle)
    return turn


def hypot(x: float, y: float) -> float:
    """The length of (x, y). `math.hypot` changed in Python 3.12, and `abs(complex)` is C's."""
    x, y = math.fabs(x), math.fabs(y)  # as floats, whatever kind of number they were
    squared = x * x + y * y
    if 1e-280 < squared < 1e280:
        return math.sqrt(squared)
    scale = 2.0**600 if squared < 1 else 2.0**-600  # the squares were out of range
    x, y = x * scale, y * scale
    return math.sqrt(x * x + y * y) / scale


def _of_each(name: str, values: ArrayLike, *others: NDArray[np.float64]) -> Any:
    result = _copy(name, values)
    getattr(_kernels(), f"{name}_of_each")(result.ravel(), *others)
    return result if result.ndim else float(result)


def _copy(name: str, values: ArrayLike) -> NDArray[np.float64]:
    array = np.asarray(values)
    if array.dtype.kind not in "biuf":
        raise TypeError(f"{name} takes real numbers, not {array.dtype.name}")
    return array.astype(np.float64, "C")

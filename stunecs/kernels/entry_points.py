"""The kernels that `stunecs.portable` calls: for one number, and for arrays in place."""

from typing import Any

import numpy as np

from . import kernel
from .elementary import atan2, cos, exp, log, sin, unit

__all__ = [
    "atan2",
    "atan2_of_each",
    "cos",
    "cos_of_each",
    "exp",
    "exp_of_each",
    "log",
    "log_of_each",
    "sin",
    "sin_of_each",
    "unit",
]

ARRAYS = {name: {"values": np.float64, "xs": np.float64} for name in __all__ if "each" in name}


@kernel
def sin_of_each(values: Any) -> None:
    for i in range(len(values)):
        values[i] = sin(values[i])


@kernel
def cos_of_each(values: Any) -> None:
    for i in range(len(values)):
        values[i] = cos(values[i])


@kernel
def exp_of_each(values: Any) -> None:
    for i in range(len(values)):
        values[i] = exp(values[i])


@kernel
def log_of_each(values: Any) -> None:
    for i in range(len(values)):
        values[i] = log(values[i])


@kernel
def atan2_of_each(values: Any, xs: Any) -> None:
    for i in range(len(values)):
        values[i] = atan2(values[i], xs[i])

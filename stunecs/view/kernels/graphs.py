"""The curves of a graph. `samples` has a row for each moment, and its first column is the time."""

import math

from ...ecs.fields import Array
from ...kernels import kernel
from ..records import LINE
from .pens import Styles, stroke_between


@kernel
def find_extent(samples: Array, first: int, stop: int, skipped: int) -> tuple[float, float]:
    """The least and the greatest of some columns, leaving out what is huge or not finite."""
    low, high = math.inf, -math.inf
    for column in range(first, stop):
        for row in range(len(samples) * (column != skipped)):
            value = samples[row, column]
            if abs(value) < 1e300:
                low, high = min(low, value), max(high, value)
    return (low, high) if low <= high else (0.0, 0.0)


@kernel
def draw_curves(
    samples: Array, across: int, least: complex, spans: complex, corner: complex, size: complex,
    colors: Array, widths: Array, styles: Styles,
) -> int:  # fmt: skip
    """Each other column against the column `across`, in the box of pixels from `corner`."""
    count, curve = 0, 0
    for column in range(1, samples.shape[1]):
        if column == across:
            continue
        last = complex(math.nan, math.nan)
        for row in range(len(samples)):
            if samples[row, across] >= least.real:
                x = (samples[row, across] - least.real) / spans.real * size.real
                y = (samples[row, column] - least.imag) / spans.imag * size.imag
                point = corner + complex(x, y)
                count += stroke_between(
                    styles[count], last, point, LINE, colors[curve], widths[curve]
                )
                last = point
        curve += 1
    return count

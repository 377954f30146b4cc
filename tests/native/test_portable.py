"""Our own elementary functions, against mpmath."""

import itertools
import math
import random

import mpmath
import numpy as np
import pytest

from stunecs import Vec2
from stunecs.portable import atan2, cos, exp, log, sin

pytestmark = pytest.mark.kernels

SPECIAL = [0.0, -0.0, 1.0, -1.0, 5e-324, 1.7e308, math.inf, -math.inf, math.nan]


@pytest.fixture(autouse=True)
def precision():
    with mpmath.workprec(200):  # mpmath adds what the reduction of a large angle needs
        yield


def worst_error(function, oracle, *columns):
    """In units in the last place."""
    exact = [oracle(*row) for row in zip(*columns, strict=True)]
    pairs = zip(function(*columns).tolist(), exact, strict=True)
    return max(float(abs(found - true) / math.ulp(float(true))) for found, true in pairs)


def spread(low, high, count=3000):
    """Of both signs, with binary exponents between these."""
    dice = random.Random(low)
    return [math.ldexp(dice.uniform(-1, 1), dice.randint(low, high)) for _ in range(count)]


def near_right_angles():
    counts = [*range(1, 500), *(int(abs(count)) + 1 for count in spread(10, 52, 500))]
    with mpmath.workprec(200):
        nearest = [float(count * mpmath.pi / parts) for count in counts for parts in (2, 4)]
    return [*nearest, *(math.nextafter(angle, 0) for angle in nearest)]


ANGLES = {
    "tiny": spread(-1070, -10),
    "everyday": spread(-10, 6),
    "many turns": spread(6, 24),
    "huge": spread(24, 1024),
    "near right angles": near_right_angles(),
    # The first is the float that lies nearest to a multiple of pi / 2.
    "hard": [6381956970095103 * 2.0**797, 1e22, 2.0**20, 2.0**84, 1.7976931348623157e308],
}


@pytest.mark.parametrize("angles", ANGLES)
@pytest.mark.parametrize(("ours", "oracle"), [(sin, mpmath.sin), (cos, mpmath.cos)], ids="sc")
def test_sine_and_cosine_are_within_one_unit(ours, oracle, angles):
    assert worst_error(ours, oracle, ANGLES[angles]) < 1


def test_the_exponential_is_within_one_unit():
    values = [*spread(-60, 9), *np.linspace(-745.1, 709.78, 2000)]
    assert worst_error(exp, mpmath.exp, values) < 1


@pytest.mark.parametrize("exponents", [(0, 0), (-4, 4), (-500, 500)])
def test_the_arctangent_is_within_two_units(exponents):
    values = spread(*exponents, 8000)
    assert worst_error(atan2, mpmath.atan2, values[::2], values[1::2]) < 2


def test_zeros_infinities_and_nan():
    for y, x in itertools.product(SPECIAL, repeat=2):
        assert repr(atan2(y, x)) == repr(math.atan2(y, x)), (y, x)
    assert repr([sin(-0.0), cos(0), sin(math.inf), cos(math.nan)]) == "[-0.0, 1.0, nan, nan]"
    assert repr([exp(x) for x in (0, -math.inf, 709.9, math.nan)]) == "[1.0, 0.0, inf, nan]"


@pytest.mark.parametrize("function", [sin, cos, exp, lambda y: atan2(y, -2)])
def test_an_array_of_any_layout_gives_what_its_numbers_give(function):
    array = np.arange(24, dtype=np.float32).reshape(4, 6).T[::2]
    before = array.copy()
    assert function(array).tolist() == [[function(x) for x in row] for row in array.tolist()]
    assert (array == before).all()
    assert type(function(np.float32(2))) is float
    assert function([]).shape == (0,)


@pytest.mark.parametrize("wrong", ["1", 1j, None, [None]])
def test_what_is_no_real_number_is_refused(wrong):
    with pytest.raises(TypeError, match="sin takes real numbers"):
        sin(wrong)
    with pytest.raises(TypeError):
        Vec2(1, 0).rotated(wrong)


@pytest.mark.parametrize("scale", [5e-324, 2.0**-500, 1, 2.0**500, 2.0**1020])
def test_a_length_neither_overflows_nor_vanishes(scale):
    assert Vec2(3 * scale, -4 * scale).length == 5 * scale


def test_the_logarithm_is_within_one_unit():
    values = [abs(x) for x in spread(-1060, 1024)] + [1 + x for x in spread(-50, -1)]
    assert worst_error(log, mpmath.log, [x for x in values if x not in (0, 1)]) < 1
    assert log(np.array([1, 0, math.inf])).tolist() == [0, -math.inf, math.inf]

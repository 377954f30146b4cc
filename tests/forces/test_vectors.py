import numpy as np
import pytest

from stunecs import InvalidValueError, Vec2, dot, length, normalized, perpendicular, vector

pytestmark = pytest.mark.kernels


@pytest.mark.parametrize("count", [0, 1, 2, 3])
def test_each_agrees_with_vec2_row_by_row(count):
    a, b = np.random.default_rng(count).normal(size=(2, count, 2))
    pairs = [(Vec2(*one), Vec2(*other)) for one, other in zip(a, b, strict=True)]
    for result, width, expected in [
        (length(a), 1, [u.length for u, _ in pairs]),
        (dot(a, b), 1, [u.dot(v) for u, v in pairs]),
        (dot(a, (2, 3)), 1, [u.dot((2, 3)) for u, _ in pairs]),
        (normalized(a), 2, [u.normalized() for u, _ in pairs]),
        (perpendicular(a), 2, [u.rotated(np.pi / 2) for u, _ in pairs]),
        (vector(length(a), 5), 2, [(u.length, 5) for u, _ in pairs]),
        (vector(a[:, 0], b[:, 1:]), 2, [(u.x, v.y) for u, v in pairs]),
    ]:
        assert result.shape == (count, width)
        np.testing.assert_allclose(result, np.reshape(expected, (count, width)), atol=1e-12)


def test_single_vectors_stay_single():
    assert length((3, 4)) == 5
    assert vector(length((3, 4)), 1).tolist() == [5, 1]
    assert perpendicular(Vec2(1, 2)).tolist() == [-2, 1]


def test_a_zero_vector_has_no_direction():
    assert normalized([[0, 0], [0, 2]]).tolist() == [[0, 0], [0, 1]]


def test_wrong_shapes_are_named():
    with pytest.raises(InvalidValueError, match=r"\(3, 3\)"):
        vector(np.ones((3, 3)), 0)
    with pytest.raises(InvalidValueError, match=r"\(3, 1\)"):
        length(np.ones((3, 1)))

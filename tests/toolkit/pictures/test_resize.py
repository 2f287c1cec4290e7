import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from toolkit.pictures.resize import area_resize

sides = st.integers(1, 70)


def overlaps(source, count):
    """The weights as the bundle format defines them, one for every pair of lines."""
    out, into = np.arange(count)[:, None], np.arange(source)
    ends = np.minimum((out + 1) * source, (into + 1) * count)
    return np.maximum(0, ends - np.maximum(out * source, into * count))


def by_definition(pixels, width, height):
    rows, columns = pixels.shape[:2]
    sums = np.tensordot(overlaps(rows, height), pixels.astype(np.int64), 1)
    return (overlaps(columns, width) @ sums + rows * columns // 2) // (rows * columns)


def noise(height, width, channels=3, seed=0):
    return np.random.default_rng(seed).integers(0, 256, (height, width, channels), np.uint8)


@given(sides, sides, sides, sides, st.sampled_from([1, 3]), st.integers(0, 1000))
def test_resize_equals_its_definition(rows, columns, width, height, channels, seed):
    pixels = noise(rows, columns, channels, seed)
    resized = area_resize(pixels, width, height)
    assert resized.dtype == np.uint8
    assert np.array_equal(resized, by_definition(pixels, width, height))


@pytest.mark.parametrize(
    ("rows", "columns", "side"),
    [(450, 600, 224), (90, 2000, 7), (31, 9001, 40), (9001, 5, 7), (1, 1, 300)],
)
def test_resize_equals_its_definition_at_large_sizes(rows, columns, side):
    pixels = noise(rows, columns)
    assert np.array_equal(area_resize(pixels, side, side), by_definition(pixels, side, side))


@pytest.mark.parametrize("rows", [255, 256, 257, 258, 513, 4099])
@pytest.mark.parametrize("side", [1, 2, 224])
def test_white_never_overflows(rows, side):
    assert (area_resize(np.full((rows, rows + 12, 1), 255, np.uint8), side, side) == 255).all()


@given(sides, sides, st.booleans(), st.sampled_from([1, -1]), st.sampled_from([1, -1]))
def test_a_turned_view_resizes_like_its_copy(width, height, transposed, down, across):
    pixels = noise(37, 53)
    view = (pixels.swapaxes(0, 1) if transposed else pixels)[::down, ::across]
    resized = area_resize(view, width, height)
    assert resized.flags.c_contiguous
    assert np.array_equal(resized, by_definition(view, width, height))


def test_a_half_rounds_up():
    assert area_resize(np.array([[[0], [1]]], np.uint8), 1, 1).item() == 1

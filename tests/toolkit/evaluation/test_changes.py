import numpy as np
import pytest

from toolkit.data.synthetic import draw_lesion
from toolkit.evaluation import spoil, vary

PHOTO = draw_lesion("mel", 0, 160, 120)[0]
CHANGES = {x.name: x for x in spoil.CORRUPTIONS} | {x.name: x.change for x in vary.PERTURBATIONS}


@pytest.mark.parametrize("name", CHANGES)
def test_a_change_gives_another_picture_and_always_the_same(name):
    photo = PHOTO.copy()

    changed = CHANGES[name](photo)

    assert (changed.dtype, changed.shape[2]) == (np.uint8, 3)
    assert not np.array_equal(changed, PHOTO)
    assert np.array_equal(changed, CHANGES[name](photo))
    assert np.array_equal(photo, PHOTO)


@pytest.mark.parametrize("name", CHANGES)
@pytest.mark.parametrize("shape", [(1, 1, 3), (2, 300, 3), (300, 1, 3)])
def test_a_change_leaves_something_of_any_shape(name, shape):
    assert CHANGES[name](np.full(shape, 128, np.uint8)).size


@pytest.mark.parametrize("side", [100, 200])
def test_blur_reaches_as_far_as_its_strength_says_at_any_resolution(side):
    point = np.zeros((side, 2 * side, 3), np.float32)
    point[side // 2, side] = 1
    rows, columns = np.indices(point.shape[:2])
    squares = (rows - side // 2) ** 2 + (columns - side) ** 2

    disc, line = spoil.defocus(point, 0.1)[..., 0], spoil.motion_blur(point, 0.2)[..., 0]

    assert (disc * squares).sum() == pytest.approx((0.1 * side) ** 2 / 2, rel=0.02)
    assert (line * squares).sum() == pytest.approx((0.2 * side) ** 2 / 12, rel=0.02)


def test_a_stop_halves_or_doubles_the_light():
    # In sRGB, the levels 99, 137 and 188 are an eighth, a quarter and half of white's light.
    grey = np.full((2, 2, 3), 137, np.uint8)

    assert spoil.under_expose(grey, 1).mean() == pytest.approx(99, abs=1)
    assert spoil.over_expose(grey, 1).mean() == pytest.approx(188, abs=1)
    assert spoil.over_expose(grey, 3).min() == 255


def test_frames_have_the_stated_shapes():
    assert spoil.shrink(PHOTO, 60).shape == (60, 80, 3)
    assert spoil.shrink(PHOTO, 500).shape == PHOTO.shape
    assert vary.widescreen(PHOTO).shape == (90, 160, 3)
    assert vary.surround(PHOTO).any(2).sum() == pytest.approx(np.pi * 60**2, rel=0.02)

"""The photos of the robustness checks, against SciPy and the sRGB standard."""

import numpy as np
import pytest
from scipy import ndimage

from toolkit.data.synthetic import draw_lesion
from toolkit.evaluation import corruptions, perturbations

PHOTO = draw_lesion("mel", 0, 160, 120)[0]
CHANGES = {x.name: x for x in corruptions.CORRUPTIONS} | {
    x.name: x.change for x in perturbations.PERTURBATIONS
}


@pytest.mark.parametrize("name", CHANGES)
def test_a_change_is_repeatable_and_takes_a_photo_of_any_shape(name):
    photo = PHOTO.copy()
    changed = CHANGES[name](photo)
    assert not np.array_equal(changed, PHOTO)
    assert np.array_equal(changed, CHANGES[name](photo))
    assert np.array_equal(photo, PHOTO)
    for shape in [(1, 1, 3), (2, 300, 3), (300, 1, 3)]:
        assert CHANGES[name](np.full(shape, 128, np.uint8)).size


def test_defocus_is_scipys_mean_over_a_disc_of_the_stated_radius():
    disc = np.hypot(*np.mgrid[-6:7, -6:7]) <= 0.05 * 120
    expected = ndimage.correlate(PHOTO / disc.sum(), disc[..., None], mode="mirror")
    assert np.abs(corruptions.defocus(PHOTO, 0.05) - expected).mean() < 0.5


def test_a_stop_halves_or_doubles_the_light():
    # In sRGB, the levels 99, 137 and 188 are an eighth, a quarter and half of white's light.
    grey = np.full((2, 2, 3), 137, np.uint8)
    assert corruptions.under_expose(grey, 1).mean() == pytest.approx(99, abs=1)
    assert corruptions.over_expose(grey, 1).mean() == pytest.approx(188, abs=1)

"""Each quality score answers to its own fault, more as that grows, and not to a harmless change."""

import numpy as np
import pytest
import torch
from PIL import Image, ImageFilter

from toolkit.data.synthetic import draw_lesion
from toolkit.models.network import to_pictures
from toolkit.screening.quality import Quality

PHOTO = Image.fromarray(draw_lesion("mel", 0, 127, 127)[0])
BLUR, DARKNESS, GLARE, FLATNESS = range(4)


def scores(*photos):
    return Quality()(to_pictures(torch.from_numpy(np.stack(photos)))).numpy()


@pytest.mark.parametrize(
    ("score", "fault"),
    [
        (BLUR, lambda n: PHOTO.filter(ImageFilter.GaussianBlur(n))),
        (DARKNESS, lambda n: PHOTO.point(lambda level: level / 2**n)),
        (GLARE, lambda n: PHOTO.point(lambda level: level * (1 + 0.5 * n))),
        (FLATNESS, lambda n: PHOTO.point(lambda level: 128 + (level - 128) / 3**n)),
    ],
)
def test_a_score_rises_with_its_fault(score, fault):
    assert (np.diff(scores(*map(fault, range(3)))[:, score]) > 0.05).all()


def test_dim_light_is_not_taken_for_blur():
    bright, dim = scores(PHOTO, PHOTO.point(lambda level: round(0.7 * level)))
    assert dim[BLUR] == pytest.approx(bright[BLUR], abs=0.05)


def test_turning_the_camera_changes_no_score():
    upright, *turned = scores(*(PHOTO.rotate(angle) for angle in (0, 90, 180, 270)))
    np.testing.assert_allclose(turned, [upright] * 3, atol=1e-3)

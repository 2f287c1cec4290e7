import numpy as np
import pytest
import torch

from toolkit.models.network import to_pictures
from toolkit.screening.quality import Quality

FLOOR = 0.1 / 255


def by_definition(canvas):
    grey = canvas @ np.array([0.299, 0.587, 0.114]) / 255
    y, x = np.ix_(*(range(3, side - 3, 3) for side in grey.shape))

    def detail(down, right):
        curvature = grey[y - down, x - right] - 2 * grey[y, x] + grey[y + down, x + right]
        return np.log(np.abs(curvature).mean() + FLOOR)

    fine, coarse = (
        np.array([detail(0, s), detail(s, 0), detail(s, s), detail(s, -s)]) for s in (1, 3)
    )
    darkness = -np.log((grey**2).mean() + FLOOR) / 2
    return (coarse - fine).max(), darkness, (grey - 0.94).clip(0).mean() / 0.06, -coarse.max()


@pytest.mark.parametrize("shape", [(64, 64), (33, 50), (224, 224)])
def test_scores_equal_their_definition(shape):
    noise = np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)
    canvases = np.stack([noise, np.sort(noise, axis=0), noise // 8 + 224])
    scores = Quality()(to_pictures(torch.from_numpy(canvases)))
    np.testing.assert_allclose(scores, list(map(by_definition, canvases)), atol=1e-4)

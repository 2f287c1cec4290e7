"""Ways to spoil a photo, as a hurried hand or a failing lamp would.

Each takes the original photo, [height, width, 3], and a strength. Lengths are shares of the
photo's shorter side, so that one strength looks the same at any resolution.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image

from toolkit.pictures.decode import Pixels

_GAMMA = 2.2
# Along neither an axis nor a diagonal, which a check for blur would find most easily.
_SHAKE = math.radians(25)


def defocus(photo: Pixels, radius: float) -> Pixels:
    """Spread each point over a disc, as a lens out of focus does."""
    reach = radius * min(photo.shape[:2])
    return _smeared(photo, (reach + 0.5 - np.abs(_offsets(reach))).clip(0, 1))


def motion_blur(photo: Pixels, length: float) -> Pixels:
    """Spread each point along a straight line."""
    reach = length * min(photo.shape[:2]) / 2
    turned = _offsets(reach) * np.exp(-1j * _SHAKE)
    along, across = reach + 0.5 - np.abs(turned.real), 1 - np.abs(turned.imag)
    return _smeared(photo, along.clip(0, 1) * across.clip(0, 1))


def under_expose(photo: Pixels, stops: float) -> Pixels:
    """Halve the light, `stops` times."""
    return over_expose(photo, -stops)


def over_expose(photo: Pixels, stops: float) -> Pixels:
    """Double the light, `stops` times."""
    levels = np.arange(256) * 2 ** (stops / _GAMMA)
    return np.asarray(cv2.LUT(photo, levels.round().clip(0, 255).astype(np.uint8)))


def shrink(photo: Pixels, short_side: float) -> Pixels:
    """Leave at most `short_side` pixels along the shorter side, as in a thumbnail."""
    scale = min(1, short_side / min(photo.shape[:2]))
    height, width = (round(scale * side) for side in photo.shape[:2])
    return np.asarray(Image.fromarray(photo).resize((width, height), Image.Resampling.BOX))


def shrink_and_enlarge(photo: Pixels, short_side: float) -> Pixels:
    """Shrink the photo and bring it back to its size, which then no longer gives it away."""
    small = Image.fromarray(shrink(photo, short_side))
    return np.asarray(small.resize((photo.shape[1], photo.shape[0]), Image.Resampling.BICUBIC))


def blank(photo: Pixels, noise: float) -> Pixels:
    """Leave only the mean colour, under sensor noise with a deviation of `noise` grey levels."""
    grain = np.random.default_rng(0).standard_normal((*photo.shape[:2], 1), dtype=np.float32)
    frame = np.array(cv2.mean(photo)[:3], np.float32) + noise * grain
    return frame.round().clip(0, 255).astype(np.uint8)


@dataclass(frozen=True)
class Corruption:
    """One of the functions above, at one strength."""

    name: str
    change: Callable[[Pixels, float], Pixels]
    strength: float
    words: str
    """For people, with a place for the strength."""

    @property
    def description(self) -> str:
        return self.words.format(self.strength)

    def __call__(self, photo: Pixels) -> Pixels:
        return self.change(photo, self.strength)


CORRUPTIONS = (
    Corruption("defocus", defocus, 0.015, "Out of focus (radius {:.1%} of the shorter side)"),
    Corruption("motion_blur", motion_blur, 0.04, "Shaken (by {:.0%} of the shorter side)"),
    Corruption("under_exposure", under_expose, 3, "Too dark (by {:g} stops)"),
    Corruption("over_exposure", over_expose, 1.5, "Too bright (by {:g} stops)"),
    Corruption("too_few_pixels", shrink, 60, "Too few pixels ({:g} on the shorter side)"),
    Corruption("enlarged", shrink_and_enlarge, 60, "Too few pixels ({:g}), enlarged again"),
    Corruption("blank", blank, 3, "A blank frame (noise of {:g} grey levels)"),
)


def _offsets(reach: float) -> np.ndarray:
    """Return a square of complex offsets from its centre, out to `reach` pixels."""
    steps = np.arange(-math.ceil(reach), math.ceil(reach) + 1)
    return steps + 1j * steps[:, None]


def _smeared(photo: Pixels, kernel: np.ndarray) -> Pixels:
    return np.asarray(cv2.filter2D(photo, -1, kernel / kernel.sum()))

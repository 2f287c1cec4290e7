"""Changes that leave a photo usable, and so should leave its answer alone."""

import io
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np
from PIL import Image

from toolkit.pictures.decode import Pixels, decode


def resave(photo: Pixels, quality: int) -> Pixels:
    file = io.BytesIO()
    Image.fromarray(photo).save(file, "JPEG", quality=quality)
    file.seek(0)
    return decode(file)


def turn(photo: Pixels) -> Pixels:
    return np.asarray(cv2.rotate(photo, cv2.ROTATE_180))


def surround(photo: Pixels) -> Pixels:
    """Blacken all but the largest centred circle, as a clip-on dermatoscope does."""
    height, width = photo.shape[:2]
    window = np.zeros((height, width), np.uint8)
    cv2.circle(window, (width // 2, height // 2), min(height, width) // 2, 1, cv2.FILLED)
    return np.asarray(cv2.copyTo(photo, window))


def widescreen(photo: Pixels) -> Pixels:
    """Keep the largest centred part that is 16 wide and 9 high."""
    height, width = photo.shape[:2]
    top = max(0, height - math.ceil(width * 9 / 16)) // 2
    left = max(0, width - math.ceil(height * 16 / 9)) // 2
    return photo[top : height - top, left : width - left]


def cool_lamp(photo: Pixels) -> Pixels:
    return np.asarray(cv2.transform(photo, np.diag([0.85, 1, 1.15])))


@dataclass(frozen=True)
class Perturbation:
    name: str
    change: Callable[[Pixels], Pixels]
    description: str


PERTURBATIONS = (
    Perturbation("jpeg_75", partial(resave, quality=75), "Saved again at JPEG quality 75"),
    # A photo that is at quality 75 already comes through that one almost unchanged.
    Perturbation("jpeg_60", partial(resave, quality=60), "Saved again at JPEG quality 60"),
    Perturbation("turned", turn, "Turned by 180 degrees"),
    Perturbation("surround", surround, "In a black circular surround"),
    Perturbation("widescreen", widescreen, "Cut to a 16:9 frame"),
    Perturbation("colour_cast", cool_lamp, "Under a colour cast (15% less red, 15% more blue)"),
)

"""Changes that leave a photo usable, and so should leave its answer alone."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np

from toolkit.corruptions.changes import compress, darken_skin
from toolkit.pictures.decode import Pixels


def turn(photo: Pixels) -> Pixels:
    return np.asarray(cv2.rotate(photo, cv2.ROTATE_180))


def surround(photo: Pixels) -> Pixels:
    """Blacken all but the largest centred circle, as a clip-on dermatoscope does."""
    height, width = photo.shape[:2]
    window = np.zeros((height, width), np.uint8)
    cv2.circle(window, (width // 2, height // 2), min(height, width) // 2, 1, cv2.FILLED)
    return np.asarray(cv2.copyTo(photo, window))


def clip_on(photo: Pixels) -> Pixels:
    """Put that circle into a black upright 9:16 frame, as a phone takes it."""
    side = min(photo.shape[:2])
    top, left = ((length - side) // 2 for length in photo.shape[:2])
    disc = surround(photo[top : top + side, left : left + side])
    down, across = round(0.48 * side), round(0.05 * side)
    return np.pad(disc, ((down, down), (across, across), (0, 0)))


def zoom_in(photo: Pixels) -> Pixels:
    top, left = (length // 6 for length in photo.shape[:2])
    return photo[top : photo.shape[0] - top, left : photo.shape[1] - left]


def zoom_out(photo: Pixels) -> Pixels:
    """Mirror the photo's edges, to stand for the skin around it."""
    down, across = (length // 6 for length in photo.shape[:2])
    return np.pad(photo, ((down, down), (across, across), (0, 0)), "symmetric")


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
    Perturbation("jpeg_75", partial(compress, quality=75), "Saved again at JPEG quality 75"),
    # A photo that is at quality 75 already comes through that one almost unchanged.
    Perturbation("jpeg_60", partial(compress, quality=60), "Saved again at JPEG quality 60"),
    Perturbation("turned", turn, "Turned by 180 degrees"),
    Perturbation("surround", surround, "In a black circular surround"),
    Perturbation("clip_on", clip_on, "A clip-on dermatoscope's disc in a black 9:16 frame"),
    Perturbation("zoom_in", zoom_in, "Zoomed in 1.5 times"),
    Perturbation("zoom_out", zoom_out, "Zoomed out 1.33 times, with mirrored edges"),
    Perturbation("dark_skin", partial(darken_skin, loss=0.5), "Darkened, as if on dark brown skin"),
    Perturbation("widescreen", widescreen, "Cut to a 16:9 frame"),
    Perturbation("colour_cast", cool_lamp, "Under a colour cast (15% less red, 15% more blue)"),
)

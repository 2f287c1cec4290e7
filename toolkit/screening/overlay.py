"""Showing a heatmap, and the lesion's outline, over their picture."""

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from toolkit.pictures.decode import Pixels
from toolkit.screening.signature import Floats

# Cyan occurs in no skin, so it can't be taken for part of the lesion.
_TINT = (0, 229, 255)
_OPACITY = 0.5
_OUTLINE = (255, 235, 59)


def enlarged(heatmap: Floats, width: int, height: int) -> Floats:
    """Return `heatmap` stretched over a frame of that size."""
    return np.asarray(Image.fromarray(heatmap).resize((width, height), Image.Resampling.BILINEAR))


def outlines(lesion_mask: Floats, width: int, height: int) -> list[NDArray[np.int32]]:
    """Return the points [n, 2] around each part of the lesion, in a frame of that size."""
    inside = (enlarged(lesion_mask, width, height) > 0.5).astype(np.uint8)
    contours, _ = cv2.findContours(inside, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return [np.asarray(contour[:, 0], np.int32) for contour in contours]


def overlay(
    pixels: Pixels, heatmap: Floats, longest_side: int, lesion_mask: Floats | None = None
) -> Image.Image:
    """Return the picture, shrunk to `longest_side` if larger, tinted where `heatmap` is high."""
    picture = Image.fromarray(pixels)
    picture.thumbnail((longest_side, longest_side))
    strength = (255 * _OPACITY * enlarged(heatmap, *picture.size)).astype(np.uint8)
    tint = Image.new("RGB", picture.size, _TINT)
    drawn = np.array(Image.composite(tint, picture, Image.fromarray(strength)))
    if lesion_mask is not None:
        lines, thickness = outlines(lesion_mask, *picture.size), 1 + max(picture.size) // 400
        cv2.polylines(drawn, lines, True, _OUTLINE, thickness, cv2.LINE_AA)
    return Image.fromarray(drawn)

"""Showing a heatmap over its picture."""

import numpy as np
from PIL import Image

from toolkit.pictures.decode import Pixels
from toolkit.screening.signature import Floats

# Cyan occurs in no skin, so it can't be taken for part of the lesion.
_TINT = (0, 229, 255)
_OPACITY = 0.5


def enlarged(heatmap: Floats, width: int, height: int) -> Floats:
    """Return `heatmap` stretched over a frame of that size."""
    return np.asarray(Image.fromarray(heatmap).resize((width, height), Image.Resampling.BILINEAR))


def overlay(pixels: Pixels, heatmap: Floats, longest_side: int) -> Image.Image:
    """Return the picture, shrunk to `longest_side` if larger, tinted where `heatmap` is high."""
    picture = Image.fromarray(pixels)
    picture.thumbnail((longest_side, longest_side))
    strength = (255 * _OPACITY * enlarged(heatmap, *picture.size)).astype(np.uint8)
    return Image.composite(
        Image.new("RGB", picture.size, _TINT), picture, Image.fromarray(strength)
    )

"""Turning a picture upright."""

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image

from toolkit.pictures.refusal import MALFORMED

# EXIF, then the two text chunks in which a PNG may hold it instead: ImageMagick's, and XMP.
# A JPEG's or WebP's XMP is left out, as Android and browsers ignore it.
_SOURCES = ("exif", "Raw profile type exif", "XML:com.adobe.xmp")


def upright(pixels: NDArray[np.uint8], image: Image.Image) -> NDArray[np.uint8]:
    """Return a view of `pixels`, turned as `image` asks. TIFF and HEIC are upright once loaded."""
    orientation = _orientation(image)
    if orientation in (5, 6, 7, 8):
        pixels = pixels.swapaxes(0, 1)
    if orientation in (2, 3, 6, 7):
        pixels = pixels[:, ::-1]
    if orientation in (3, 4, 7, 8):
        pixels = pixels[::-1]
    return pixels


def _orientation(image: Image.Image) -> object:
    metadata = Image.new("1", (0, 0))
    metadata.info = {key: image.info[key] for key in _SOURCES if key in image.info}
    try:
        return metadata.getexif().get(ExifTags.Base.Orientation)
    except MALFORMED:
        return None

"""Decoding a photo upright and in sRGB."""

from pathlib import Path
from typing import BinaryIO, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from toolkit.errors import InputError

Pixels: TypeAlias = NDArray[np.uint8]
"""A picture of shape [height, width, channels]."""


class UnreadablePictureError(InputError):
    """A file is not a whole picture."""


def decode(source: Path | BinaryIO) -> Pixels:
    """Return the picture in `source` as upright sRGB, of shape [height, width, 3]."""
    try:
        with Image.open(source) as image:
            return np.asarray(ImageOps.exif_transpose(image).convert("RGB"))
    except OSError as error:
        raise UnreadablePictureError(f"{source} can't be read as a picture: {error}") from error

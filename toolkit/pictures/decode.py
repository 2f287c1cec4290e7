"""Decoding a photo upright and in sRGB."""

import io
import os
import re
import struct
from pathlib import Path
from typing import IO, TypeAlias

import numpy as np
import simplejpeg
from numpy.typing import NDArray
from PIL import ExifTags, Image

from toolkit.errors import InputError
from toolkit.pictures.colour import is_srgb, to_srgb
from toolkit.pictures.formats import open_image
from toolkit.pictures.refusal import RefusalError, check_size

Pixels: TypeAlias = NDArray[np.uint8]
"""A picture of shape [height, width, channels]."""

Picture: TypeAlias = str | os.PathLike[str] | bytes | IO[bytes] | Image.Image | Pixels
"""A file's path, its bytes, the open file, a PIL image, or an RGB array [height, width, 3]."""

# The warnings with which libjpeg goes on after losing part of the picture. Some encoders leave a
# few bytes after a scan, but a hundred are data that no block took.
_JPEG_DAMAGE = re.compile(
    r"premature end|bad \w+ code|instead of RST|progression|\d{3} extraneous bytes",
    re.IGNORECASE,
)
# What Pillow's readers raise for a malformed file.
_MALFORMED = (OSError, SyntaxError, ValueError, EOFError, RuntimeError, TypeError, struct.error)


class UnreadablePictureError(InputError):
    """What was given is not a whole picture."""


def decode(picture: Picture) -> Pixels:
    """Return `picture` upright and in sRGB, of shape [height, width, 3].

    A file's format is known by its content. A turned photo comes as a view, which need not be
    contiguous, and an array comes back as it is.
    """
    try:
        return _pixels(picture)
    except RefusalError as error:
        cause = str(error)
    except Image.DecompressionBombError:  # Pillow's WebP reader can't be kept from this check.
        cause = "is past the limit that PIL.Image.MAX_IMAGE_PIXELS sets. Scale it down"
    except MemoryError:
        cause = "is too large for the memory that is free. Scale it down"
    except _MALFORMED as error:
        cause = f"is cut short or corrupt ({str(error).strip()}). Copy or take the photo again"
        if isinstance(error, OSError) and error.filename:
            cause = f"can't be read: {error.strerror}"
    raise UnreadablePictureError(f"{path_of(picture) or 'The picture'} {cause}.")


def path_of(picture: Picture) -> str | None:
    """Return the path of the file that `picture` came from, if it is known."""
    if isinstance(picture, str | os.PathLike):
        return os.fspath(picture)
    path = getattr(picture, "filename" if isinstance(picture, Image.Image) else "name", None)
    return os.fspath(path) if path and isinstance(path, str | Path) else None


def _pixels(picture: Picture) -> Pixels:
    if isinstance(picture, np.ndarray):
        return _from_array(picture)
    if isinstance(picture, Image.Image):
        return _from_image(picture)
    if isinstance(picture, str | os.PathLike):
        with Path(picture).open("rb") as file:
            return _from_file(file)
    if isinstance(picture, bytes | bytearray | memoryview):
        return _from_file(io.BytesIO(picture))
    if isinstance(picture, io.TextIOBase) or not hasattr(picture, "read"):
        raise RefusalError(
            f"is of type {type(picture).__name__}. "
            "Give a path, bytes, a binary file, a PIL image or an RGB array"
        )
    return _from_file(picture if picture.seekable() else io.BytesIO(picture.read()))


def _from_array(array: Pixels) -> Pixels:
    if array.dtype != np.uint8 or array.shape[2:] != (3,):
        raise RefusalError(
            f"is a {array.dtype} array of shape {list(array.shape)}. "
            "Give uint8 RGB values from 0 to 255, of shape [height, width, 3]"
        )
    check_size(array.shape[1], array.shape[0])
    return array


def _from_image(image: Image.Image) -> Pixels:
    check_size(*image.size)
    if getattr(image, "tile", None) and getattr(image, "fp", None) is None:
        raise RefusalError("was closed before its pixels were read. Give its path, or keep it open")
    image.load()
    return _upright(np.asarray(to_srgb(image)), _orientation(image))


def _from_file(file: IO[bytes]) -> Pixels:
    image = open_image(file)
    pixels = _whole_jpeg(file, image.mode) if image.format == "JPEG" else None
    if pixels is None or not is_srgb(image):
        return _from_image(image)
    return _upright(pixels, _orientation(image))


def _whole_jpeg(file: IO[bytes], mode: str) -> Pixels | None:
    """Decode with libjpeg's warnings as errors, for Pillow ignores them all.

    Return None for a file that is merely unusual, as some phones' are. Only the first warning
    is reported, so a harmless one hides any that follow.
    """
    file.seek(0)
    content = file.read()
    try:
        simplejpeg.decode_jpeg_header(content)
    except ValueError:  # Stray bytes before the first scan do no harm, however many.
        return None
    try:
        pixels: Pixels = simplejpeg.decode_jpeg(content, "CMYK" if mode == "CMYK" else "RGB")
    except ValueError as warning:
        if _JPEG_DAMAGE.search(str(warning)):
            raise
        return None
    return pixels


def _orientation(image: Image.Image) -> object:
    """Return the EXIF orientation that is still to be applied. TIFF and HEIC load upright."""
    exif = Image.Exif()
    try:
        exif.load(image.info.get("exif") or b"")
        return exif.get(ExifTags.Base.Orientation)
    except _MALFORMED:
        return None


def _upright(pixels: Pixels, orientation: object) -> Pixels:
    if orientation in (5, 6, 7, 8):
        pixels = pixels.swapaxes(0, 1)
    if orientation in (2, 3, 6, 7):
        pixels = pixels[:, ::-1]
    if orientation in (3, 4, 7, 8):
        pixels = pixels[::-1]
    return pixels

"""Decoding a photo upright and in sRGB."""

import io
import os
from pathlib import Path
from typing import IO, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile

from toolkit.errors import InputError
from toolkit.pictures.colour import to_srgb
from toolkit.pictures.formats import open_image
from toolkit.pictures.jpeg import decode_jpeg
from toolkit.pictures.orientation import upright
from toolkit.pictures.refusal import MALFORMED, RefusalError, check_size

Pixels: TypeAlias = NDArray[np.uint8]
"""A picture of shape [height, width, channels]."""

Picture: TypeAlias = str | os.PathLike[str] | bytes | IO[bytes] | Image.Image | Pixels
"""A file's path, its bytes, the open file, a PIL image, or an RGB array [height, width, 3]."""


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
    except MALFORMED as error:
        cause = f"is cut short or corrupt ({str(error).strip()}). Copy or take the photo again"
        if isinstance(error, OSError) and error.filename:
            cause = f"can't be read: {error.strerror}. Check the path and its permissions"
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
            return _from_image(open_image(file))
    if isinstance(picture, bytes | bytearray | memoryview):
        return _from_image(open_image(io.BytesIO(picture)))
    if isinstance(picture, io.TextIOBase) or not hasattr(picture, "read"):
        raise RefusalError(
            f"is of type {type(picture).__name__}. "
            "Give a path, bytes, a binary file, a PIL image or an RGB array"
        )
    return _from_image(open_image(picture if picture.seekable() else io.BytesIO(picture.read())))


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
    # Not a JPEG that is loaded already, set to load smaller, or at a later frame.
    if (
        isinstance(image, JpegImageFile)
        and image.fp
        and image.tile
        and not (image.decoderconfig or image.tell())
    ):
        image.fp.seek(0)
        return upright(decode_jpeg(image.fp.read(), image), image)
    image.load()
    return upright(np.asarray(to_srgb(image)), image)

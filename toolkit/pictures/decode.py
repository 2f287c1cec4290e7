"""Decoding a photo upright and in sRGB."""

import re
import struct
import warnings
from contextlib import nullcontext
from pathlib import Path
from typing import BinaryIO, TypeAlias

import numpy as np
import pillow_heif
import simplejpeg
from numpy.typing import NDArray
from PIL import ExifTags, Image, TiffImagePlugin, UnidentifiedImageError

from toolkit.errors import InputError
from toolkit.pictures.colour import ColourError, is_srgb, to_srgb

Pixels: TypeAlias = NDArray[np.uint8]
"""A picture of shape [height, width, channels]."""

MOST_PIXELS = 16_384 * 12_288
"""The largest frame of a 200-megapixel camera."""

_FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "HEIF")
# The warnings with which libjpeg goes on after losing part of the picture. Some encoders leave a
# few bytes after a scan, but a hundred are data that no block took.
_JPEG_DAMAGE = re.compile(
    r"premature end|bad \w+ code|instead of RST|progression|\d{3} extraneous bytes",
    re.IGNORECASE,
)
# What Pillow's readers raise for a malformed file.
_MALFORMED = (OSError, SyntaxError, ValueError, EOFError, RuntimeError, TypeError, struct.error)

pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
Image.MAX_IMAGE_PIXELS = MOST_PIXELS
warnings.simplefilter("error", Image.DecompressionBombWarning)


class UnreadablePictureError(InputError):
    """A file is not a whole picture."""


def decode(source: Path | BinaryIO) -> Pixels:
    """Return the picture in `source` as upright sRGB, of shape [height, width, 3].

    The format is known by content. A turned photo comes as a view, which need not be contiguous.
    """
    name = source if isinstance(source, Path) else getattr(source, "name", "The file")
    try:
        with source.open("rb") if isinstance(source, Path) else nullcontext(source) as file:
            if file.read(1):
                return _read(file)
        cause = "is empty. Copy or take the photo again"
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        cause = f"is past the limit of {MOST_PIXELS:,} pixels. Scale it down"
    except UnidentifiedImageError:
        cause = "is not a whole JPEG, PNG, WebP, TIFF, BMP or HEIC picture. Save it as one of those"
    except ColourError as error:
        cause = f"{error}. Export it as an sRGB JPEG or PNG"
    except MemoryError:
        cause = "is too large for the memory that is free. Scale it down"
    except _MALFORMED as error:
        cause = f"is cut short or corrupt ({str(error).strip()}). Copy or take the photo again"
        if isinstance(error, OSError) and error.filename:
            cause = f"can't be read: {error.strerror}"
    raise UnreadablePictureError(f"{name} {cause}.")


def _read(file: BinaryIO) -> Pixels:
    with Image.open(file, formats=_FORMATS) as image:
        if image.width * image.height > MOST_PIXELS:
            raise Image.DecompressionBombError
        if isinstance(image, TiffImagePlugin.TiffImageFile) and _is_raw(image):
            raise ColourError("is a camera's raw file")
        pixels = _whole_jpeg(file, image.mode) if image.format in ("JPEG", "MPO") else None
        if pixels is None or image.mode != "RGB":
            image.load()
            pixels = np.asarray(to_srgb(image))
        elif not is_srgb(image):
            decoded = Image.fromarray(pixels)
            decoded.info = image.info
            pixels = np.asarray(to_srgb(decoded))
        return _upright(pixels, _orientation(image))


def _is_raw(tiff: TiffImagePlugin.TiffImageFile) -> bool:
    """Whether the picture in a TIFF is only the preview of sensor data."""
    tags = tiff.tag_v2
    return bool(tags.get(ExifTags.Base.NewSubfileType, 0) & 1) or ExifTags.Base.DNGVersion in tags


def _whole_jpeg(file: BinaryIO, mode: str) -> Pixels | None:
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

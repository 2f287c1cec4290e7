"""Decoding a JPEG, and refusing one that has lost or gained data.

Decoders accept such a file, and the rest of the picture comes out shifted, discoloured or grey,
which can turn a melanoma into a naevus. But a decoder does say when its input is incomplete, so
we ask it twice: is the data enough without the end marker, and is it too little without its last
hundred bytes? The Android SDK asks its decoder the same.
"""

import re
from collections.abc import Callable

import numpy as np
import simplejpeg
from numpy.typing import NDArray
from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile

from toolkit.pictures.colour import is_srgb, to_srgb
from toolkit.pictures.truncation import StrictBytesIO

_END_OF_IMAGE = b"\xff\xd9"
# The markers of a scan and of its tables.
_BEFORE_A_SCAN = (b"\xff\xda", b"\xff\xc4", b"\xff\xdb", b"\xff\xdd")
# Restart markers count from 0 to 7, over and over.
_RESTART = re.compile(rb"\xff[\xd0-\xd7]")
# Any marker but a restart, which belongs to the scan.
_MARKER = re.compile(rb"\xff[^\0\xd0-\xd7]")
# libjpeg reads eight bytes ahead. These are all one bits, which stand for no code.
_READ_AHEAD = b"\xff\0" * 8
# Some encoders leave a few bytes after a scan. More than this is data that no block took.
_MAX_SPARE_BYTES = 100
_SAMSUNG_TRAILER_END = b"SEFT"
_TRUNCATED = "image file is truncated"
_DOES_NOT_FIT = "its data does not fit its width and height"


def decode_jpeg(content: bytes, header: Image.Image) -> NDArray[np.uint8]:
    """Return the sRGB pixels as stored. `header` is the same file, opened and not yet loaded."""
    image: Image.Image
    try:
        # This is the quickest way to an array, and it fails on anything unusual.
        pixels: NDArray[np.uint8] = simplejpeg.decode_jpeg(content)
    except ValueError:
        image = JpegImageFile(StrictBytesIO(_checked(content)))
    else:
        if is_srgb(header):
            return pixels
        is_rgb = header.mode == "RGB"
        image = Image.fromarray(pixels) if is_rgb else JpegImageFile(StrictBytesIO(content))
    image.info = header.info
    return np.asarray(to_srgb(image))


def _checked(content: bytes) -> bytes:
    """Return the file without padding. Raise OSError if its data does not fit its picture."""
    file = StrictBytesIO(content)
    JpegImageFile(file)  # This reads up to the first scan's data.
    start = file.tell()
    marker = _MARKER.search(content, start)
    end = marker.start() if marker else len(content)
    if content.startswith(_BEFORE_A_SCAN, end):
        return _checked_progressive(content, content.find(_END_OF_IMAGE, end))
    if content.endswith(_SAMSUNG_TRAILER_END) and not content.startswith(_END_OF_IMAGE, end):
        return content[:end] + _READ_AHEAD
    if not marker:
        raise OSError(_TRUNCATED)
    for last in {end, min(end, _padding_start(content, end) + len(_READ_AHEAD))}:
        if _fits(content[:start], content[start:last]):
            return content[:last] + _END_OF_IMAGE
    raise OSError(_DOES_NOT_FIT)


def _fits(header: bytes, data: bytes) -> bool:
    """Whether the data of a file's one scan holds its blocks, no fewer and no more."""
    whole = _thumbnail(header + data + _READ_AHEAD)
    if whole is None or _thumbnail(header + data[:-_MAX_SPARE_BYTES]) is not None:
        return False
    # A decoder recovers at each restart marker. So none may be missing, and bytes that are put in
    # before them must go unread.
    restarts = _RESTART.findall(data)
    if any(restart[1] % 8 != count % 8 for count, restart in enumerate(restarts)):
        return False
    spaced = _RESTART.sub(lambda restart: _READ_AHEAD + restart[0], data)
    return not restarts or _thumbnail(header + spaced + _READ_AHEAD) == whole


def _thumbnail(content: bytes) -> bytes | None:
    """Return the pixels at an eighth of the size, or None if the decoder wants more data."""
    image = JpegImageFile(StrictBytesIO(content))
    image.draft(None, (1, 1))
    try:
        return image.tobytes()
    except OSError:
        return None


def _checked_progressive(content: bytes, end: int) -> bytes:
    """No decoder calls such a file complete without its end marker, so any warning refuses it."""
    if end < 0:
        raise OSError(_TRUNCATED)
    if not _passes(simplejpeg.decode_jpeg_header, content):
        return content  # An odd header does no harm, but its warning hides any other.
    padding = _padding_start(content, end)
    for last in range(padding, min(end, padding + len(_READ_AHEAD))):
        if _passes(simplejpeg.decode_jpeg, unpadded := content[:last] + _END_OF_IMAGE):
            return unpadded
    raise OSError(_DOES_NOT_FIT)


def _padding_start(content: bytes, end: int) -> int:
    """Padding repeats one byte. The last of the data may be that byte too."""
    return len(content[:end].rstrip(content[end - 1 : end]))


def _passes(read: Callable[[bytes], object], content: bytes) -> bool:
    try:
        read(content)
    except ValueError:
        return False
    return True

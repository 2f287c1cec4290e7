"""Opening a picture file by its content, whatever the host program has told Pillow.

`Image.open` would apply the host's pixel limit, and would need HEIC's plug-in to be registered for
the whole process. So each format's reader is called directly.
"""

import io
import re
from collections.abc import Callable
from typing import IO

import pillow_heif
from PIL import ExifTags, Image, ImageFile
from PIL.BmpImagePlugin import BmpImageFile
from PIL.JpegImagePlugin import JpegImageFile
from PIL.PngImagePlugin import PngImageFile
from PIL.TiffImagePlugin import TiffImageFile
from PIL.WebPImagePlugin import WebPImageFile

from toolkit.pictures.refusal import RefusalError, check_size

_SIGNATURE_BYTES = 12


def open_image(file: IO[bytes]) -> Image.Image:
    """Return the picture in a seekable `file`, which must stay open until the picture is loaded."""
    file.seek(0)
    if not (start := file.read(_SIGNATURE_BYTES)):
        raise RefusalError("is empty. Copy or take the photo again")
    for signature, reader in _READERS.items():
        if re.match(signature, start, re.DOTALL):
            file.seek(0)
            image = reader(_FailsAtEnd(file.read()) if ImageFile.LOAD_TRUNCATED_IMAGES else file)
            check_size(*image.size)
            return image
    raise RefusalError(
        "is not a whole JPEG, PNG, WebP, TIFF, BMP or HEIC picture. Save it as one of those"
    )


class _FailsAtEnd(io.BytesIO):
    """Keeps Pillow from filling in a truncated picture when the host has asked it to."""

    def read(self, size: int | None = -1, /) -> bytes:
        content = super().read(size)
        if size and not content:
            raise OSError("image file is truncated")
        return content


def _open_tiff(file: IO[bytes]) -> Image.Image:
    image = TiffImageFile(file)
    tags = image.tag_v2
    if tags.get(ExifTags.Base.NewSubfileType, 0) & 1 or ExifTags.Base.DNGVersion in tags:
        raise RefusalError("is a camera's raw file. Export it as an sRGB JPEG or PNG")
    stored_size = tags[ExifTags.Base.ImageWidth], tags[ExifTags.Base.ImageLength]
    check_size(*stored_size)
    # Pillow applies the host's limit if it has to allocate a TIFF's memory itself.
    image.im = Image.new(image.mode, stored_size, None).im
    return image


def _open_heic(file: IO[bytes]) -> Image.Image:
    heic = pillow_heif.open_heif(file)
    check_size(*heic.size)
    image: Image.Image = heic.to_pillow()
    image.format = "HEIF"
    return image


_READERS: dict[bytes, Callable[[IO[bytes]], Image.Image]] = {
    rb"\xff\xd8\xff": JpegImageFile,
    rb"\x89PNG": PngImageFile,
    rb"RIFF....WEBP": WebPImageFile,
    rb"II[*+]\0|MM\0[*+]": _open_tiff,
    rb"BM": BmpImageFile,
    rb"....ftyp(hei[cmsx]|hev[cmsx]|mif1|msf1)": _open_heic,
}

"""Opening a picture file by its content, whatever the host program has told Pillow.

`Image.open` would apply the host's pixel limit, and would need HEIC's plug-in to be registered for
the whole process. So each format's reader is called directly.
"""

import re
from collections.abc import Callable
from typing import IO

import pillow_heif
from PIL import ExifTags, Image, ImageFile
from PIL.AvifImagePlugin import AvifImageFile
from PIL.BmpImagePlugin import BmpImageFile
from PIL.JpegImagePlugin import JpegImageFile
from PIL.PngImagePlugin import PngImageFile
from PIL.TiffImagePlugin import TiffImageFile
from PIL.WebPImagePlugin import WebPImageFile

from toolkit.pictures.colour import ColourError
from toolkit.pictures.dicom import is_dicom, open_dicom
from toolkit.pictures.refusal import RefusalError, check_size
from toolkit.pictures.truncation import StrictBytesIO

_SIGNATURE_BYTES = 32
_AVIF_HEADER_BYTES = 1 << 16


def open_image(file: IO[bytes]) -> Image.Image:
    """Return the picture in a seekable `file`, which must stay open until the picture is loaded."""
    image = open_dicom(file) if is_dicom(file) else _open_by_signature(file)
    check_size(*image.size)
    return image


def _open_by_signature(file: IO[bytes]) -> Image.Image:
    file.seek(0)
    if not (start := file.read(_SIGNATURE_BYTES)):
        raise RefusalError("is empty. Copy or take the photo again")
    for signature, reader in _READERS.items():
        if re.match(signature, start, re.DOTALL):
            file.seek(0)
            return reader(StrictBytesIO(file.read()) if ImageFile.LOAD_TRUNCATED_IMAGES else file)
    raise RefusalError(
        "is not a whole JPEG, PNG, WebP, TIFF, BMP, HEIC, AVIF or DICOM picture. "
        "Save it as one of those"
    )


def _open_tiff(file: IO[bytes]) -> Image.Image:
    image = TiffImageFile(file)
    tags = image.tag_v2
    if tags.get(ExifTags.Base.NewSubfileType, 0) & 1 or ExifTags.Base.DNGVersion in tags:
        raise ColourError("is a camera's raw file")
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


def _open_avif(file: IO[bytes]) -> Image.Image:
    image = AvifImageFile(file)
    file.seek(0)
    # Pillow leaves out the code for the primaries, which a file may give in place of a profile.
    if primaries := re.search(rb"colrnclx(..)", file.read(_AVIF_HEADER_BYTES), re.DOTALL):
        image.info["nclx_profile"] = {"color_primaries": int.from_bytes(primaries[1])}
    return image


_READERS: dict[bytes, Callable[[IO[bytes]], Image.Image]] = {
    rb"\xff\xd8\xff": JpegImageFile,
    rb"\x89PNG": PngImageFile,
    rb"RIFF....WEBP": WebPImageFile,
    rb"II[*+]\0|MM\0[*+]": _open_tiff,
    rb"BM": BmpImageFile,
    rb"....ftyp(....)*avi[fs]": _open_avif,
    rb"....ftyp(hei[cmsx]|hev[cmsx]|mif1|msf1)": _open_heic,
}

"""A photo is turned upright once, as its metadata asks."""

import io

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageOps, PngImagePlugin

from tests.toolkit.pictures.samples import (
    PICTURE,
    QUARTERS,
    centres,
    encode,
    read,
)
from toolkit.pictures.decode import decode


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "HEIF", "AVIF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation_is_applied_once(kind, orientation):
    stored = Image.fromarray(QUARTERS)
    stored.getexif()[ExifTags.Base.Orientation] = orientation
    expected = np.asarray(ImageOps.exif_transpose(stored))
    decoded = read(encode(QUARTERS, kind, exif=stored.getexif().tobytes()))
    assert decoded.shape == expected.shape
    assert np.abs(centres(decoded) - centres(expected)).max() <= 8


def xmp(orientation):
    return f'<rdf:Description tiff:Orientation="{orientation}"/>'


def raw_profile(orientation):
    """EXIF as ImageMagick puts it in a text chunk."""
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    return f"\nexif\n{len(exif.tobytes()):8}\n{exif.tobytes().hex()}\n"


@pytest.mark.parametrize(
    ("key", "text"),
    [
        ("XML:com.adobe.xmp", xmp(6)),
        ("XML:com.adobe.xmp", "<tiff:Orientation>6</tiff:Orientation>"),
        ("Raw profile type exif", raw_profile(6)),
    ],
    ids=["attribute", "element", "raw profile"],
)
@pytest.mark.parametrize("add", ["add_text", "add_itxt"])
@pytest.mark.parametrize("compressed", [False, True])
def test_a_png_is_turned_as_its_text_asks(key, text, add, compressed):
    chunks = PngImagePlugin.PngInfo()
    getattr(chunks, add)(key, text, zip=compressed)
    content = encode(PICTURE, "PNG", pnginfo=chunks)
    assert np.array_equal(read(content), np.rot90(PICTURE, -1))
    assert np.array_equal(decode(Image.open(io.BytesIO(content))), np.rot90(PICTURE, -1))


def test_a_pngs_exif_overrules_its_xmp():
    chunks, exif = PngImagePlugin.PngInfo(), Image.Exif()
    chunks.add_itxt("XML:com.adobe.xmp", xmp(6))
    exif[ExifTags.Base.Orientation] = 1
    assert np.array_equal(read(encode(PICTURE, "PNG", pnginfo=chunks, exif=exif)), PICTURE)


def test_a_jpegs_xmp_turns_nothing():
    assert read(encode(PICTURE, "JPEG", xmp=xmp(6).encode())).shape == PICTURE.shape


def test_damaged_exif_leaves_the_picture_as_stored():
    assert np.array_equal(read(encode(PICTURE, "PNG", exif=b"Exif\0\0nonsense")), PICTURE)

"""Which files decode, and which are refused."""

import io

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageFile

from tests.toolkit.pictures.samples import (
    FORMATS,
    PICTURE,
    QUARTERS,
    centres,
    encode,
    png,
    read,
)
from toolkit.pictures.decode import UnreadablePictureError, decode


@pytest.mark.parametrize("kind", FORMATS)
def test_a_format_is_known_by_content(kind, tmp_path):
    path = tmp_path / "родинка 痣.gif"
    path.write_bytes(
        encode(QUARTERS, kind, quality=95) if kind != "TIFF" else encode(QUARTERS, kind)
    )
    assert np.abs(centres(decode(path)) - centres(QUARTERS)).max() <= 3


@pytest.mark.parametrize("mode", ["RGB", "L", "CMYK"])
@pytest.mark.parametrize(
    "options", [{}, {"subsampling": 0}, {"subsampling": 1}, {"progressive": 1}]
)
def test_a_jpeg_has_the_pixels_that_pillow_gives(mode, options):
    content = encode(Image.fromarray(PICTURE[:45, :61]).convert(mode), "JPEG", **options)
    assert np.array_equal(read(content), Image.open(io.BytesIO(content)).convert("RGB"))


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize("kept", [0, 0.01, 0.5, 0.9])
@pytest.mark.filterwarnings("ignore:Truncated File Read", "ignore:image file is truncated")
@pytest.mark.parametrize("lenient_host", [False, True])
def test_a_truncated_file_is_an_error_that_names_it(
    kind, kept, lenient_host, tmp_path, monkeypatch
):
    monkeypatch.setattr(ImageFile, "LOAD_TRUNCATED_IMAGES", lenient_host)
    content = encode(PICTURE, kind)
    assert read(content).shape == PICTURE.shape
    (tmp_path / "photo").write_bytes(content[: int(kept * len(content))])
    with pytest.raises(UnreadablePictureError, match=r"photo is (empty|cut short|not a whole)"):
        decode(tmp_path / "photo")


def test_a_jpeg_with_a_second_picture_gives_the_first():
    content = encode(PICTURE, "MPO", save_all=True, append_images=[Image.fromarray(QUARTERS)])
    assert np.array_equal(read(content), read(encode(PICTURE, "JPEG")))


@pytest.mark.parametrize("hosts_limit", [None, 1000])
@pytest.mark.parametrize("side", [15_000, 60_000])
def test_too_many_pixels_are_refused_from_the_header(side, hosts_limit, monkeypatch):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", hosts_limit)
    with pytest.raises(UnreadablePictureError, match="past the limit of 201,326,592 pixels"):
        read(png(side, side, 8, []))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (encode(PICTURE, "GIF"), "not a whole JPEG"),
        (encode(np.ones((4, 4), np.float32), "TIFF"), "32-bit"),
        (encode(PICTURE, "TIFF", tiffinfo={ExifTags.Base.NewSubfileType: 1}), "raw file"),
    ],
    ids=["gif", "float", "raw"],
)
def test_other_pictures_are_refused_with_the_cause(content, cause):
    with pytest.raises(UnreadablePictureError, match=cause):
        read(content)


@pytest.mark.realdata
def test_real_jpegs_have_the_pixels_that_pillow_gives(real_data):
    paths = sorted((real_data / "ham10000").rglob("*.jpg"))[::200]
    assert paths
    for path in paths:
        assert np.array_equal(decode(path), Image.open(path))

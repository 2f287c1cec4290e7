"""The forms in which a program may give a picture, and what that program is spared."""

import io
import subprocess
import sys

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageOps

from tests.toolkit.pictures.samples import (
    FORMATS,
    P3,
    PICTURE,
    encode,
    profile,
    read,
)
from toolkit.pictures.decode import UnreadablePictureError, decode


def test_a_missing_file_is_an_error_for_that_file(tmp_path):
    with pytest.raises(UnreadablePictureError, match=r"gone\.jpg can't be read: No such file"):
        decode(tmp_path / "gone.jpg")


def test_every_form_of_a_picture_gives_the_same_pixels(tmp_path):
    path = tmp_path / "photo.png"
    path.write_bytes(encode(PICTURE, "PNG"))
    with path.open("rb") as file, Image.open(path) as image:
        for picture in (path, str(path), path.read_bytes(), file, image, PICTURE):
            assert np.array_equal(decode(picture), PICTURE)


def test_a_pipe_is_read():
    class Pipe(io.BytesIO):
        seek = None

        def seekable(self):
            return False

    assert np.array_equal(decode(Pipe(encode(PICTURE, "PNG"))), PICTURE)


@pytest.mark.parametrize(
    ("kind", "mode"), [("JPEG", "RGB"), ("PNG", "RGBA"), ("WEBP", "RGBA"), ("TIFF", "RGBA")]
)
def test_a_pil_image_gives_its_files_pixels_and_stays_as_it_was(kind, mode):
    stored = Image.fromarray(np.dstack([PICTURE, PICTURE[::-1, :, 0]])).convert(mode)
    stored.getexif()[ExifTags.Base.Orientation] = 6
    content = encode(stored, kind, exif=stored.getexif().tobytes(), icc_profile=profile(P3))
    image, untouched = Image.open(io.BytesIO(content)), Image.open(io.BytesIO(content))
    assert np.array_equal(decode(image), read(content))
    assert np.array_equal(decode(ImageOps.exif_transpose(image)), read(content))
    untouched.load()
    assert image == untouched


def test_a_pil_image_that_was_closed_unread_is_refused():
    with Image.open(io.BytesIO(encode(PICTURE, "PNG"))) as image:
        pass
    with pytest.raises(UnreadablePictureError, match="closed before"):
        decode(image)


@pytest.mark.parametrize(
    ("picture", "cause"),
    [
        (PICTURE / 255, r"float64 array of shape \[48, 64, 3\]"),
        (PICTURE.transpose(2, 0, 1), r"shape \[3, 48, 64\]"),
        (PICTURE[..., 0], r"shape \[48, 64\]"),
        (PICTURE[None], r"shape \[1, 48, 64, 3\]"),
        (PICTURE[:0], "no pixels"),
        (Image.new("RGB", (0, 4)), "no pixels"),
        (np.broadcast_to(np.uint8(0), (15_000, 15_000, 3)), "past the limit"),
        (b"", "is empty"),
        (None, "of type NoneType"),
        (io.StringIO("text"), "a binary file"),
    ],
)
def test_what_is_not_a_picture_is_refused_with_the_cause(picture, cause):
    with pytest.raises(UnreadablePictureError, match=f"^The picture .*{cause}"):
        decode(picture)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", [kind for kind in FORMATS if kind != "WEBP"])
def test_the_hosts_pixel_limit_does_not_apply(kind, monkeypatch):
    content = encode(PICTURE, kind)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    assert read(content).shape == PICTURE.shape


def test_importing_and_decoding_change_nothing_in_the_host(tmp_path):
    for kind in FORMATS:
        (tmp_path / kind).write_bytes(encode(PICTURE, kind))
    program = """
import pathlib, sys, warnings, numpy, pillow_heif
from PIL import Image, ImageFile
Image.init()
def state():
    options = {name: value for name, value in vars(pillow_heif.options).items() if name.isupper()}
    pillow = Image.MAX_IMAGE_PIXELS, ImageFile.LOAD_TRUNCATED_IMAGES, Image.OPEN, Image.SAVE
    return repr((pillow, options, warnings.filters))
before = state()
from toolkit.pictures.decode import decode
for path in pathlib.Path(sys.argv[1]).iterdir():
    decode(path)
assert state() == before
"""
    subprocess.run([sys.executable, "-c", program, tmp_path], check=True)

"""Profiles, transparency and bit depths all end as 8-bit sRGB."""

import numpy as np
import pytest
from PIL import Image

from tests.toolkit.pictures.samples import P3, PICTURE, SRGB, encode, png, profile, read
from toolkit.pictures.decode import UnreadablePictureError


def p3_to_srgb(pixels):
    value = pixels / 255
    light = np.where(value <= 0.04045, value / 12.92, ((value + 0.055) / 1.055) ** 2.4)
    light = (light @ np.linalg.solve(SRGB, P3).T).clip(0, 1)
    return 255 * np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)


def test_a_wide_gamut_avif_without_a_profile_is_refused():
    content = encode(PICTURE, "AVIF").replace(b"colrnclx\0\x01", b"colrnclx\0\x09")
    with pytest.raises(UnreadablePictureError, match="wide-gamut"):
        read(content)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "HEIF", "AVIF"])
def test_display_p3_is_converted_to_srgb(kind):
    skin = PICTURE // 3 + np.array([150, 100, 80], np.uint8)
    stored = read(encode(skin, kind))
    converted = read(encode(skin, kind, icc_profile=profile(P3)))
    assert np.abs(converted - stored).max() > 5
    assert np.abs(converted - p3_to_srgb(stored)).max() <= 1


@pytest.mark.parametrize("mode", ["RGBA", "P", "L", "LA"])
def test_a_profile_applies_in_any_mode(mode):
    image = Image.fromarray(PICTURE // 3 + np.array([150, 100, 80], np.uint8)).convert(mode)
    converted = read(encode(image, "PNG", icc_profile=profile(P3)))
    assert np.abs(converted - p3_to_srgb(np.asarray(image.convert("RGB")))).max() <= 1


def test_an_srgb_profile_changes_nothing():
    content = encode(PICTURE, "PNG", icc_profile=profile(SRGB))
    assert np.array_equal(read(content), PICTURE)


def test_a_damaged_profile_is_refused():
    with pytest.raises(UnreadablePictureError, match="damaged colour profile"):
        read(encode(PICTURE, "JPEG", icc_profile=b"nonsense" * 30))


@pytest.mark.parametrize(
    ("kind", "options"), [("PNG", {}), ("TIFF", {}), ("WEBP", {"lossless": 1})]
)
def test_every_alpha_is_laid_over_black(kind, options):
    value, alpha = np.meshgrid(np.arange(256), np.arange(256))
    stored = np.dstack([value, value, value, alpha]).astype(np.uint8)
    assert np.array_equal(
        read(encode(stored, kind, **options))[..., 1], (value * alpha + 127) // 255
    )


def test_a_palette_gives_its_colours_and_its_transparency():
    image = Image.fromarray(np.array([[0, 1, 2]], np.uint8))
    image.putpalette([10, 20, 30, 255, 255, 255, 90, 90, 90])
    assert read(encode(image, "PNG", transparency=2)).tolist() == [
        [[10, 20, 30], [255, 255, 255], [0, 0, 0]]
    ]


@pytest.mark.parametrize("kind", ["PNG", "BMP", "TIFF"])
def test_a_one_bit_mask_is_black_and_white(kind):
    assert read(encode(np.array([[True, False]]), kind)).tolist() == [[[255] * 3, [0] * 3]]


@pytest.mark.parametrize("kind", ["PNG", "TIFF"])
def test_sixteen_bit_grey_is_scaled_not_clipped(kind):
    grey = PICTURE[..., 0]
    assert np.array_equal(read(encode(grey * np.uint16(257), kind)), np.dstack([grey] * 3))


def test_sixteen_bit_colour_is_scaled():
    assert np.array_equal(read(png(64, 48, 16, (PICTURE * np.uint16(257)).astype(">u2"))), PICTURE)

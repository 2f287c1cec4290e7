"""From whatever colours a file holds to 8-bit sRGB over black."""

import io
from functools import lru_cache

import numpy as np
from PIL import Image, ImageCms

from toolkit.pictures.refusal import RefusalError

_PROFILE_MODES = {"RGB ": "RGB", "GRAY": "L", "CMYK": "CMYK"}
_GREY_MODES = ("1", "L", "LA")
# The codes that HEIC and AVIF may give in place of a profile, for primaries as good as sRGB's.
_SRGB_PRIMARIES = (1, 2, 5, 6)


class ColourError(RefusalError):
    """The colours can't be converted."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"{cause}. Export it as an sRGB JPEG or PNG")


def is_srgb(image: Image.Image) -> bool:
    """Whether the values in `image` are opaque sRGB as they stand."""
    return image.mode == "RGB" and not image.has_transparency_data and _transform(image) is None


def to_srgb(image: Image.Image) -> Image.Image:
    """Return `image` in sRGB, with any transparency laid over black."""
    if is_srgb(image):
        return image
    if image.mode in ("I", "F", "LAB"):
        raise ColourError("holds signed, 32-bit or Lab values, which have no standard appearance")
    transform = _transform(image)
    if image.mode.startswith("I;16"):
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    alpha = None
    if image.has_transparency_data:
        image = image.convert("RGBA")
        alpha = image.getchannel("A")
    colours = (
        transform.apply(image.convert(transform.input_mode)) if transform else image.convert("RGB")
    )
    if alpha is None:
        return colours
    return Image.composite(colours, Image.new("RGB", image.size), alpha)


def _transform(image: Image.Image) -> ImageCms.ImageCmsTransform | None:
    """Return the conversion that the image's profile asks for, if it asks for any."""
    if not (profile := image.info.get("icc_profile")):
        if image.info.get("nclx_profile", {}).get("color_primaries", 1) not in _SRGB_PRIMARIES:
            raise ColourError("has wide-gamut colours but no colour profile")
        return None
    is_grey = image.mode in _GREY_MODES or image.mode.startswith("I;16")
    modes = ("L", "RGB") if is_grey else ("CMYK",) if image.mode == "CMYK" else ("RGB",)
    try:
        return _transform_from(profile, modes)
    except (OSError, ImageCms.PyCMSError) as error:
        raise ColourError("has a damaged colour profile") from error


@lru_cache(maxsize=16)
def _transform_from(profile: bytes, modes: tuple[str, ...]) -> ImageCms.ImageCmsTransform | None:
    opened = ImageCms.ImageCmsProfile(io.BytesIO(profile))
    mode = _PROFILE_MODES.get(opened.profile.xcolor_space)
    if mode is None or mode not in modes:  # Left over from before the file was converted.
        return None
    transform = ImageCms.buildTransform(opened, ImageCms.createProfile("sRGB"), mode, "RGB")
    return None if mode == "RGB" and _changes_nothing(transform) else transform


def _changes_nothing(transform: ImageCms.ImageCmsTransform) -> bool:
    """Whether a profile is sRGB's but for rounding. Applying it would only add noise."""
    levels = np.arange(0, 256, 5, dtype=np.uint8)
    probe = np.stack(np.meshgrid(levels, levels, levels), axis=-1).reshape(len(levels), -1, 3)
    converted = np.asarray(transform.apply(Image.fromarray(probe)), np.int16)
    return bool(np.abs(converted - probe).max() <= 1)

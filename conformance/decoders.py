"""Where two right decoders may give different pixels, and by how much."""

from pathlib import Path

import numpy as np
from PIL import Image

from conformance.stages import Agreement, Finding, Stage
from toolkit.pictures.decode import Pixels, decode
from toolkit.pictures.formats import open_image
from toolkit.pictures.resize import area_resize

# In grey levels, on the canvas.
_CONVERTED_LEVELS = 1
_PHONE_LEVELS = 4
_LOSSY_FORMATS = ("JPEG", "WEBP")


def desktop_canvas(image: str, side: int) -> Pixels:
    return area_resize(decode(image), side, side)


def compare_decoders(image: str, canvas: Pixels | None, *, phone: bool) -> Finding:
    """Judge a runtime whose decoded photo is not the desktop's, by the `canvas` it made of it."""
    if canvas is None:
        return Finding(Stage.DECODE, Agreement.DIFFERENT, "the decoded pixels differ")
    levels = np.abs(canvas.astype(int) - desktop_canvas(image, len(canvas)))
    detail = f"the canvas is up to {levels.max()} grey levels off, {levels.mean():.2f} on average"
    allowed = _allowed_levels(image, phone=phone)
    if allowed is None or levels.max() > allowed:
        limit = f"over {allowed}" if allowed else "from a file that must decode exactly"
        return Finding(Stage.DECODE, Agreement.DIFFERENT, f"{detail}, {limit}", int(levels.max()))
    detail += "; the graph was checked on the runtime's pixels"
    return Finding(Stage.DECODE, Agreement.EXCUSED, detail, int(levels.max()))


def _allowed_levels(image: str, *, phone: bool) -> int | None:
    with Path(image).open("rb") as file:
        picture = open_image(file)
        converted, lossy = _needs_converting(picture), picture.format in _LOSSY_FORMATS
    if phone and (converted or lossy):
        return _PHONE_LEVELS
    return _CONVERTED_LEVELS if converted else None


def _needs_converting(picture: Image.Image) -> bool:
    """Whether the way to 8-bit sRGB takes arithmetic that no standard fixes to the bit."""
    return (
        bool(picture.info.keys() & {"icc_profile", "gamma", "chromaticity"})
        or picture.has_transparency_data
        or any(";16" in str(tile.args) for tile in getattr(picture, "tile", ()))
        or picture.format == "HEIF"
    )

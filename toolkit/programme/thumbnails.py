"""The photos that the worklist shows: the part that was screened, with the lesion's outline."""

import base64
import io
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain

import cv2
from PIL import Image

from toolkit.data.records.app_export import exported_pictures
from toolkit.data.records.lesions import PhotoRecord
from toolkit.pictures.crop import Crop
from toolkit.pictures.decode import UnreadablePictureError, decode
from toolkit.progress import track
from toolkit.screening.overlay import outlines
from toolkit.screening.photos import Screened
from toolkit.screening.result import Decision

GRID = 200
"""An outline's coordinates run from 0 to this, across the crop and down it."""
_SIDE = 360


@dataclass(frozen=True)
class Found:
    """Where screening found the lit field of a photo, and the lesion in it."""

    crop: Crop
    outline: str
    """An SVG path. It is empty if the model gives no mask, or wants the photo retaken."""

    @classmethod
    def of(cls, screened: Screened) -> "Found":
        usable = screened.result.decision is not Decision.RETAKE
        lines = outlines(screened.lesion_mask, GRID, GRID) if usable else []
        points = (cv2.approxPolyDP(line, 0.9, closed=True).ravel() for line in lines)
        return cls(screened.result.crop, "".join(f"M{' '.join(map(str, x))}Z" for x in points))


@dataclass(frozen=True)
class Thumbnail:
    url: str
    """A data URL."""
    width: int
    height: int
    outline: str


def thumbnails(photos: Sequence[PhotoRecord], found: Mapping[str, Found]) -> dict[str, Thumbnail]:
    """Return, by id, each of `photos` that was kept and can be read."""
    each = {photo.id: photo for photo in photos}.values()
    files = ((x, x.file) for x in each if x.file and not x.member and not x.error)
    pictures: Iterable[tuple[PhotoRecord, str | bytes]] = chain(files, exported_pictures(each))
    made = {}
    for photo, picture in track(pictures, "Drawing", len(each)):
        with suppress(UnreadablePictureError):
            pixels = decode(picture)
            own = found.get(photo.id, Found(Crop.whole(pixels), ""))
            image, file = Image.fromarray(own.crop.cut(pixels)), io.BytesIO()
            image.thumbnail((_SIDE, _SIDE))
            image.save(file, "JPEG", quality=80, optimize=True)
            url = f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}"
            made[photo.id] = Thumbnail(url, *image.size, own.outline if photo.usable else "")
    return made

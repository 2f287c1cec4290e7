"""The photos that the worklist shows, each with an outline where the model found the lesion."""

import base64
import io
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain

import cv2
import numpy as np
from PIL import Image

from toolkit.data.records.app_export import exported_pictures
from toolkit.data.records.lesions import PhotoRecord
from toolkit.pictures.decode import UnreadablePictureError, decode
from toolkit.progress import track
from toolkit.screening.overlay import enlarged
from toolkit.screening.photos import Screened

GRID = 200
"""An outline's coordinates run from 0 to this, across the photo and down it."""
_LEVEL = 0.5
_SIDE = 360


@dataclass(frozen=True)
class Thumbnail:
    url: str
    """A data URL."""
    width: int
    height: int
    outline: str
    """An SVG path, which may be empty."""


def outline(screened: Screened) -> str:
    """Return the SVG path around the upper half of a heatmap."""
    inside = (enlarged(screened.heatmap, GRID, GRID) > _LEVEL).astype(np.uint8)
    contours, _ = cv2.findContours(inside, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return "".join(_path(cv2.approxPolyDP(x, 0.9, closed=True).ravel().tolist()) for x in contours)


def _path(coordinates: Iterable[float]) -> str:
    return f"M{' '.join(map(str, coordinates))}Z"


def thumbnails(photos: Sequence[PhotoRecord], outlines: Mapping[str, str]) -> dict[str, Thumbnail]:
    """Return, by id, each of `photos` that was kept and can be read."""
    each = {photo.id: photo for photo in photos}.values()
    files = ((x, x.file) for x in each if x.file and not x.member and not x.error)
    pictures: Iterable[tuple[PhotoRecord, str | bytes]] = chain(files, exported_pictures(each))
    found = {}
    for photo, picture in track(pictures, "Drawing", len(each)):
        with suppress(UnreadablePictureError):
            image, file = Image.fromarray(decode(picture)), io.BytesIO()
            image.thumbnail((_SIDE, _SIDE))
            image.save(file, "JPEG", quality=80, optimize=True)
            url = f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}"
            path = outlines.get(photo.id, "") if photo.usable else ""
            found[photo.id] = Thumbnail(url, *image.size, path)
    return found

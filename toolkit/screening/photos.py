"""From image files to results, through the screening graph on any runtime."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from toolkit.pictures.decode import Pixels, UnreadablePictureError, decode
from toolkit.pictures.files import expand
from toolkit.pictures.resize import area_resize
from toolkit.screening.result import Result, Unreadable
from toolkit.screening.signature import Floats, Outputs, Signature

BATCH_SIZE = 8
"""Larger batches outgrow a processor's cache, and are slower."""


@dataclass(frozen=True)
class Photo:
    """An image file, at the canvas's size."""

    image: str
    canvas: Pixels
    short_side: int


@dataclass(frozen=True)
class Screened:
    result: Result
    heatmap: Floats
    """[h, w] over the whole frame, from 0 to 1."""


def image_files(paths: Iterable[str | Path]) -> list[str]:
    """Return `paths` as they were given, with each folder replaced by its pictures."""
    return [str(f) for p in paths for f in (expand([Path(p)]) if Path(p).is_dir() else [p])]


def read_photo(image: str, canvas: int) -> Photo | Unreadable:
    try:
        pixels = decode(Path(image))
    except UnreadablePictureError as error:
        return Unreadable(image=image, error=str(error))
    return Photo(image, area_resize(pixels, canvas, canvas), min(pixels.shape[:2]))


def screen_files(
    images: Sequence[str],
    signature: Signature,
    graph: Callable[[Sequence[Pixels]], Outputs[Floats]],
) -> Iterator[Screened | Unreadable]:
    """Yield an answer for each of `images`, in order. An unreadable file stops no other."""
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        for start in range(0, len(images), BATCH_SIZE):
            batch = images[start : start + BATCH_SIZE]
            read = list(pool.map(partial(read_photo, canvas=signature.canvas), batch))
            screened = _screen([x for x in read if isinstance(x, Photo)], signature, graph)
            yield from (next(screened) if isinstance(x, Photo) else x for x in read)


def _screen(
    photos: Sequence[Photo],
    signature: Signature,
    graph: Callable[[Sequence[Pixels]], Outputs[Floats]],
) -> Iterator[Screened]:
    outputs = graph([photo.canvas for photo in photos])
    for row, photo in enumerate(photos):
        result = signature.result(outputs, row, photo.image, photo.short_side)
        yield Screened(result, outputs.heatmap[row])

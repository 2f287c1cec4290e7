"""From pictures to results, through the screening graph."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice, starmap
from pathlib import Path
from typing import TypeAlias, cast

import numpy as np

from toolkit.errors import InputError
from toolkit.pictures.crop import Crop
from toolkit.pictures.decode import Picture, Pixels, decode, path_of
from toolkit.pictures.files import expand
from toolkit.pictures.preprocessing import Preprocessing
from toolkit.screening.result import Result, Unreadable
from toolkit.screening.signature import Floats, Outputs, Signature
from toolkit.storage import PathLike

BATCH_SIZE = 8
"""Larger batches outgrow a processor's cache, and are slower."""

Pictures: TypeAlias = Picture | Iterable[Picture]
"""One picture or many. A folder stands for the pictures in it."""


@dataclass(frozen=True)
class Photo:
    """A picture, at the canvas's size."""

    image: str
    canvas: Pixels
    crop: Crop


@dataclass(frozen=True)
class Screened:
    picture: Picture
    result: Result
    heatmap: Floats
    """[h, w] over the crop, from 0 to 1."""
    lesion_mask: Floats
    """[h, w] over the crop: the probability that each cell is lesion."""


def image_files(paths: Iterable[PathLike]) -> list[str]:
    """Return `paths` as they were given, with each folder replaced by its pictures."""
    return [os.fspath(f) for p in paths for f in (expand([Path(p)]) if os.path.isdir(p) else [p])]  # noqa: PTH112 - Path("") is the working folder


def each_picture(pictures: Pictures) -> Iterator[Picture]:
    """Yield the pictures one by one. Strings, bytes, files and arrays iterate too, but are one."""
    if isinstance(pictures, str | os.PathLike):
        yield from image_files([pictures])
    elif (
        isinstance(pictures, bytes | bytearray | memoryview)
        or (isinstance(pictures, np.ndarray) and pictures.ndim in (2, 3))
        or hasattr(pictures, "read")
        or not isinstance(pictures, Iterable)
    ):
        yield cast("Picture", pictures)
    else:
        for picture in pictures:
            yield from each_picture(picture)


def read_photo(
    picture: Picture, image: str, preprocessing: Preprocessing, crop: Crop | None = None
) -> Photo | Unreadable:
    """A picture counts as unreadable too if the user's `crop` does not fit it."""
    try:
        return Photo(image, *preprocessing.apply(decode(picture), crop))
    except InputError as error:
        return Unreadable(image=image, error=str(error))


def screen_pictures(
    pictures: Iterable[Picture],
    signature: Signature,
    graph: Callable[[Sequence[Pixels]], Outputs[Floats]],
    crop: Crop | None = None,
) -> Iterator[Screened | Unreadable]:
    """Yield an answer for each of `pictures`, in order. An unreadable one stops no other.

    A picture without a path is named by its place, from `picture 0` on.
    `crop` is the user's own, for every picture.
    """
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:

        def start(place: int, picture: Picture) -> tuple[Picture, Future[Photo | Unreadable]]:
            name = path_of(picture) or f"picture {place}"
            job = pool.submit(read_photo, picture, name, signature.preprocessing, crop)
            if not isinstance(picture, str | os.PathLike):
                job.result()  # A generator may close or overwrite it once asked for the next.
            return picture, job

        jobs = starmap(start, enumerate(pictures))
        while batch := [(picture, job.result()) for picture, job in list(islice(jobs, BATCH_SIZE))]:
            answers = _screen([x for _, x in batch if isinstance(x, Photo)], signature, graph)
            for picture, photo in batch:
                yield Screened(picture, *next(answers)) if isinstance(photo, Photo) else photo


def _screen(
    photos: Sequence[Photo],
    signature: Signature,
    graph: Callable[[Sequence[Pixels]], Outputs[Floats]],
) -> Iterator[tuple[Result, Floats, Floats]]:
    outputs = graph([photo.canvas for photo in photos])
    for row, photo in enumerate(photos):
        result = signature.result(outputs, row, photo.image, photo.crop)
        yield result, outputs.heatmap[row], outputs.lesion_mask[row]

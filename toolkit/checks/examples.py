"""Usable and bad pictures, made from a run's own training photos. The same cases give the same."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from toolkit.corruptions import changes
from toolkit.corruptions.framing import cut_off, plain_skin
from toolkit.corruptions.kinds import LEARNED, Learned
from toolkit.data.cases import Case
from toolkit.data.masks import Mask
from toolkit.pictures.crop import Crop
from toolkit.pictures.decode import Pixels, decode
from toolkit.pictures.resize import area_resize
from toolkit.progress import track
from toolkit.screening.photos import BATCH_SIZE
from toolkit.screening.result import Reason
from toolkit.screening.signature import Floats

_FRAMINGS = ((plain_skin, Reason.BLANK), (cut_off, Reason.LESION_CUT_OFF))
_USUAL_CANVAS = 224
_OF_DETAIL = (Reason.BLUR, Reason.ARTEFACTS)
_EXPOSURES = (Reason.UNDER_EXPOSURE, Reason.OVER_EXPOSURE)


class Example(NamedTuple):
    canvas: Pixels
    fault: Reason | None
    mask: Floats | None = None
    """[h, w], if the photo has one."""
    untouched: bool = False


def examples(cases: Sequence[Case], corruptions: int, description: str) -> Iterator[Example]:
    """Yield several examples for each case.

    They are its picture as it is, as another clinic might take it, under so many `corruptions`,
    and badly framed if it has a mask.
    """
    random = np.random.default_rng(0)
    for case in track(cases, description):
        photo, field = decode(case.sample.path), case.picture.crop
        mask = Mask.if_usable(case)
        own = mask.within(field) if mask else None
        yield Example(case.picture.pixels(), None, own, untouched=True)

        side = case.picture.preprocessing.canvas
        for crop, fault, corruption in _variants(field, side, own, corruptions, random):
            canvas = _varied_canvas(crop.cut(photo), side, corruption, random)
            yield Example(canvas, fault, mask.within(crop) if mask else None)


def close_up_examples(canvases: Iterable[Pixels]) -> Iterator[Example]:
    """Yield clinical close-ups, varied as the usable pictures are, so that colour is no clue."""
    random = np.random.default_rng(0)
    for canvas in canvases:
        varied = _recoloured(canvas, random, dark=True) if random.random() < 0.5 else canvas
        yield Example(varied, Reason.NOT_DERMOSCOPY)


def in_batches(each: Iterable[Example]) -> Iterator[tuple[Tensor, list[Example]]]:
    """Yield canvases [N, H, W, 3] with their examples."""
    remaining = iter(each)
    while batch := list(islice(remaining, BATCH_SIZE)):
        yield torch.from_numpy(np.stack([example.canvas for example in batch])), batch


def _variants(
    field: Crop, side: int, mask: Floats | None, corruptions: int, random: Generator
) -> Iterator[tuple[Crop, Reason | None, Learned | None]]:
    yield _zoomed(field, side, random), None, None
    for kind in (LEARNED[index] for index in random.integers(len(LEARNED), size=corruptions)):
        yield _zoomed(field, side, random), kind.reason, kind
    if mask is not None:
        frame, fault = _FRAMINGS[random.integers(len(_FRAMINGS))]
        if crop := frame(mask, field, random):
            yield crop, fault, None


def _zoomed(field: Crop, side: int, random: Generator) -> Crop:
    """Return the middle of `field`, no smaller than the canvas. The lesion may fill it."""
    across, down = (1 - 0.35 * random.random() ** 2) * random.uniform(0.8, 1, 2)
    x, y = (
        int(max(0, length - max(side, share * length)) / 2)
        for length, share in ((field.width, across), (field.height, down))
    )
    return Crop(field.left + x, field.top + y, field.right - x, field.bottom - y)


def _varied_canvas(
    photo: Pixels, side: int, corruption: Learned | None, random: Generator
) -> Pixels:
    """Return the canvas of `photo`, as if by another camera, on other skin, and so corrupted."""
    photo = changes.shrink(photo, random.uniform(1.2, 2) * side)
    photo = _recoloured(photo, random, dark=not corruption or corruption.reason not in _EXPOSURES)
    if corruption:
        # A small canvas hides the mildest faults of detail.
        least = max(0, 1 - side / _USUAL_CANVAS) if corruption.reason in _OF_DETAIL else 0
        photo = corruption.at(least + (1 - least) * random.random() ** 1.5, photo, random)
    if random.random() < 0.3:
        photo = changes.compress(photo, random.uniform(50, 95))
    canvas = area_resize(photo, side, side)
    return _in_disc(canvas, random) if random.random() < 0.25 else canvas


def _recoloured(photo: Pixels, random: Generator, *, dark: bool) -> Pixels:
    photo = changes.desaturate(photo, random.uniform(-0.3, 0.3), random)
    gains = random.uniform(0.8, 1.1) * random.uniform(0.88, 1.12, 3)
    photo = np.asarray(cv2.transform(photo, np.diag(gains)))
    if dark and random.random() < 0.3:
        photo = changes.darken_skin(photo, random.uniform(0.2, 0.65), random)
    return photo


def _in_disc(canvas: Pixels, random: Generator) -> Pixels:
    """Blacken the corners, as the crop of a clip-on dermatoscope's disc has them."""
    axis = np.linspace(-1, 1, len(canvas))
    inside = 1 + 0.35 * random.random() ** 3 - np.hypot(axis[:, None], axis)
    light = (inside / (0.005 + 0.1 * random.random() ** 2)).clip(0, 1)
    return np.asarray((canvas * light[..., None]).round(), np.uint8)

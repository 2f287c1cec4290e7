"""Whether the heatmap lies on the lesion, and does so better than a disc that sees nothing."""

from functools import lru_cache

import numpy as np

from toolkit.evaluation.answers import Answer, Answers
from toolkit.frozen import Frozen
from toolkit.metrics.intervals import Estimate, Flags, mean
from toolkit.pictures.decode import UnreadablePictureError, decode
from toolkit.progress import track
from toolkit.screening.overlay import enlarged
from toolkit.screening.result import Decision

DISC_AREA = 0.3
"""The disc's share of the frame."""
# Masks are compared at about this many rows, which moves the IoU only in its third decimal.
_ROWS = 150


class Overlap(Frozen):
    """The mean intersection over union with the lesion's mask."""

    images: int
    heatmap: Estimate
    """Of where it is at least half its maximum."""
    disc: Estimate


class Overlaps(Frozen):
    overall: Overlap
    accepted: Overlap
    referred: Overlap
    classes: dict[str, Overlap]
    unusable_masks: int
    """Empty or unreadable, and left out."""


def overlaps(answers: Answers) -> Overlaps | None:
    """Return the IoU of the images that have a mask, if any does."""
    masked = answers.among(bool(row.case.sample.mask) for row in answers.rows)
    if not masked.rows:
        return None
    scores = np.array([_scores(row) for row in track(masked.rows, "Reading masks")])
    usable = np.isfinite(scores[:, 0])

    def among(chosen: list[bool]) -> Overlap:
        rows = usable & np.array(chosen)
        heatmap, disc = (mean(column, masked.groups[rows]) for column in scores[rows].T)
        return Overlap(images=int(rows.sum()), heatmap=heatmap, disc=disc)

    return Overlaps(
        overall=among([True] * len(masked)),
        accepted=among([row.result.decision is Decision.ACCEPT for row in masked.rows]),
        referred=among([row.result.decision is Decision.REFER for row in masked.rows]),
        classes={x.label: among([row.truth == x for row in masked.rows]) for x in masked.classes},
        unusable_masks=int((~usable).sum()),
    )


def _scores(answer: Answer) -> tuple[float, float]:
    """Return the IoU of the heatmap and of the disc, or NaN without a usable mask."""
    assert answer.case.sample.mask
    try:
        pixels = decode(answer.case.sample.mask)
    except UnreadablePictureError:
        return np.nan, np.nan
    step = max(1, min(pixels.shape[:2]) // _ROWS)
    levels = pixels[step // 2 :: step, step // 2 :: step].sum(2)
    lesion = levels > levels.max() / 2
    if not lesion.any():
        return np.nan, np.nan
    height, width = lesion.shape
    heat = enlarged(answer.heatmap, width, height)
    # A flat heatmap points at nothing.
    hot = (heat >= heat.max() / 2) & (heat > 0)
    return _iou(hot, lesion), _iou(_disc(height, width), lesion)


@lru_cache(maxsize=4)
def _disc(height: int, width: int) -> Flags:
    rows, columns = np.ogrid[:height, :width]
    squares = (rows - (height - 1) / 2) ** 2 + (columns - (width - 1) / 2) ** 2
    return np.asarray(np.pi * squares <= DISC_AREA * height * width)


def _iou(first: Flags, second: Flags) -> float:
    return float(np.count_nonzero(first & second) / np.count_nonzero(first | second))

"""Whether the heatmap lies on the lesion, and does so better than a disc that sees nothing."""

from functools import lru_cache
from pathlib import Path

import numpy as np

from toolkit.metrics.intervals import Flags, mean
from toolkit.metrics.predictions import Outcome, Predictions
from toolkit.metrics.schema import Overlap, Overlaps
from toolkit.pictures.decode import UnreadablePictureError, decode
from toolkit.progress import track
from toolkit.screening.overlay import enlarged
from toolkit.screening.signature import Floats

DISC_AREA = 0.3
"""The disc's share of the frame."""
# Masks are compared at about this many rows, which moves the IoU only in its third decimal.
_ROWS = 150


def overlaps(predictions: Predictions) -> Overlaps | None:
    """Return the IoU of the images that have a mask, if any does."""
    masks = [case.sample.mask for case in predictions.cases]
    masked = predictions.among(np.array([mask is not None for mask in masks]))
    if not masked:
        return None
    pairs = list(zip(filter(None, masks), masked.heatmaps, strict=True))
    scores = np.array([_scores(*pair) for pair in track(pairs, "Reading masks")])
    usable = np.isfinite(scores[:, 0])

    def among(chosen: Flags) -> Overlap:
        rows = usable & chosen
        heatmap, disc = (mean(column, masked.groups[rows]) for column in scores[rows].T)
        return Overlap(images=int(rows.sum()), heatmap=heatmap, disc=disc)

    return Overlaps(
        overall=among(usable),
        accepted=among(masked.cleared | masked.ended(Outcome.SENT_ON)),
        referred=among(masked.ended(Outcome.REFERRED)),
        classes={label.label: among(masked.of_class(label)) for label in masked.classes},
        unusable_masks=int((~usable).sum()),
    )


def _scores(mask: Path, heatmap: Floats) -> tuple[float, float]:
    """Return the IoU of the heatmap and of the disc, or NaN without a usable mask."""
    try:
        pixels = decode(mask)
    except UnreadablePictureError:
        return np.nan, np.nan
    step = max(1, min(pixels.shape[:2]) // _ROWS)
    levels = pixels[step // 2 :: step, step // 2 :: step].sum(2)
    lesion = levels > levels.max() / 2
    if not lesion.any():
        return np.nan, np.nan
    height, width = lesion.shape
    heat = enlarged(heatmap, width, height)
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

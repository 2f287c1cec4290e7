"""Split-conformal thresholds: for ruling out the serious classes, and for prediction sets."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction

import numpy as np
import torch
from torch import Tensor

from toolkit.calibration.guarantee import lesions_needed
from toolkit.labels import Label
from toolkit.runs.record import Basis, Guarantee, OperatingPoint, can_clear
from toolkit.screening.thresholds import ALWAYS, NEVER
from toolkit.screening.uncertainty import safe_log, serious_scores

# A case that the network finds more likely serious than not is never cleared.
_EVEN_ODDS = math.log(0.5)


def fit_serious_rule(
    logits: Tensor,
    truths: Sequence[Label],
    groups: Sequence[str],
    labels: Sequence[Label],
    guarantees: Sequence[Guarantee],
    miss_rate: float,
) -> OperatingPoint:
    """Return thresholds that clear at most `miss_rate` in expectation, where `guarantees` say so.

    A group counts as missed if any one of its images would be cleared, so the bound holds
    for whichever photo is taken. `truths` may hold classes that are not among `labels`.
    """
    serious = torch.tensor([label.risk.serious for label in labels]).float()
    summed, each = serious_scores(logits, serious)
    names = [label.label for label in labels]

    def floor(scores: Tensor, counts: Callable[[Label], bool]) -> float:
        lowest: dict[str, float] = {}
        for score, truth, group in zip(scores.tolist(), truths, groups, strict=True):
            if counts(truth):
                lowest[group] = min(score, lowest.get(group, score))
        return _floor(list(lowest.values()), miss_rate)

    # Largest class first. What the thresholds so far catch needs none of its own, and they come
    # from other lesions, so the bound stays exact. Otherwise one odd lesion of a small class
    # would set a threshold that refers nearly everything.
    thresholds, caught = dict.fromkeys(names, NEVER), summed[:, 0] > _EVEN_ODDS
    for guarantee in sorted(guarantees, key=lambda x: x.groups, reverse=True):
        if guarantee.basis is Basis.OWN:
            index = names.index(guarantee.label)
            left = torch.where(caught, NEVER, each[:, index])
            thresholds[guarantee.label] = floor(left, labels[index].__eq__)
            caught |= each[:, index] > thresholds[guarantee.label]

    any_serious = _EVEN_ODDS if can_clear(guarantees) else ALWAYS
    if any(guarantee.basis is Basis.POOLED for guarantee in guarantees):
        any_serious = min(any_serious, floor(summed[:, 0], lambda truth: truth.risk.serious))
    return OperatingPoint(miss_rate=miss_rate, any_serious=any_serious, serious=thresholds)


def fit_prediction_sets(
    probabilities: Tensor,
    targets: Tensor,
    groups: Sequence[str],
    coverage: float,
    parent: Sequence[float] | None = None,
) -> list[float]:
    """Return each class's threshold on minus the log of its probability.

    A class with enough lesions is covered on its own. The others keep the thresholds of `parent`,
    or share the overall one.
    """
    error_rate = float(1 - Fraction(str(coverage)))
    true_scores = safe_log(probabilities.gather(1, targets[:, None]))[:, 0]

    def threshold(rows: list[int], otherwise: float) -> float:
        if len({groups[row] for row in rows}) < lesions_needed(error_rate):
            return otherwise
        return -_floor(true_scores[rows].tolist(), error_rate)

    shared = parent or [threshold(list(range(len(targets))), NEVER)] * probabilities.shape[1]
    return [threshold((targets == c).nonzero()[:, 0].tolist(), x) for c, x in enumerate(shared)]


def _floor(scores: Sequence[float], error_rate: float) -> float:
    """Return a value that a new score exceeds with a chance of at least 1 - `error_rate`.

    Only a fold of cross-fitting has too few scores for that, and takes their lowest.
    """
    if not scores:
        return ALWAYS
    rank = max(1, math.floor(Fraction(str(error_rate)) * (len(scores) + 1)))
    # One float32 step down, so that a tie is on the safe side.
    return float(np.nextafter(np.float32(sorted(scores)[rank - 1]), np.float32(ALWAYS)))

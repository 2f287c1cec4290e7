"""Split-conformal thresholds: for ruling out the serious classes, and for prediction sets."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import torch
from torch import Tensor

from toolkit.labels import Label
from toolkit.runs.record import Basis, Guarantee
from toolkit.screening.thresholds import ALWAYS, NEVER
from toolkit.screening.uncertainty import safe_log, serious_scores

# A case that the network finds more likely serious than not is never cleared.
_EVEN_ODDS = math.log(0.5)


@dataclass(frozen=True)
class SeriousRule:
    any_serious: float
    serious: dict[str, float]
    guarantees: tuple[Guarantee, ...]


def lesions_needed(error_rate: float) -> int:
    """Return the fewest calibration lesions that can bound an error at `error_rate`."""
    return math.ceil(1 / Fraction(str(error_rate))) - 1


def fit_serious_rule(
    logits: Tensor,
    truths: Sequence[Label],
    groups: Sequence[str],
    labels: Sequence[Label],
    miss_rate: float,
) -> SeriousRule:
    """Return thresholds that clear at most `miss_rate` of each serious class, in expectation.

    A lesion counts as missed if any one of its images would be cleared, so the bound holds
    for whichever photo is taken. `truths` may hold classes that are not among `labels`.
    """
    serious = torch.tensor([label.risk.serious for label in labels]).float()
    summed, each = serious_scores(logits, serious)

    def lowest(scores: Tensor, among: Sequence[Label]) -> list[float]:
        by_group: dict[str, float] = {}
        for score, truth, group in zip(scores.tolist(), truths, groups, strict=True):
            if truth in among:
                by_group[group] = min(score, by_group.get(group, score))
        return list(by_group.values())

    classes = [label for label in dict.fromkeys([*labels, *truths]) if label.risk.serious]
    lesions = {label: len(lowest(summed[:, 0], [label])) for label in classes}
    needed, pool = lesions_needed(miss_rate), lowest(summed[:, 0], classes)
    basis = dict.fromkeys(classes, Basis.POOLED if len(pool) >= needed else Basis.NONE)
    thresholds = dict.fromkeys((label.label for label in labels), NEVER)
    # Largest class first. What the thresholds so far catch needs none of its own, and they come
    # from other lesions, so the bound stays exact. Otherwise one odd lesion of a small class
    # would set a threshold that refers nearly everything.
    caught = summed[:, 0] > _EVEN_ODDS
    for label in sorted(classes, key=lesions.__getitem__, reverse=True):
        if label in labels and lesions[label] >= needed:
            scores = each[:, labels.index(label)]
            threshold = _floor(lowest(torch.where(caught, NEVER, scores), [label]), miss_rate)
            thresholds[label.label], basis[label] = threshold, Basis.OWN
            caught |= scores > threshold

    guarantees = [Guarantee(label=x.label, lesions=lesions[x], basis=basis[x]) for x in classes]
    all_own = guarantees and all(guarantee.basis is Basis.OWN for guarantee in guarantees)
    any_serious = _EVEN_ODDS if all_own else min(_EVEN_ODDS, _floor(pool, miss_rate))
    return SeriousRule(any_serious, thresholds, tuple(guarantees))


def fit_prediction_sets(
    probabilities: Tensor, targets: Tensor, groups: Sequence[str], coverage: float
) -> list[float]:
    """Return each class's threshold on minus the log of its probability.

    A class with enough lesions is covered on its own. The others share the overall threshold.
    """
    error_rate = float(1 - Fraction(str(coverage)))
    true_scores = safe_log(probabilities.gather(1, targets[:, None]))[:, 0]

    def threshold(rows: list[int]) -> float | None:
        if len({groups[row] for row in rows}) < lesions_needed(error_rate):
            return None
        return -_floor(true_scores[rows].tolist(), error_rate)

    overall = threshold(list(range(len(targets))))
    own = [
        threshold((targets == c).nonzero()[:, 0].tolist()) for c in range(probabilities.shape[1])
    ]
    return [next(value for value in (t, overall, NEVER) if value is not None) for t in own]


def _floor(scores: Sequence[float], error_rate: float) -> float:
    """Return a value that a new score exceeds with a chance of at least 1 - `error_rate`."""
    rank = math.floor(Fraction(str(error_rate)) * (len(scores) + 1))
    if rank == 0:
        return ALWAYS
    # One float32 step down, so that a tie is on the safe side.
    return float(np.nextafter(np.float32(sorted(scores)[rank - 1]), np.float32(ALWAYS)))

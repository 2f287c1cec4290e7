"""The thresholds that rule out the serious classes, and so carry the whole bound.

The other reasons to refer only add to them. Adapting may refit those, and the bound still holds.
"""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from toolkit.calibration.conformal import lower_bound
from toolkit.calibration.guarantee import source_of
from toolkit.data.cases import Case
from toolkit.labels import Label
from toolkit.runs.record import Basis, Guarantee, OperatingPoint, can_clear, lesions_needed
from toolkit.screening.thresholds import ALWAYS, NEVER
from toolkit.screening.uncertainty import serious_scores

# A case that the network finds more likely serious than not is never cleared.
_EVEN_ODDS = math.log(0.5)


class _Scored(NamedTuple):
    """A serious image. Its group is missed if any one of its images would be cleared."""

    score: float
    source: str
    group: str


def fit_serious_rule(
    logits: Tensor,
    cases: Sequence[Case],
    truths: Sequence[Label],
    labels: Sequence[Label],
    guarantees: Sequence[Guarantee],
    miss_rate: float,
    hidden: Tensor | None = None,
) -> OperatingPoint:
    """Return thresholds that clear at most `miss_rate` in expectation, where `guarantees` say so.

    `truths` may hold classes that are not among `labels`. The rows that are `hidden` count as
    caught. So a fold of cross-fitting misses as many lesions as the whole does, and no fewer.
    """
    serious = torch.tensor([label.risk.serious for label in labels]).float()
    summed, each = serious_scores(logits, serious)
    if hidden is not None:
        summed = summed.masked_fill(hidden[:, None], 0)
    names = [label.label for label in labels]

    def scored(scores: Tensor, classes: set[Label]) -> list[_Scored]:
        rows = zip(scores.tolist(), cases, truths, strict=True)
        return [_Scored(x, source_of(case), case.group) for x, case, t in rows if t in classes]

    # Largest class first. What the thresholds so far catch needs none of its own, and they come
    # from other lesions, so the bound stays exact. Otherwise one odd lesion of a small class
    # would set a threshold that refers nearly everything.
    thresholds, caught = dict.fromkeys(names, NEVER), summed[:, 0] > _EVEN_ODDS
    for guarantee in sorted(guarantees, key=lambda x: x.groups, reverse=True):
        if guarantee.basis is Basis.OWN:
            index = names.index(guarantee.label)
            images = scored(torch.where(caught, _EVEN_ODDS, each[:, index]), {labels[index]})
            thresholds[guarantee.label] = _threshold(images, guarantee.sources, miss_rate)
            caught |= each[:, index] > thresholds[guarantee.label]

    any_serious = _EVEN_ODDS if can_clear(guarantees) else ALWAYS
    if any(guarantee.basis is Basis.POOLED for guarantee in guarantees):
        pool = scored(summed[:, 0], {x for x in truths if x.risk.serious})
        any_serious = min(any_serious, _bound(pool, miss_rate))
    return OperatingPoint(miss_rate=miss_rate, any_serious=any_serious, serious=thresholds)


def _lowest(images: Iterable[_Scored]) -> list[_Scored]:
    """Return each group's image with the lowest score."""
    return list({x.group: x for x in sorted(images, reverse=True)}.values())


def _bound(images: Iterable[_Scored], miss_rate: float) -> float:
    return lower_bound([x.score for x in _lowest(images)], miss_rate)


def _threshold(images: Sequence[_Scored], sources: Sequence[str], miss_rate: float) -> float:
    """Return the highest threshold that holds the bound overall, in `sources`, and in a new one.

    A patient with images from two sources counts in both, as in `plan_guarantees`.
    """
    overall = _bound(images, miss_rate) - _margin(_lowest(images), miss_rate)
    within = ([x for x in images if x.source == source] for source in sources)
    return min([overall, *(_bound(own, miss_rate) for own in within if own)])


def _margin(groups: Sequence[_Scored], miss_rate: float) -> float:
    """Return how much lower a threshold must lie to hold for a source that it has not seen.

    Each source in turn stands for such a one, under the threshold of all the others.
    """
    needed, gaps = lesions_needed(miss_rate), []
    for source in {x.source for x in groups}:
        others = [x.score for x in groups if x.source != source]
        if len(others) >= needed:
            threshold = lower_bound(others, miss_rate)
            gaps += [x.score - threshold for x in groups if x.source == source]
    return max(0, -lower_bound(gaps, miss_rate)) if len(gaps) >= needed else 0

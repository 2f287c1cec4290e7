"""Fitting the thresholds that stop pictures which the model shouldn't judge."""

import math
from collections.abc import Callable, Sequence
from itertools import compress
from statistics import NormalDist

import torch
from torch import Tensor

from toolkit.data.cases import Case
from toolkit.runs.record import Inherited, Shared
from toolkit.screening.predictor import RawOutputs
from toolkit.screening.result import LEARNED_CHECKS, Reason

_FEWEST_TO_WIDEN = 20
# Four standard deviations.
_OUTLYING = 0.99997
_FAMILIAR = 0.975
# A learned check asks for a retake only at these log odds, or above all but a few usable pictures.
_SURE = 1.0
_USABLE = 0.998
# A needless referral costs less than a retake that can never succeed, hence these margins over
# the share of usable pictures. All measures but glare are logs, so their margins are factors.
_MEASURED_EDGES = {
    Reason.NOT_DERMOSCOPY: (0.99, math.log(1.25)),
    Reason.BLUR: (0.998, 0),
    Reason.UNDER_EXPOSURE: (0.995, math.log(1.25)),
    Reason.OVER_EXPOSURE: (0.995, 0.1),
    Reason.BLANK: (0.995, math.log(1.25)),
}
_FAMILIARITY = (Reason.UNFAMILIAR_PICTURE, Reason.NOT_DERMOSCOPY)


def fit_gates(
    raw: RawOutputs, groups: Sequence[str], inherited: Inherited | None
) -> dict[Reason, float]:
    """Return thresholds just beyond what the usable pictures in `raw` reach.

    A parent's thresholds on faults stay: one clinic's photos say little of what is usable.
    What is familiar, and what counts as dermoscopy, widens to take in most of them.
    """
    scores = {
        Reason.UNFAMILIAR_PICTURE: raw.novelty,
        **dict(zip(LEARNED_CHECKS, raw.checks.T, strict=False)),
    }
    learned = raw.checks.shape[1] == len(LEARNED_CHECKS)

    def threshold(
        reason: Reason, rows: Sequence[int], edge: Callable[[Tensor, float], float]
    ) -> float:
        own = scores[reason][rows]
        if reason is Reason.UNFAMILIAR_PICTURE:
            return edge(own, _FAMILIAR)
        if learned:
            return max(_SURE, edge(own, _USABLE))
        share, margin = _MEASURED_EDGES[reason]
        return edge(own, share) + margin

    every = list(range(len(groups)))
    if not inherited or inherited.thresholds.gates.keys() != scores.keys():
        return {reason: threshold(reason, every, _edge) for reason in scores}
    gates = dict(inherited.thresholds.gates)
    faults = torch.stack([scores[x] > gates[x] for x in gates if x not in _FAMILIARITY]).any(0)
    # Each lesion or patient has one say, and only the bulk of them can widen a threshold.
    usable = list(dict(compress(zip(groups, every, strict=True), (~faults).tolist())).values())
    for reason in _FAMILIARITY if len(usable) >= _FEWEST_TO_WIDEN else ():
        gates[reason] = max(gates[reason], threshold(reason, usable, _robust_edge))
    if inherited.shared is Shared.CANVAS:  # The novelty was fitted anew, and has another scale.
        distances = _FAMILIARITY[:1] if learned else _FAMILIARITY
        gates |= {reason: threshold(reason, every, _edge) for reason in distances}
    return gates


def fit_min_side(cases: Sequence[Case]) -> int:
    """Return the canvas's side, unless more than a few of the pictures are smaller.

    An enlarged photo lacks the detail that the network looks for.
    """
    sides = sorted(case.picture.crop.short_side for case in cases)
    return min(cases[0].picture.preprocessing.canvas, sides[min(_few(len(sides)), len(sides) // 2)])


def _edge(scores: Tensor, share: float) -> float:
    """Return the score that `share` of usable pictures stay under.

    A few pictures far beyond the rest are bad photos, and set nothing. Many are another camera.
    A small sample holds no tail, so a normal distribution's serves where it reaches further.
    """
    bulk = scores[scores <= _robust_edge(scores, _OUTLYING)]
    if len(scores) - len(bulk) <= _few(len(scores)):
        scores = bulk
    normal = scores.mean() + NormalDist().inv_cdf(share) * scores.std(correction=0)
    return max(scores.quantile(share).item(), normal.item())


def _robust_edge(scores: Tensor, share: float) -> float:
    """As `_edge`, from the median and the median absolute deviation, which outliers don't move."""
    deviation = (scores - scores.median()).abs().median() / NormalDist().inv_cdf(0.75)
    return float(scores.median() + NormalDist().inv_cdf(share) * deviation)


def _few(pictures: int) -> int:
    return max(5, pictures // 100)

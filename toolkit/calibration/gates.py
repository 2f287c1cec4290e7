"""Fitting the thresholds that stop pictures which the model shouldn't judge."""

import math
from collections.abc import Callable, Sequence
from statistics import NormalDist

import torch
from torch import Tensor

from toolkit.data.cases import Case
from toolkit.runs.record import Inherited, Shared
from toolkit.screening.predictor import RawOutputs
from toolkit.screening.result import LEARNED_CHECKS, MEASURED_CHECKS, Reason

_FEWEST_TO_WIDEN = 20
# A canvas above the common 224 pixels takes slightly smaller photos. Training zooms in further.
_COMMON_SIDE = 224
_LEAST_SHARE_OF_CANVAS = 7 / 8
# Four standard deviations.
_OUTLYING = 0.99997
_FAMILIAR = 0.975
# A learned check asks for a retake above even odds, and above all but a few usable pictures.
_EVEN_ODDS = 0.0
_USABLE = 0.995
# For a run of format 1: the share of usable pictures that must pass each measure, and a margin.
# A needless referral costs less than a retake that can never succeed, so the margins are wide.
# All measures but glare are logs, so their margins are factors.
_MEASURED_EDGES = {
    Reason.NOT_DERMOSCOPY: (0.99, math.log(1.25)),
    Reason.BLUR: (0.998, 0),
    Reason.UNDER_EXPOSURE: (0.995, math.log(1.25)),
    Reason.OVER_EXPOSURE: (0.995, 0.1),
    Reason.BLANK: (0.995, math.log(1.25)),
}
# These depend on a clinic's camera as much as on the hand that holds it.
_OF_THE_CAMERA = (
    Reason.UNFAMILIAR_PICTURE,
    Reason.NOT_DERMOSCOPY,
    Reason.HAZE,
    Reason.WRONG_COLOUR,
    Reason.ARTEFACTS,
)

_Edge = Callable[[Tensor, float], float]


def fit_gates(
    raw: RawOutputs, groups: Sequence[str], inherited: Inherited | None
) -> dict[Reason, float]:
    """Return thresholds just beyond what the usable pictures in `raw` reach.

    A parent's thresholds stay, since one clinic's photos say little of what is usable.
    Only those that depend on the camera widen, to take in the bulk of its photos.
    """
    learned = raw.has_learned_checks
    checks = zip(LEARNED_CHECKS if learned else MEASURED_CHECKS, raw.checks.T, strict=True)
    scores = {Reason.UNFAMILIAR_PICTURE: raw.novelty, **dict(checks)}
    own = {x: _threshold(x, scores[x], _edge, learned=learned) for x in scores}
    if not inherited or inherited.thresholds.gates.keys() != scores.keys():
        return own

    gates = dict(inherited.thresholds.gates)
    faulty = torch.stack([scores[x] > gates[x] for x in gates if x not in _OF_THE_CAMERA]).any(0)
    # Each lesion or patient has one say.
    rows = list({group: row for row, group in enumerate(groups) if not faulty[row]}.values())
    if len(rows) >= _FEWEST_TO_WIDEN:
        for reason in gates.keys() & _OF_THE_CAMERA:
            bulk = _threshold(reason, scores[reason][rows], _robust_edge, learned=learned)
            gates[reason] = max(gates[reason], bulk)
    if inherited.shared is Shared.CANVAS:  # The novelty was fitted anew, and has another scale.
        gates[Reason.UNFAMILIAR_PICTURE] = own[Reason.UNFAMILIAR_PICTURE]
        if not learned:
            gates[Reason.NOT_DERMOSCOPY] = own[Reason.NOT_DERMOSCOPY]
    return gates


def _threshold(reason: Reason, scores: Tensor, edge: _Edge, *, learned: bool) -> float:
    if reason is Reason.UNFAMILIAR_PICTURE:
        return edge(scores, _FAMILIAR)
    if learned:
        # Log odds have no normal tail, so the threshold goes no further than a picture does.
        reached = scores[scores <= edge(scores, _USABLE)]
        return max([_EVEN_ODDS, *reached.tolist()])
    share, margin = _MEASURED_EDGES[reason]
    return edge(scores, share) + margin


def fit_min_side(cases: Sequence[Case]) -> int:
    """Return about the canvas's side, unless more than a few of the pictures are smaller.

    A much enlarged photo lacks the detail that the network looks for.
    """
    sides = sorted(case.picture.crop.short_side for case in cases)
    canvas = cases[0].picture.preprocessing.canvas
    wanted = min(canvas, max(_COMMON_SIDE, round(_LEAST_SHARE_OF_CANVAS * canvas)))
    return min(wanted, sides[min(_few(len(sides)), len(sides) // 2)])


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

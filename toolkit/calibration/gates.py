"""Fitting the gates that stop pictures which the model shouldn't judge."""

import math
from collections.abc import Callable, Sequence
from itertools import compress
from statistics import NormalDist

import torch
from sklearn.covariance import LedoitWolf
from torch import Tensor

from toolkit.data.cases import Case
from toolkit.models.network import Network, to_pictures
from toolkit.recipe import Augmentation
from toolkit.runs.record import Inherited, Shared
from toolkit.screening.inference import canvas_batches
from toolkit.screening.novelty import Novelty, texture
from toolkit.screening.predictor import RawOutputs
from toolkit.screening.thresholds import Gates
from toolkit.training.augment import restyle

_MOST_PICTURES = 1200
_MARGIN = math.log(1.25)
_FEWEST_TO_WIDEN = 20
_LEAST_SPREAD = 0.01
# Four standard deviations.
_OUTLYING = 0.99997
# Lamps and surrounds differ between dermatoscopes, and say nothing against a picture.
_OTHER_DERMATOSCOPES = Augmentation(surround=0.2, noise=0)


@torch.no_grad()
def fit_novelty(network: Network, train: Sequence[Case]) -> Novelty:
    """Return the distance from the training pictures, as any dermatoscope might show them."""
    chosen = train[:: math.ceil(len(train) / _MOST_PICTURES)]
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        batches = map(to_pictures, canvas_batches(chosen, "Learning what is familiar"))
        shown = (network.prepare(restyle(pictures, _OTHER_DERMATOSCOPES)) for pictures in batches)
        textures = torch.cat([texture(network.backbone(pictures)) for pictures in shown]).double()
    # Shrinkage treats all channels alike, so they must share a scale. One that hardly varies
    # keeps a floor, or its rounding errors would be magnified until two runtimes disagree.
    spread = textures.std(0).clamp(min=_LEAST_SPREAD * float(textures.abs().mean()) + 1e-12)
    covariance = torch.from_numpy(LedoitWolf().fit((textures / spread).numpy()).covariance_)
    root = torch.linalg.cholesky(covariance + _LEAST_SPREAD**2 * torch.eye(len(covariance)))
    return Novelty(textures.mean(0).float(), (root.inverse() / spread).float().contiguous())


def fit_gates(raw: RawOutputs, groups: Sequence[str], inherited: Inherited | None) -> Gates:
    """Return thresholds just beyond what the usable pictures in `raw` reach.

    A parent's gates on quality stay: one clinic's photos say little of what is usable.
    """
    if not inherited:
        blur, darkness, glare, flatness = raw.quality.T
        # A needless referral costs less than a retake that can never succeed, hence the wide
        # margins. All scores but glare are logs, so their margins are factors.
        return Gates(
            **_familiarity(raw.novelty, _edge),
            blur=_edge(blur, 0.998),
            under_exposure=_edge(darkness, 0.995) + _MARGIN,
            over_exposure=_edge(glare, 0.995) + 0.1,
            blank=_edge(flatness, 0.995) + _MARGIN,
        )
    kept = inherited.thresholds.gates
    if inherited.shared is Shared.CANVAS:
        return kept.model_copy(update=_familiarity(raw.novelty, _edge))
    limits = torch.tensor([kept.blur, kept.under_exposure, kept.over_exposure, kept.blank])
    usable = (raw.quality <= limits).all(1)
    # Each lesion or patient has one say, and only the bulk of them can widen what is familiar.
    scores = dict(compress(zip(groups, raw.novelty.tolist(), strict=True), usable.tolist()))
    if len(scores) < _FEWEST_TO_WIDEN:
        return kept
    local = _familiarity(torch.tensor(list(scores.values())), _robust_edge)
    return kept.model_copy(update={x: max(local[x], getattr(kept, x)) for x in local})


def fit_min_side(cases: Sequence[Case]) -> int:
    """Return the canvas's side, unless more than a few of the pictures are smaller.

    An enlarged photo lacks the detail that the network looks for.
    """
    sides = sorted(case.picture.crop.short_side for case in cases)
    return min(cases[0].picture.preprocessing.canvas, sides[min(_few(len(sides)), len(sides) // 2)])


def _familiarity(novelty: Tensor, edge: Callable[[Tensor, float], float]) -> dict[str, float]:
    return {
        "unfamiliar_picture": edge(novelty, 0.975),
        "not_dermoscopy": edge(novelty, 0.99) + _MARGIN,
    }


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

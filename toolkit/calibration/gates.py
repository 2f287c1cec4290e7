"""Fitting the gates that stop pictures which the model shouldn't judge."""

import math
from collections.abc import Sequence
from statistics import NormalDist

import torch
from sklearn.covariance import LedoitWolf
from torch import Tensor

from toolkit.data.cases import Case
from toolkit.models.network import Network, to_pictures
from toolkit.recipe import Augmentation
from toolkit.screening.inference import canvas_batches
from toolkit.screening.novelty import Novelty, texture
from toolkit.screening.predictor import RawOutputs
from toolkit.screening.thresholds import Gates
from toolkit.training.augment import restyle

_MOST_PICTURES = 1200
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
    # Shrinkage treats all channels alike, so they must share a scale.
    spread = textures.std(0) + 1e-6
    covariance = torch.from_numpy(LedoitWolf().fit((textures / spread).numpy()).covariance_)
    root = torch.linalg.cholesky(covariance + 1e-6 * torch.eye(len(covariance)))
    return Novelty(textures.mean(0).float(), (root.inverse() / spread).float().contiguous())


def fit_gates(raw: RawOutputs) -> Gates:
    """Return thresholds just beyond what the usable pictures in `raw` reach."""
    blur, darkness, glare, flatness = raw.quality.T
    # A needless referral costs less than a retake that can never succeed, hence the wide margins.
    # All scores but glare are logs, so their margins are factors.
    return Gates(
        unfamiliar_picture=_edge(raw.novelty, 0.975),
        not_dermoscopy=_edge(raw.novelty, 0.99) + math.log(1.25),
        blur=_edge(blur, 0.998),
        under_exposure=_edge(darkness, 0.995) + math.log(1.25),
        over_exposure=_edge(glare, 0.995) + 0.1,
        blank=_edge(flatness, 0.995) + math.log(1.25),
    )


def fit_min_side(cases: Sequence[Case]) -> int:
    """Return the canvas's side, unless the usable pictures themselves are smaller.

    An enlarged photo lacks the detail that the network looks for.
    """
    sides = sorted(case.picture.short_side for case in cases)
    return min(cases[0].picture.canvas, sides[len(sides) // 100])


def _edge(scores: Tensor, share: float) -> float:
    """Return the score that `share` of usable pictures stay under.

    A few pictures hold no tail, so a normal distribution's serves where it reaches further.
    """
    normal = scores.mean() + NormalDist().inv_cdf(share) * scores.std(correction=0)
    return max(scores.quantile(share).item(), normal.item())

"""Fitting the distance that catches the pictures which nobody foresaw."""

import torch
from sklearn.covariance import LedoitWolf
from torch import Tensor

from toolkit.checks.scaling import LEAST_SPREAD, spread
from toolkit.screening.novelty import Novelty


def fit_novelty(usable: Tensor) -> Novelty:
    """Return the distance from the textures [N, D] of usable pictures."""
    textures = usable.double()
    # Shrinkage treats all channels alike, so they must share a scale.
    scale = spread(textures)
    covariance = torch.from_numpy(LedoitWolf().fit((textures / scale).numpy()).covariance_)
    root = torch.linalg.cholesky(covariance + LEAST_SPREAD**2 * torch.eye(len(covariance)))
    return Novelty(textures.mean(0).float(), (root.inverse() / scale).float().contiguous())

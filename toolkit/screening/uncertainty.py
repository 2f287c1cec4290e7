"""From dropout samples to probabilities and entropies."""

from typing import NamedTuple

import torch
from torch import Tensor


class PredictiveDistribution(NamedTuple):
    """Entropies are in nats, of shape [N]."""

    probabilities: Tensor
    """[N, C]: the mean over the samples."""
    entropy: Tensor
    """Of that mean."""
    aleatoric: Tensor
    """The mean of the samples' entropies."""
    epistemic: Tensor
    """The difference: how much the samples disagree."""


def calibrated_probabilities(
    logits: Tensor, temperature: Tensor | float, bias: Tensor | float
) -> PredictiveDistribution:
    """Return the calibrated distribution that sampled logits [N, T, C] express."""
    samples = torch.softmax(logits / temperature + bias, dim=2)
    probabilities = samples.mean(1)
    entropy = _entropy(probabilities)
    # Rounding could otherwise leave the epistemic part just below zero.
    aleatoric = torch.minimum(_entropy(samples).mean(1), entropy)
    return PredictiveDistribution(probabilities, entropy, aleatoric, entropy - aleatoric)


def serious_scores(logits: Tensor, serious: Tensor) -> tuple[Tensor, Tensor]:
    """Return the log probability of any serious class, [N, 1], and of each class, [N, C].

    They are uncalibrated. Calibration is fitted on the same lesions as the thresholds on
    these scores, and would break the exchangeability on which their guarantee rests.
    """
    probabilities = torch.softmax(logits, dim=2).mean(1)
    return safe_log((probabilities * serious).sum(1, keepdim=True)), safe_log(probabilities)


def safe_log(probabilities: Tensor) -> Tensor:
    """Return the log, finite where a probability has rounded to zero."""
    return torch.log(probabilities + 1e-12)


def _entropy(probabilities: Tensor) -> Tensor:
    return -(probabilities * safe_log(probabilities)).sum(-1)

"""Temperature and class bias, which make the probabilities mean what they say."""

import torch
from torch import Tensor

from toolkit.screening.thresholds import Scaling
from toolkit.screening.uncertainty import calibrated_probabilities, safe_log


def fit_scaling(logits: Tensor, targets: Tensor) -> Scaling:
    """Return the most probable scaling, given sampled logits [N, T, C] and true classes [N].

    A unit Gaussian prior on the biases and the log temperature matters little beside hundreds
    of cases. With a few, it keeps the fit from certainty, and from ruling out an absent class.
    """
    logits = logits.double()
    parameters = torch.zeros(1 + logits.shape[2], dtype=torch.float64, requires_grad=True)
    optimiser = torch.optim.LBFGS([parameters], max_iter=100, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimiser.zero_grad()
        probabilities = calibrated_probabilities(
            logits, parameters[0].exp(), parameters[1:]
        ).probabilities
        fit = -safe_log(probabilities.gather(1, targets[:, None])).sum()
        total = (fit + parameters.square().sum() / 2) / max(len(targets), 1)
        total.backward()
        return total

    optimiser.step(loss)
    return Scaling(temperature=parameters[0].exp().item(), bias=tuple(parameters[1:].tolist()))

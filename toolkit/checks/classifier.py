"""Fitting the head that tells a usable picture from each kind of bad one."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from toolkit.checks.scaling import spread, standardise
from toolkit.screening.checks import Checks
from toolkit.screening.result import LEARNED_CHECKS, Reason
from toolkit.screening.thresholds import ALWAYS

_CLASSES = (None, *LEARNED_CHECKS)
_CLOSE_UP = _CLASSES.index(Reason.NOT_DERMOSCOPY)
_EPOCHS = 60
_BATCH_SIZE = 256
_RATE = 1e-2
_WEIGHT_DECAY = 0.3
_NOISE = 0.2
# The novelty is a log. These make a quarter more than the far distance count as a sure fault.
_FAR_SHARE = 0.99
_FAR_MARGIN = math.log(1.25)
_NOVELTY_WEIGHT = 10.0


@torch.enable_grad()
def fit_checks(inputs: Tensor, faults: Sequence[Reason | None], novelty: Tensor) -> Checks:
    """Return checks that tell the `faults` of pictures from their `inputs` [N, D]."""
    targets = torch.tensor([_CLASSES.index(fault) for fault in faults])
    mean, scale = inputs.mean(0), spread(inputs)
    checks, shown = Checks(inputs.shape[1]), (inputs - mean) / scale
    batches = [x for _ in range(_EPOCHS) for x in torch.randperm(len(inputs)).split(_BATCH_SIZE)]
    optimiser = torch.optim.AdamW(checks.parameters(), _RATE, weight_decay=_WEIGHT_DECAY)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, len(batches))
    for rows in batches:
        # The noise stands for another camera, and keeps the head from leaning on a few channels.
        scores = checks(shown[rows] + _NOISE * torch.randn_like(shown[rows]), novelty[rows])
        optimiser.zero_grad()
        _loss(scores, targets[rows]).backward()  # type: ignore[no-untyped-call]
        optimiser.step()
        schedule.step()
    standardise(checks.hidden, mean, scale)
    _settle_unlearned(checks, set(faults), novelty[targets == 0])
    return checks


def _loss(scores: Tensor, targets: Tensor) -> Tensor:
    """Cross-entropy, under which a close-up also has no fault but that of being one.

    So a run for clinical photos has only one threshold to raise.
    """
    logits = functional.pad(scores, (1, 0))
    otherwise = logits[targets == _CLOSE_UP].index_fill(1, torch.tensor(_CLOSE_UP), ALWAYS)
    usable = -otherwise.log_softmax(1)[:, 0].sum() / len(targets)
    return functional.cross_entropy(logits, targets) + usable


@torch.no_grad()
def _settle_unlearned(checks: Checks, learned: set[Reason | None], usable_novelty: Tensor) -> None:
    """Switch off each check that had no example, or give it the novelty to go by."""
    for row, reason in enumerate(LEARNED_CHECKS):
        if reason in learned:
            continue
        checks.output.weight[row], checks.output.bias[row] = 0, ALWAYS
        if reason is Reason.NOT_DERMOSCOPY:
            far = usable_novelty.quantile(_FAR_SHARE) + _FAR_MARGIN
            checks.novelty_weights[row] = _NOVELTY_WEIGHT
            checks.output.bias[row] = -_NOVELTY_WEIGHT * far

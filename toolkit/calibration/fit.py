"""Every fitted number of a decision, from one pass over the validation cases."""

from collections.abc import Sequence

import torch
from torch import Tensor

from toolkit.calibration.conformal import fit_prediction_sets, fit_serious_rule
from toolkit.calibration.gates import fit_gates, fit_min_side
from toolkit.calibration.scaling import fit_scaling
from toolkit.data.cases import Case
from toolkit.errors import InputError
from toolkit.labels import Label
from toolkit.recipe import Policy
from toolkit.runs.label_matching import true_labels
from toolkit.runs.record import Calibration, Referral
from toolkit.screening.predictor import RawOutputs
from toolkit.screening.thresholds import NEVER, Thresholds
from toolkit.screening.uncertainty import calibrated_probabilities

_TRADE_OFF_RATES = (0.0, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3)


def fit_calibration(
    raw: RawOutputs, cases: Sequence[Case], labels: Sequence[Label], policy: Policy
) -> Calibration:
    """Fit on `cases`, which the network must not have been trained on."""
    truths = true_labels(cases, labels, policy.risks)
    groups = [case.group for case in cases]
    known = [row for row, truth in enumerate(truths) if truth in labels]
    if not known:
        raise InputError(
            f"No image has one of the model's labels ({', '.join(x.label for x in labels)}). "
            "Map the labels, or fine-tune with `toolkit train --from`."
        )
    targets = torch.tensor([labels.index(truths[row]) for row in known])

    scaling = fit_scaling(raw.logits[known], targets)
    predictive = calibrated_probabilities(
        raw.logits, scaling.temperature, torch.tensor(scaling.bias)
    )
    rule = fit_serious_rule(raw.logits, truths, groups, labels, policy.miss_rate)
    left_out = fit_prediction_sets(
        predictive.probabilities[known], targets, [groups[row] for row in known], policy.coverage
    )
    counts = torch.bincount(targets, minlength=len(labels)) + 1
    return Calibration(
        scaling=scaling,
        thresholds=Thresholds(
            entropy=fit_entropy_threshold(predictive.entropy, policy.refer_rate),
            gates=fit_gates(raw),
            any_serious=rule.any_serious,
            serious=rule.serious,
            left_out={label.label: value for label, value in zip(labels, left_out, strict=True)},
        ),
        min_side=fit_min_side(cases),
        guarantees=rule.guarantees,
        priors=tuple((counts / counts.sum()).tolist()),
        trade_off=tuple(
            Referral(rate=rate, threshold=fit_entropy_threshold(predictive.entropy, rate))
            for rate in _TRADE_OFF_RATES
        ),
        images=len(cases),
    )


def fit_entropy_threshold(entropy: Tensor, refer_rate: float) -> float:
    """Return the entropy (nats) above which `refer_rate` of the calibration cases lie."""
    return entropy.quantile(1 - refer_rate).item() if refer_rate else NEVER

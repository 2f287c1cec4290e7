"""Every fitted number of a decision, from one pass over the validation cases."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from toolkit.calibration.conformal import fit_prediction_sets
from toolkit.calibration.gates import fit_gates, fit_min_side
from toolkit.calibration.guarantee import plan_guarantees
from toolkit.calibration.scaling import fit_scaling
from toolkit.calibration.serious_rule import fit_serious_rule
from toolkit.data.cases import Case
from toolkit.data.split import assign
from toolkit.errors import InputError
from toolkit.labels import Label
from toolkit.recipe import Policy
from toolkit.runs.label_matching import class_indices, true_labels
from toolkit.runs.record import Calibration, Guarantee, Inherited, OperatingPoint, Referral, Shared
from toolkit.screening.predictor import RawOutputs
from toolkit.screening.thresholds import NEVER, Thresholds
from toolkit.screening.uncertainty import calibrated_probabilities

_TRADE_OFF_RATES = (0.0, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3)
_MISS_RATES = (0.01, 0.02, 0.05, 0.1, 0.2)
_FOLDS = 10


@dataclass(frozen=True)
class Calibrator:
    """Calibrates on `cases`, which the network must not have been trained on."""

    cases: Sequence[Case]
    labels: Sequence[Label]
    policy: Policy
    inherited: Inherited | None = None

    def fit(self, raw: RawOutputs) -> Calibration:
        """`raw` has a row for each case."""
        if not (class_indices(self.cases, self.labels, self.policy.risks) >= 0).any():
            raise InputError(
                f"No image has one of the model's labels ({', '.join(x.label for x in self.labels)}"
                "). Map the labels, or fine-tune with `toolkit train --from`."
            )
        return self._fit(raw, self.cases, self._plans())

    def cross_fit(self, raw: RawOutputs) -> dict[str, Calibration]:
        """Return, for each group, a calibration that was fitted without its tenth of the lesions.

        Each keeps the bounds that all the lesions allow, even if it is a lesion or two short of
        one. Otherwise it would clear nobody, and so flatter a run that does.
        """
        fold_of, plans = (
            assign(self.cases, dict.fromkeys(range(_FOLDS), 1.0), seed=0),
            self._plans(),
        )
        fitted = {}
        for fold in set(fold_of.values()):
            rows = [row for row, case in enumerate(self.cases) if fold_of[case.group] != fold]
            others = [self.cases[row] for row in rows]
            fitted[fold] = self._fit(raw.rows(torch.tensor(rows)), others, plans)
        return {group: fitted[fold] for group, fold in fold_of.items()}

    def _plans(self) -> dict[float, tuple[Guarantee, ...]]:
        """Return the guarantees at the policy's `miss_rate`, and at others to set beside it."""
        policies = (
            self.policy.model_copy(update={"miss_rate": rate})
            for rate in sorted({*_MISS_RATES, self.policy.miss_rate})
        )
        return {
            x.miss_rate: plan_guarantees(self.cases, self.labels, x, self.inherited)
            for x in policies
        }

    def _fit(
        self, raw: RawOutputs, cases: Sequence[Case], plans: dict[float, tuple[Guarantee, ...]]
    ) -> Calibration:
        labels, policy, inherited = self.labels, self.policy, self.inherited
        # The parent's numbers mean the same only for the same network.
        parent = inherited if inherited and inherited.shared is Shared.NETWORK else None
        truths, groups = true_labels(cases, labels, policy.risks), [case.group for case in cases]
        classes = class_indices(cases, labels, policy.risks)
        known = (classes >= 0).nonzero()[:, 0]

        scaling = fit_scaling(raw.logits[known], classes[known], parent.scaling if parent else None)
        bias = torch.tensor(scaling.bias)
        predictive = calibrated_probabilities(raw.logits, scaling.temperature, bias)
        left_out = fit_prediction_sets(
            predictive.probabilities[known],
            classes[known],
            [groups[row] for row in known.tolist()],
            policy.coverage,
            list(parent.thresholds.left_out.values()) if parent else None,
        )
        points = {
            rate: fit_serious_rule(raw.logits, cases, truths, labels, plan, rate)
            for rate, plan in plans.items()
        }
        if parent:
            points = {rate: _kept(x, plans[rate], parent.thresholds) for rate, x in points.items()}
        relies = any(guarantee.inherited for guarantee in plans[policy.miss_rate])
        counts = torch.bincount(classes[known], minlength=len(labels)) + 1
        return Calibration(
            scaling=scaling,
            thresholds=Thresholds(
                entropy=fit_entropy_threshold(predictive.entropy, policy.refer_rate),
                gates=fit_gates(raw, groups, inherited),
                any_serious=points[policy.miss_rate].any_serious,
                serious=points[policy.miss_rate].serious,
                left_out={x.label: value for x, value in zip(labels, left_out, strict=True)},
                sets_refer=parent.thresholds.sets_refer if parent and relies else False,
                veto=0 if inherited and inherited.veto else None,
            ),
            min_side=inherited.min_side if inherited else fit_min_side(cases),
            guarantees=plans[policy.miss_rate],
            priors=tuple((counts / counts.sum()).tolist()),
            trade_off=tuple(
                Referral(rate=rate, threshold=fit_entropy_threshold(predictive.entropy, rate))
                for rate in _TRADE_OFF_RATES
            ),
            operating_points=tuple(points.values()),
            images=len(cases),
        )


def fit_entropy_threshold(entropy: Tensor, refer_rate: float) -> float:
    """Return the entropy (nats) above which `refer_rate` of the calibration cases lie."""
    return entropy.quantile(1 - refer_rate).item() if refer_rate else NEVER


def _kept(point: OperatingPoint, plan: Sequence[Guarantee], parent: Thresholds) -> OperatingPoint:
    """Keep every one of the parent's thresholds while any class relies on one.

    A small class's bound counts on what the larger classes' thresholds catch.
    """
    if not any(guarantee.inherited for guarantee in plan):
        return point
    serious = {label: min(value, parent.serious[label]) for label, value in point.serious.items()}
    any_serious = min(point.any_serious, parent.any_serious)
    return point.model_copy(update={"any_serious": any_serious, "serious": serious})

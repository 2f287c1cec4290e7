"""The figures that entries are compared by."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from toolkit.evaluation import words
from toolkit.evaluation.comparison.predictions import Predictions
from toolkit.metrics import formulas
from toolkit.metrics.formulas import Tally
from toolkit.metrics.intervals import Flags, Indices, Reals


@dataclass(frozen=True)
class Figure:
    key: str
    """As in `metrics.json`."""
    title: str
    among: Callable[[Predictions], Flags]
    """The images that count."""
    marks: Callable[[Predictions], Flags | Reals]
    """How each image fared."""
    formula: Callable[[Reals, Reals, Indices], Reals] | None = None
    """As in `formulas`. Without one, the figure is a share: the mean of the marks."""
    lower_is_better: bool = False
    by_class: bool = False
    """Whether it is a mean over the classes, and so no surer than the rarest allows."""

    def of(self, weights: Reals, predictions: Predictions) -> Reals:
        """Return the figure [B] for each row of `weights` [B, N]."""
        if self.formula:
            return self.formula(weights, predictions.probabilities, predictions.targets)
        return np.asarray(weights @ self.marks(predictions) / weights.sum(1))

    def show(self, value: float) -> str:
        return words.decimal(value) if self.formula else words.percent(value)

    def show_spread(self, spread: float) -> str:
        return f"{spread:.3f}" if self.formula else f"{100 * spread:.1f}"

    def show_difference(self, difference: float) -> str:
        """That of two shares is in percentage points."""
        return f"{difference:+.3f}" if self.formula else f"{100 * difference:+.1f}"


def _known(predictions: Predictions) -> Flags:
    return predictions.known


def _right(predictions: Predictions) -> Flags:
    return np.asarray(predictions.probabilities.argmax(1) == predictions.targets)


def _belief_in_truth(predictions: Predictions) -> Reals:
    return predictions.probabilities[np.arange(len(predictions.targets)), predictions.targets]


def _cleared(predictions: Predictions) -> Flags:
    return predictions.cleared


def _macro_f1(weights: Reals, probabilities: Reals, targets: Indices) -> Reals:
    return Tally.of(weights, probabilities, targets).macro_f1()


def _macro_recall(weights: Reals, probabilities: Reals, targets: Indices) -> Reals:
    return Tally.of(weights, probabilities, targets).macro_recall()


def _misses(key: str, title: str, among: Callable[[Predictions], Flags]) -> Figure:
    return Figure(key, title, among, _cleared, lower_is_better=True)


MACRO_AUROC = Figure(
    "macro_auroc", "Macro AUROC", _known, _belief_in_truth, formulas.macro_auroc, by_class=True
)
MACRO_F1 = Figure("macro_f1", "Macro-F1", _known, _right, _macro_f1, by_class=True)

DIAGNOSIS = (
    MACRO_AUROC,
    MACRO_F1,
    Figure("accuracy", "Accuracy", _known, _right),
    Figure("balanced_accuracy", "Balanced accuracy", _known, _right, _macro_recall, by_class=True),
    Figure("ece", "ECE", _known, _belief_in_truth, formulas.ece, lower_is_better=True),
)
CLEARING = (
    _misses("serious_cleared", "Serious cleared", lambda p: p.serious),
    _misses("cancer_cleared", "Cancers cleared", lambda p: p.malignant),
    _misses("melanoma_cleared", "Melanomas cleared", lambda p: p.melanoma),
    Figure("benign_cleared", "Benign cleared", lambda p: ~p.serious, _cleared),
)
FIGURES = (*DIAGNOSIS, *CLEARING)

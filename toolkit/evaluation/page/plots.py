"""The charts of the report."""

from collections.abc import Sequence

import numpy as np
from sklearn.metrics import roc_curve

from toolkit.evaluation.answers import Answers
from toolkit.evaluation.page.chart import Axis, Chart, Line
from toolkit.evaluation.what_if import TradeOff
from toolkit.metrics.formulas import confidence_bins
from toolkit.metrics.intervals import Estimate
from toolkit.runs.record import Epoch

_ENTROPY_BINS = 16


def roc(known: Answers) -> Chart:
    lines = []
    for index, label in enumerate(known.labels):
        actual = known.targets == index
        if actual.any() and not actual.all():
            false, true, _ = roc_curve(actual, known.probabilities[:, index])
            lines.append(Line(label.name, list(zip(false, true, strict=True))))
    across, up = _shares("False alarms (1 - specificity)"), _shares("Sensitivity")
    return Chart("ROC curves: each class against the rest", across, up, lines, diagonal=True)


def reliability(known: Answers, uncalibrated: Answers) -> Chart:
    def line(name: str, answers: Answers) -> Line:
        bins, stated = confidence_bins(answers.probabilities), answers.probabilities.max(1)
        right = answers.probabilities.argmax(1) == answers.targets
        points = [(stated[bins == b].mean(), right[bins == b].mean()) for b in np.unique(bins)]
        return Line(name, points, dots=True)

    lines = [line("Calibrated", known), line("Before calibration", uncalibrated)]
    across, up = _shares("Stated probability of the top class"), _shares("Share that was right")
    return Chart("Reliability", across, up, lines, diagonal=True)


def entropy(known: Answers) -> Chart:
    entropies = np.array([row.result.entropy for row in known.rows])
    right = known.probabilities.argmax(1) == known.targets
    across = Axis.reaching("Entropy, in nats: higher is less sure", entropies.max(initial=0))
    lines = []
    for name, chosen in (("Right", right), ("Wrong", ~right)):
        counts, edges = np.histogram(entropies[chosen], _ENTROPY_BINS, (0, across.end))
        heights = counts.repeat(2) / max(chosen.sum(), 1)
        steps = list(zip(edges.repeat(2), [0, *heights, 0], strict=True))
        lines.append(Line(f"{name} ({chosen.sum():,})", steps, band=steps))
    up = Axis.reaching("Share of those answers", _highest(lines), ".0%")
    return Chart("Entropy of right and wrong answers", across, up, lines)


def missed(steps: Sequence[TradeOff]) -> Chart:
    lines = [
        _banded("The whole rule", steps, [step.serious_cleared for step in steps]),
        _banded("Entropy alone", steps, [step.serious_cleared_by_entropy for step in steps]),
    ]
    up = Axis.reaching("Serious cases cleared", _highest(lines), ".0%")
    return Chart("Serious cases cleared", _rates(steps), up, lines)


def kept(steps: Sequence[TradeOff]) -> Chart:
    lines = [
        _banded("Accuracy", steps, [step.accuracy for step in steps]),
        _banded("Macro-F1", steps, [step.macro_f1 for step in steps]),
    ]
    return Chart("Answers below the threshold", _rates(steps), Axis("Score", 1, 0.2), lines)


def losses(history: Sequence[Epoch]) -> Chart:
    lines = [
        Line("Training", [(e.number, e.loss) for e in history], dots=True),
        Line("Validation", [(e.number, e.validation_loss) for e in history], dots=True),
    ]
    return Chart("Loss", _epochs(history), Axis.reaching("Loss", _highest(lines)), lines)


def learning(history: Sequence[Epoch]) -> Chart:
    line = Line("Validation", [(e.number, e.validation_macro_f1) for e in history], dots=True)
    return Chart("Macro-F1", _epochs(history), Axis("Macro-F1", 1, 0.2), [line])


def _shares(title: str) -> Axis:
    return Axis(title, 1, 0.2, ".0%")


def _rates(steps: Sequence[TradeOff]) -> Axis:
    return Axis.reaching("Referral rate chosen on validation", steps[-1].rate, ".0%")


def _epochs(history: Sequence[Epoch]) -> Axis:
    return Axis.reaching("Epoch", max((epoch.number for epoch in history), default=1), ".0f")


def _banded(name: str, steps: Sequence[TradeOff], figures: Sequence[Estimate]) -> Line:
    pairs = [(step.rate, figure) for step, figure in zip(steps, figures, strict=True)]
    lows = [(rate, x.low) for rate, x in pairs if x.low is not None]
    highs = [(rate, x.high) for rate, x in pairs if x.high is not None]
    points = [(rate, x.value) for rate, x in pairs if x.value is not None]
    return Line(name, points, band=[*lows, *reversed(highs)], dots=True)


def _highest(lines: Sequence[Line]) -> float:
    return max((y for line in lines for _, y in (*line.points, *line.band)), default=0)

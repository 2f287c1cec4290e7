"""The gate that a lossy file must pass, beside the desktop model, on held-out images."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from scipy.stats import betabinom, binom

from toolkit.metrics.figures import MACRO_AUROC
from toolkit.metrics.predictions import Predictions
from toolkit.runs.record import Basis, Guarantee, can_clear

LEAST_LABELS_UNCHANGED = 0.96
MOST_AUROC_LOST = 0.005
# How often chance alone may fail the bounds together, and the comparison of misses.
_FALSE_ALARMS = 0.01


@dataclass(frozen=True)
class Check:
    """One line of the gate's result."""

    subject: str
    found: str
    limit: str
    passed: bool

    def __str__(self) -> str:
        return f"{self.subject}: {self.found} ({self.limit}{'' if self.passed else '; FAILED'})"


def judge(
    exported: Predictions,
    desktop: Predictions,
    guarantees: Sequence[Guarantee],
    miss_rate: float,
    cross_fitted: Predictions | None = None,
) -> list[Check]:
    """Compare two models' answers for the same test images, under the bounds of `guarantees`.

    If those images set the thresholds, the bounds are checked on `cross_fitted` answers.
    """
    # Each bound is about some labels, and rests on a number of calibration lesions.
    # An inherited bound is about other lesions, so only the comparison with the desktop guards it.
    bounds = {g.label: ({g.label}, g.groups) for g in guarantees if g.basis is Basis.OWN}
    if not can_clear(guarantees) or any(g.basis is Basis.POOLED for g in guarantees):
        serious = {label.label for label in exported.classes if label.risk.serious}
        pool = sum(g.groups for g in guarantees if g.basis is not Basis.NONE)
        bounds["all serious classes"] = (serious, pool)

    checks = [_labels(exported, desktop), _auroc(exported, desktop)]
    for name, (labels, fitted) in bounds.items():
        chosen = exported.of_class(*(x for x in exported.classes if x.label in labels))
        file, reference = (cross_fitted or exported).among(chosen), desktop.among(chosen)
        most = most_cleared(file.group_count, fitted, miss_rate, _FALSE_ALARMS / len(bounds))
        cleared = len(_cleared(file))
        found = f"{cleared} of {file.group_count}, desktop {len(_cleared(reference))}"
        checks.append(Check(f"Lesions cleared, {name}", found, f"at most {most}", cleared <= most))
    return [*checks, _new_misses(exported, desktop)]


def most_cleared(lesions: int, calibration_lesions: int, miss_rate: float, chance: float) -> int:
    """Return the count of cleared `lesions` that a sound bound exceeds with at most `chance`.

    The threshold is the k-th lowest of n calibration scores, so the share of new lesions below it
    follows Beta(k, n + 1 - k), and their number the beta-binomial distribution. Comparing the
    cleared share with `miss_rate` itself would fail a sound model nearly half the time.
    """
    rank = math.floor(Fraction(str(miss_rate)) * (calibration_lesions + 1))
    if rank == 0 or lesions == 0:
        return 0
    return int(betabinom.ppf(1 - chance, lesions, rank, calibration_lesions + 1 - rank))


def _labels(exported: Predictions, desktop: Predictions) -> Check:
    same = exported.probabilities.argmax(1) == desktop.probabilities.argmax(1)
    return Check(
        "Labels unchanged",
        f"{same.sum()} of {len(same)}, {same.mean():.1%}",
        f"at least {LEAST_LABELS_UNCHANGED:.0%}",
        bool(same.mean() >= LEAST_LABELS_UNCHANGED),
    )


def _auroc(exported: Predictions, desktop: Predictions) -> Check:
    after, before = MACRO_AUROC.measure(exported).value, MACRO_AUROC.measure(desktop).value
    limit = f"at most {MOST_AUROC_LOST} lost"
    if after is None or before is None:
        return Check("Macro AUROC", "needs test images of two classes", limit, passed=False)
    found = f"{after:.4f}, desktop {before:.4f}"
    return Check("Macro AUROC", found, limit, before - after <= MOST_AUROC_LOST)


def _new_misses(exported: Predictions, desktop: Predictions) -> Check:
    """A sign test. Pairing shows a harm that a hundred lesions are too few to show alone."""
    file, reference = (_cleared(x.among(x.serious)) for x in (exported, desktop))
    lost, gained = len(file - reference), len(reference - file)
    most = int(binom.ppf(1 - _FALSE_ALARMS, lost + gained, 0.5))
    return Check(
        "Serious lesions that only one model clears",
        f"{lost} by this file, {gained} by the desktop",
        f"at most {most} by this file",
        lost <= most,
    )


def _cleared(predictions: Predictions) -> set[str]:
    """Return the lesions of which any image is cleared, as the bound counts them."""
    return set(predictions.groups[predictions.cleared])

"""Split-conformal thresholds, and the prediction sets that they give."""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np
from torch import Tensor

from toolkit.runs.record import lesions_needed
from toolkit.screening.thresholds import ALWAYS, NEVER
from toolkit.screening.uncertainty import safe_log


def fit_prediction_sets(
    probabilities: Tensor,
    targets: Tensor,
    groups: Sequence[str],
    coverage: float,
    parent: Sequence[float] | None = None,
) -> list[float]:
    """Return each class's threshold on minus the log of its probability.

    A class with enough lesions is covered on its own. The others keep the thresholds of `parent`,
    or share the overall one.
    """
    error_rate = float(1 - Fraction(str(coverage)))
    true_scores = safe_log(probabilities.gather(1, targets[:, None]))[:, 0]

    def threshold(rows: list[int], otherwise: float) -> float:
        if len({groups[row] for row in rows}) < lesions_needed(error_rate):
            return otherwise
        return -lower_bound(true_scores[rows].tolist(), error_rate)

    shared = parent or [threshold(list(range(len(targets))), NEVER)] * probabilities.shape[1]
    return [threshold((targets == c).nonzero()[:, 0].tolist(), x) for c, x in enumerate(shared)]


def lower_bound(scores: Sequence[float], error_rate: float) -> float:
    """Return a value that a new score exceeds with a chance of at least 1 - `error_rate`."""
    rank = math.floor(Fraction(str(error_rate)) * (len(scores) + 1))
    if rank == 0:
        return ALWAYS
    # One float32 step down, so that a tie is on the safe side.
    return float(np.nextafter(np.float32(sorted(scores)[rank - 1]), np.float32(ALWAYS)))

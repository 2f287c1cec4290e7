"""The stages at which a runtime can depart from the desktop, and what is found at each."""

from dataclasses import dataclass
from enum import StrEnum


class Stage(StrEnum):
    """In the order in which one causes the next, so the first to differ is where to look."""

    MANIFEST = "manifest"
    DECODE = "decode"
    CROP = "crop"
    PIXELS = "pixels"
    PROBABILITIES = "probabilities"
    CONCERN = "concern"
    ENTROPY = "entropy"
    ALEATORIC = "aleatoric"
    EPISTEMIC = "epistemic"
    SCORES = "scores"
    THRESHOLDS = "thresholds"
    LABEL = "label"
    DECISION = "decision"
    REASONS = "reasons"
    PREDICTION_SET = "prediction_set"
    HEATMAP = "heatmap"
    RESULT = "result"
    LESION = "lesion"
    PRECISION = "precision"
    SELF_TEST = "self_test"
    LATENCY = "latency"


class Agreement(StrEnum):
    SAME = "same"
    EXCUSED = "excused"
    """It differs for a cause that two right implementations can't avoid, and is reported."""
    DIFFERENT = "different"


@dataclass(frozen=True)
class Finding:
    stage: Stage
    verdict: Agreement
    detail: str = ""
    gap: float | None = None
    """The largest difference, where the stage is a number."""
    image: str | None = None


def judged(stage: Stage, fault: str | None, gap: float | None = None) -> Finding:
    """Return a finding that is `SAME` unless there is a `fault`."""
    return Finding(stage, Agreement.DIFFERENT if fault else Agreement.SAME, fault or "", gap)

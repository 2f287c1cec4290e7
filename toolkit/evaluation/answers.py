"""What a run said of some cases, beside the truth."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from itertools import compress

import numpy as np
import torch

from toolkit.data.cases import Case
from toolkit.labels import Label, Risk
from toolkit.metrics.intervals import Flags, Indices, Reals, Share, share
from toolkit.runs.label_matching import true_labels
from toolkit.runs.run import Run
from toolkit.screening.graph import as_arrays
from toolkit.screening.predictor import RawOutputs
from toolkit.screening.result import Decision, Reason, Result
from toolkit.screening.signature import Floats


class Outcome(StrEnum):
    """What a result means for the patient."""

    CLEARED = "cleared"
    SENT_ON = "sent_on"
    """Accepted with a serious label."""
    REFERRED = "referred"
    RETAKEN = "retaken"

    @classmethod
    def of(cls, result: Result) -> "Outcome":
        if result.decision is Decision.ACCEPT:
            return cls.CLEARED if result.cleared else cls.SENT_ON
        return cls.REFERRED if result.decision is Decision.REFER else cls.RETAKEN


@dataclass(frozen=True)
class Answer:
    case: Case
    truth: Label
    """One of the model's labels, or one that it lacks."""
    result: Result
    heatmap: Floats


@dataclass(frozen=True)
class Answers:
    """N answers, and arrays with one row for each."""

    labels: tuple[Label, ...]
    rows: Sequence[Answer]

    def __len__(self) -> int:
        return len(self.rows)

    def among(self, chosen: Iterable[bool]) -> "Answers":
        return Answers(self.labels, list(compress(self.rows, chosen)))

    def of_class(self, label: Label) -> "Answers":
        return self.among(row.truth.label == label.label for row in self.rows)

    @cached_property
    def known(self) -> "Answers":
        """Those whose true class is one of the model's. Only they have `targets`."""
        return self.among(row.truth in self.labels for row in self.rows)

    @cached_property
    def classes(self) -> list[Label]:
        """The model's labels, then any others that occur."""
        others = {row.truth for row in self.rows} - set(self.labels)
        return [*self.labels, *sorted(others, key=lambda label: label.label)]

    @cached_property
    def groups(self) -> Indices:
        return np.unique([row.case.group for row in self.rows], return_inverse=True)[1]

    @property
    def lesions(self) -> int:
        return len(np.unique(self.groups))

    @cached_property
    def targets(self) -> Indices:
        places = {label.label: place for place, label in enumerate(self.labels)}
        return np.array([places[row.truth.label] for row in self.rows], np.intp)

    @cached_property
    def probabilities(self) -> Reals:
        values = [list(row.result.probabilities.values()) for row in self.rows]
        return np.reshape(values, (len(self), len(self.labels)))

    @cached_property
    def serious(self) -> Flags:
        return np.array([row.truth.risk.serious for row in self.rows], bool)

    @cached_property
    def malignant(self) -> Flags:
        return np.array([row.truth.risk is Risk.MALIGNANT for row in self.rows], bool)

    def ended(self, outcome: Outcome) -> Flags:
        return np.array([Outcome.of(row.result) is outcome for row in self.rows], bool)

    def gave(self, reason: Reason) -> Flags:
        return np.array([reason in row.result.reasons for row in self.rows], bool)

    def share(self, outcome: Outcome) -> Share:
        return share(self.ended(outcome), self.groups)

    def serious_cleared(self) -> Share:
        return self.among(self.serious).share(Outcome.CLEARED)

    def benign_cleared(self) -> Share:
        return self.among(~self.serious).share(Outcome.CLEARED)


@torch.no_grad()
def decide(
    run: Run,
    cases: Sequence[Case],
    raw: RawOutputs,
    short_sides: Sequence[int] | None = None,
) -> Answers:
    """Return the run's answers for `observation`. `short_sides` replace the cases' own."""
    outputs = as_arrays(run.graph.decision_rule(raw))
    truths = true_labels(cases, run.labels, run.recipe.risks)
    sides = short_sides or [case.picture.short_side for case in cases]
    results = (
        run.signature.result(outputs, row, case.sample.image, sides[row])
        for row, case in enumerate(cases)
    )
    return Answers(run.labels, list(map(Answer, cases, truths, results, outputs.heatmap)))

"""Running a run's networks over some cases once, and deciding under any settings."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import torch

from toolkit.data.cases import Case
from toolkit.metrics.predictions import Predictions
from toolkit.runs.label_matching import true_labels
from toolkit.runs.record import Calibration
from toolkit.runs.run import Run
from toolkit.screening.graph import as_arrays
from toolkit.screening.inference import infer, merged
from toolkit.screening.predictor import RawOutputs
from toolkit.screening.signature import Floats, Outputs
from toolkit.screening.thresholds import Scaling

SAMPLE_COUNTS = (1, 10, 20, 50, 100)


@dataclass(frozen=True)
class ScreenedCases:
    """One pass of each network, with enough dropout samples for each of `SAMPLE_COUNTS`."""

    run: Run
    cases: Sequence[Case]
    member_outputs: Sequence[RawOutputs]

    @classmethod
    def of(cls, run: Run, cases: Sequence[Case]) -> "ScreenedCases":
        predictor = run.predictor.resampled(max(run.recipe.samples, *SAMPLE_COUNTS))
        return cls(run, cases, [infer(x, cases, "Screening") for x in predictor.members])

    @cached_property
    def predictions(self) -> Predictions:
        """What the run really says."""
        return decide(self.run, self.cases, self._raw)

    @cached_property
    def uncalibrated(self) -> Predictions:
        unit = Scaling(temperature=1, bias=(0,) * len(self.run.labels))
        return self.under(lambda calibration: calibration.model_copy(update={"scaling": unit}))

    def under(self, change: Callable[[Calibration], Calibration]) -> Predictions:
        run = replace(self.run, calibration=change(self.run.calibration))
        return decide(run, self.cases, self._raw)

    def with_samples(self, samples: int) -> Predictions:
        return decide(self.run, self.cases, self._merged(samples))

    @cached_property
    def _raw(self) -> RawOutputs:
        return self._merged(self.run.recipe.samples)

    def _merged(self, samples: int) -> RawOutputs:
        fewer = [x._replace(logits=x.logits[:, :samples]) for x in self.member_outputs]
        return merged(self.run.predictor.merge, fewer)


@torch.no_grad()
def decide(
    run: Run, cases: Sequence[Case], raw: RawOutputs, short_sides: Sequence[int] | None = None
) -> Predictions:
    """Return the run's predictions, given `raw`. `short_sides` replace the cases' own."""
    return read_outputs(run, cases, as_arrays(run.graph.decision_rule(raw)), short_sides)


def read_outputs(
    run: Run,
    cases: Sequence[Case],
    outputs: Outputs[Floats],
    short_sides: Sequence[int] | None = None,
) -> Predictions:
    """Return the predictions that a graph's `outputs` hold, one row for each case."""
    sides = short_sides or [case.picture.short_side for case in cases]
    results = [
        run.signature.result(outputs, row, case.sample.image, sides[row])
        for row, case in enumerate(cases)
    ]
    truths = true_labels(cases, run.labels, run.recipe.risks)
    return Predictions.of(run.labels, cases, truths, results, list(outputs.heatmap))

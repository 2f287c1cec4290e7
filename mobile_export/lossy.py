"""A run at a lower precision: calibrated on what it then observes, and judged as a file."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from torch import Tensor, nn

from mobile_export.gate import Check, judge
from mobile_export.targets import Graph, Target
from toolkit.calibration.fit import fit_calibration
from toolkit.calibration.validation import infer_validation
from toolkit.data.cases import Case
from toolkit.data.dataset import DataSource
from toolkit.ensembles.ensemble import Ensemble
from toolkit.errors import InputError
from toolkit.evaluation.answers import Answer, Answers, Outcome, decide
from toolkit.evaluation.classification import classify
from toolkit.progress import say, track
from toolkit.runs.held_out import hold_out
from toolkit.runs.run import Run
from toolkit.screening.graph import ScreeningGraph
from toolkit.screening.inference import infer
from toolkit.screening.predictor import Predictor, RawOutputs


@dataclass(frozen=True)
class GateResult:
    """How an exported file did on the test split."""

    checks: Sequence[Check]
    metrics: dict[str, Any]
    """The file's own figures, under the names of `metrics.json`."""

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.checks)


@dataclass(frozen=True)
class Refitted:
    source: Run
    run: Run
    """The same weights, with the calibration of the lower precision."""
    graph: ScreeningGraph
    """Computes here what the file will."""
    test: Sequence[Case]

    def judge(self, file: Graph) -> GateResult:
        """Run the exported `file` and the desktop model on the test split, and compare them."""
        say(f"Judging the exported file on {len(self.test)} test images")
        raw = infer(self.source.predictor, self.test, "Desktop")
        desktop = decide(self.source, self.test, raw)
        rows = [self._answer(file, row) for row in track(desktop.rows, "Exported file")]
        exported, run = Answers(self.run.labels, rows), self.run
        checks = judge(exported, desktop, run.calibration.guarantees, run.recipe.miss_rate)
        return GateResult(checks, _metrics(exported, run))

    def _answer(self, file: Graph, desktop: Answer) -> Answer:
        case = desktop.case
        outputs = file(case.picture.pixels())
        result = self.run.signature.result(outputs, 0, case.sample.image, case.picture.short_side)
        return Answer(case, desktop.truth, result, outputs.heatmap[0])


def refit(run: Run, target: Target, precision: str, data: DataSource | None) -> Refitted:
    """Fit the calibration and every threshold again, on the run's own validation split."""
    held_out = hold_out(run, data)
    if held_out.own is None:
        # Calibrating on other data would move the labels too, and hide what the precision did.
        place = held_out.source.paths[0]
        raise InputError(
            f"{precision} is calibrated and judged on the data that the run was made from, and "
            f"{place} is other data. Give that data, or make a run for this data first: "
            f"`toolkit calibrate RUN --data {place} --out NEW`, and export NEW."
        )
    cases = held_out.own.validation
    say(f"Calibrating in {precision} on {len(cases)} validation images")
    simulate = cache(lambda member: target.simulate(member, run.recipe.canvas, precision))
    raw = infer_validation(run.predictor, cases, run.labels, run.recipe, simulate)
    if not all(part.isfinite().all() for part in raw):
        raise InputError(f"This model overflows in {precision}. Export it in fp32.")
    new = replace(run, calibration=fit_calibration(raw, cases, run.labels, run.recipe))
    predictor = _Simulated(run.predictor, [simulate(member) for member in run.predictor.members])
    return Refitted(run, new, ScreeningGraph(predictor, new.graph.decision_rule), held_out.own.test)


class _Simulated(nn.Module):
    """An observer with stand-ins for its members."""

    def __init__(self, predictor: Predictor | Ensemble, members: Sequence[nn.Module]) -> None:
        super().__init__()
        self._merge, self.members = predictor.merge, nn.ModuleList(members)

    def forward(self, canvases: Tensor) -> RawOutputs:
        return self._merge([member(canvases) for member in self.members])


def _metrics(answers: Answers, run: Run) -> dict[str, Any]:
    # The file gives no uncalibrated probabilities, so their one figure is left out.
    figures = classify(answers, answers, run.calibration.priors)
    return {
        "images": len(answers),
        **figures.model_dump(exclude={"ece_uncalibrated"}),
        **{outcome.value: answers.share(outcome).model_dump() for outcome in Outcome},
        "cancer_cleared": answers.among(answers.malignant).share(Outcome.CLEARED).model_dump(),
        "serious_cleared": answers.serious_cleared().model_dump(),
        "benign_cleared": answers.benign_cleared().model_dump(),
    }

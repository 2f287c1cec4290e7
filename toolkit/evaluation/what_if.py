"""The same observation, decided under other settings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from toolkit.data.cases import Case
from toolkit.evaluation.answers import Answers, Outcome, decide
from toolkit.evaluation.classification import accuracy, ece, macro_auroc, macro_f1
from toolkit.frozen import Frozen
from toolkit.metrics.intervals import Estimate, Share, share
from toolkit.runs.record import Referral
from toolkit.runs.run import Run
from toolkit.screening.inference import infer, merged
from toolkit.screening.predictor import RawOutputs
from toolkit.screening.result import Reason
from toolkit.screening.thresholds import Scaling

SAMPLE_COUNTS = (1, 10, 20, 50, 100)


class TradeOff(Frozen):
    """The figures under the entropy threshold that refers `rate` of the validation images."""

    rate: float
    unsure: Share
    """Above that threshold."""
    accuracy: Estimate
    macro_f1: Estimate
    macro_auroc: Estimate
    """These three are of the images below it."""
    serious_cleared_by_entropy: Share
    """If entropy alone decided."""
    serious_cleared: Share
    benign_cleared: Share
    """These two are under the whole decision rule."""


class Sampling(Frozen):
    """The figures with this many dropout samples, under the run's own thresholds."""

    samples: int
    ece: Estimate
    unsure: Share
    referred: Share
    serious_cleared: Share


@dataclass(frozen=True)
class Observed:
    """One pass of each network over some cases, with dropout samples for every question."""

    run: Run
    cases: Sequence[Case]
    members: Sequence[RawOutputs]

    @classmethod
    def of(cls, run: Run, cases: Sequence[Case]) -> "Observed":
        predictor = run.predictor.resampled(max(run.recipe.samples, *SAMPLE_COUNTS))
        return cls(run, cases, [infer(x, cases, "Screening") for x in predictor.members])

    def answers(self) -> Answers:
        """Return what the run really says."""
        return self._decided(self.run)

    def uncalibrated(self) -> Answers:
        unit = Scaling(temperature=1, bias=(0,) * len(self.run.labels))
        return self._decided(self._changed(scaling=unit))

    def trade_off(self, referral: Referral) -> TradeOff:
        own = self.run.calibration.thresholds
        thresholds = own.model_copy(update={"entropy": referral.threshold})
        answers = self._decided(self._changed(thresholds=thresholds))
        unsure = answers.gave(Reason.HIGH_ENTROPY)
        kept, serious = answers.among(~unsure), answers.serious
        benign = np.array([not label.risk.serious for label in answers.labels])
        passed = benign[answers.probabilities.argmax(1)] & ~unsure
        return TradeOff(
            rate=referral.rate,
            unsure=share(unsure, answers.groups),
            accuracy=accuracy(kept),
            macro_f1=macro_f1(kept),
            macro_auroc=macro_auroc(kept),
            serious_cleared_by_entropy=share(passed[serious], answers.groups[serious]),
            serious_cleared=answers.serious_cleared(),
            benign_cleared=answers.benign_cleared(),
        )

    def sampling(self, samples: int) -> Sampling:
        answers = self._decided(self.run, samples)
        return Sampling(
            samples=samples,
            ece=ece(answers),
            unsure=share(answers.gave(Reason.HIGH_ENTROPY), answers.groups),
            referred=answers.share(Outcome.REFERRED),
            serious_cleared=answers.serious_cleared(),
        )

    def _changed(self, **settings: Frozen) -> Run:
        return replace(self.run, calibration=self.run.calibration.model_copy(update=settings))

    def _decided(self, run: Run, samples: int | None = None) -> Answers:
        count = samples or run.recipe.samples
        fewer = [x._replace(logits=x.logits[:, :count]) for x in self.members]
        return decide(run, self.cases, merged(run.predictor, fewer))

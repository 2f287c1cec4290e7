"""Each entry's figure, and its paired difference from the first entry's."""

import math
from collections import defaultdict
from collections.abc import Sequence
from enum import StrEnum

import numpy as np

from toolkit.metrics.figures import Figure
from toolkit.metrics.intervals import Estimate, Reals, estimate
from toolkit.metrics.predictions import Predictions

# Five lesions can all fall one way with a chance of 1 in 16, whatever the bootstrap says.
FEWEST_DIFFERING = 6
_ROUNDING = 1e-12


class Verdict(StrEnum):
    BETTER = "better"
    WORSE = "worse"
    WITHIN_NOISE = "within_noise"
    """The interval holds zero."""
    TOO_FEW_DIFFER = "too_few_differ"
    """It doesn't, but rests on so few lesions that resampling is too sure of itself."""
    WITHIN_TRAINING_NOISE = "within_training_noise"
    """It doesn't, but repeated trainings differ about as much."""

    @property
    def words(self) -> str:
        return self.replace("_", " ")


class Difference(Estimate):
    """An entry's figure minus the first entry's, on the same resamples of lesions."""

    verdict: Verdict


class EntryFigure(Estimate):
    """An entry's figure: the mean over its folds of the mean over their seeds."""

    images: int
    """How many count in it."""
    runs: tuple[float | None, ...]
    spread: float | None
    """The standard deviation of those."""
    difference: Difference | None


def rank(figure: Figure, entries: Sequence[Sequence[Predictions]]) -> list[EntryFigure]:
    """Return the figure of each entry. All must have been judged on the same images."""
    counted = [[figure.counted(run).sorted() for run in runs] for runs in entries]
    pool = Predictions.pooled(counted[0])
    scores = [_Score(figure, runs, pool) for runs in counted]
    return [
        EntryFigure(
            **dict(figure.with_interval(score, pool)),
            images=len(pool.images),
            runs=tuple(map(score.of_run, runs)),
            spread=score.spread(),
            difference=score.minus(scores[0]) if place else None,
        )
        for place, (score, runs) in enumerate(zip(scores, counted, strict=True))
    ]


class _Score:
    """One entry's figure, as a statistic of the N images that any of its runs was judged on."""

    def __init__(self, figure: Figure, runs: Sequence[Predictions], pool: Predictions) -> None:
        self.figure, self.pool = figure, pool
        repeats: dict[tuple[str, ...], list[Predictions]] = defaultdict(list)
        for run in runs:
            repeats[tuple(run.images)].append(run)
        # Each fold is its places among the N images, and the runs that were judged on them.
        self.folds = [(np.searchsorted(pool.images, x), same) for x, same in repeats.items() if x]
        each = [[x for x in map(self.of_run, same) if x is not None] for _, same in self.folds]
        self.values = [np.array(values) for values in each if values]

    def __call__(self, weights: Reals) -> Reals:
        """A fold that lacks the figure in some resample is left out of that resample's mean."""
        each = [
            np.mean([self.figure.of(weights.take(places, axis=1), run) for run in same], axis=0)
            for places, same in self.folds
        ]
        return np.asarray(np.nansum(each, axis=0) / np.isfinite(each).sum(0))

    def of_run(self, run: Predictions) -> float | None:
        if not len(run.images):
            return None
        with np.errstate(invalid="ignore", divide="ignore"):
            value = self.figure.of(np.ones((1, len(run.images))), run).item()
        return value if math.isfinite(value) else None

    def spread(self) -> float | None:
        values = [value for fold in self.values for value in fold]
        return float(np.std(values, ddof=1)) if len(values) > 1 else None

    def minus(self, first: "_Score") -> Difference | None:
        found = estimate(lambda weights: self(weights) - first(weights), self.pool.groups)
        if found.value is None:
            return None
        ends = [x for x in (found.low, found.value, found.high) if x is not None]
        differing = np.abs(self._marks() - first._marks()) > _ROUNDING
        if min(ends) <= _ROUNDING and max(ends) >= -_ROUNDING:
            verdict = Verdict.WITHIN_NOISE
        elif self.pool.among(differing).group_count < FEWEST_DIFFERING:
            verdict = Verdict.TOO_FEW_DIFFER
        elif abs(found.value) <= 2 * _training_error(self.values, first.values):
            verdict = Verdict.WITHIN_TRAINING_NOISE
        else:
            better = (found.value < 0) is self.figure.lower_is_better
            verdict = Verdict.BETTER if better else Verdict.WORSE
        return Difference(**dict(found), verdict=verdict)

    def _marks(self) -> Reals:
        marks = np.zeros(len(self.pool.groups))
        for places, same in self.folds:
            marks[places] = np.mean([self.figure.marks(run) for run in same], axis=0)
        return marks


def _training_error(*entries: Sequence[Reals]) -> float:
    """Return the standard error of a difference between entries that is due to training's luck.

    Each entry is its runs' figures, fold by fold. The variance is pooled over the runs that
    share their images. With no such runs it is unknown, and this returns zero.
    """
    folds = [fold for entry in entries for fold in entry]
    freedom = sum(len(fold) - 1 for fold in folds)
    variance = sum(len(fold) * float(fold.var()) for fold in folds) / freedom if freedom else 0
    shares = sum(1 / len(fold) / len(entry) ** 2 for entry in entries for fold in entry)
    return math.sqrt(variance * shares)

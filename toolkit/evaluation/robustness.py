"""Screening a few photos again, varied or spoiled. Each change costs another backbone pass."""

import math
from collections import Counter
from collections.abc import Callable, Iterator

import numpy as np
import torch

from toolkit.evaluation.answers import Answers, Outcome, decide
from toolkit.evaluation.corruptions import CORRUPTIONS, shrink
from toolkit.evaluation.perturbations import PERTURBATIONS
from toolkit.frozen import Frozen
from toolkit.metrics.formulas import macro_auroc
from toolkit.metrics.intervals import Estimate, Reals, Share, estimate
from toolkit.pictures.decode import Pixels, decode
from toolkit.pictures.resize import area_resize
from toolkit.progress import track
from toolkit.runs.run import Run
from toolkit.screening.predictor import RawOutputs

# Blurring a larger photo takes seconds, and no canvas could show the difference.
_LARGEST_SPOILED = 1200


class PerturbationFigures(Frozen):
    """How far answers move. An image's change is the largest over its classes' probabilities."""

    description: str
    images: int
    mean_change: Estimate
    worst_change: float
    auroc_loss: Estimate
    """The macro AUROC of the photos as they were, less that of the same photos changed."""


class CorruptionFigures(Frozen):
    """Where serious cases end when their photo is spoiled."""

    description: str
    cleared: Share
    retaken: Share


def steadiness(run: Run, answers: Answers, most: int) -> dict[str, PerturbationFigures]:
    """Try each variation on at most `most` of the images."""
    before = _drawn(answers, most)
    if not before.rows:
        return {}
    # Rare classes were drawn more often, and count for that much less.
    sizes, drawn = (Counter(row.truth for row in part.rows) for part in (answers, before))
    weights = np.array([sizes[row.truth] / drawn[row.truth] for row in before.rows])
    afters = _screened(run, before, lambda photo: (v.change(photo) for v in PERTURBATIONS))
    return {
        perturbation.name: _compared(perturbation.description, before, after, weights)
        for perturbation, after in zip(PERTURBATIONS, afters, strict=True)
    }


def spoiling(run: Run, answers: Answers, most: int) -> dict[str, CorruptionFigures]:
    """Try each spoiling on at most `most` of the serious cases. `none` has them unspoiled."""
    serious = answers.among(answers.serious)
    before = serious.among(_shuffled(len(serious)) < most)
    if not before.rows:
        return {}

    def spoiled(photo: Pixels) -> Iterator[Pixels]:
        smaller = shrink(photo, _LARGEST_SPOILED)
        return (spoil(smaller) for spoil in CORRUPTIONS)

    kinds = {"none": "Not spoiled"} | {spoil.name: spoil.description for spoil in CORRUPTIONS}
    afters = [before, *_screened(run, before, spoiled)]
    return {
        name: CorruptionFigures(
            description=description,
            cleared=after.share(Outcome.CLEARED),
            retaken=after.share(Outcome.RETAKEN),
        )
        for (name, description), after in zip(kinds.items(), afters, strict=True)
    }


def _shuffled(count: int) -> np.ndarray:
    return np.random.default_rng(0).permutation(count)


def _drawn(answers: Answers, most: int) -> Answers:
    """Draw from each class by the square root of its size, since AUROC needs the rare ones."""
    sizes = Counter(row.truth for row in answers.rows)
    taken: Counter[str] = Counter()
    turns = np.zeros(len(answers))
    for index in _shuffled(len(answers)):
        truth = answers.rows[index].truth
        turns[index] = taken[truth.label] / math.sqrt(sizes[truth])
        taken[truth.label] += 1
    return answers.among(turns.argsort(kind="stable").argsort() < most)


@torch.no_grad()
def _screened(
    run: Run, answers: Answers, versions: Callable[[Pixels], Iterator[Pixels]]
) -> list[Answers]:
    """Return the answers for each of the `versions` of the original photos."""
    cases, canvas = [row.case for row in answers.rows], run.signature.canvas
    member_outputs, sides = [], []
    for case in track(cases, "Changing photos"):
        canvases = []
        for photo in versions(decode(case.sample.path)):
            canvases.append(area_resize(photo, canvas, canvas))
            sides.append(min(photo.shape[:2]))
        member_outputs.append(run.predictor(torch.from_numpy(np.stack(canvases))))
    joined, count = RawOutputs.joined(member_outputs), len(sides) // len(cases)
    return [
        decide(run, cases, joined.rows(slice(i, None, count)), sides[i::count])
        for i in range(count)
    ]


def _compared(
    description: str, before: Answers, after: Answers, weights: Reals
) -> PerturbationFigures:
    changes = np.abs(after.probabilities - before.probabilities).max(1)
    known = [row.truth in before.labels for row in before.rows]

    def loss(counts: Reals) -> Reals:
        first, second = (
            macro_auroc(counts * weights[known], part.known.probabilities, part.known.targets)
            for part in (before, after)
        )
        return first - second

    return PerturbationFigures(
        description=description,
        images=len(before),
        mean_change=estimate(lambda n: n @ (weights * changes) / (n @ weights), before.groups),
        worst_change=changes.max(),
        auroc_loss=estimate(loss, before.known.groups),
    )

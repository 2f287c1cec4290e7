"""Screening a few photos again, perturbed or corrupted. Each change costs another pass."""

import math
from collections import Counter
from collections.abc import Callable, Iterator

import numpy as np
import torch

from toolkit.corruptions.changes import shrink
from toolkit.corruptions.kinds import HELD_OUT, LEARNED, TOO_SMALL
from toolkit.evaluation.perturbations import PERTURBATIONS
from toolkit.evaluation.screened import ScreenedCases
from toolkit.metrics.figures import MACRO_AUROC
from toolkit.metrics.intervals import Reals, estimate
from toolkit.metrics.predictions import Outcome, Predictions
from toolkit.metrics.schema import CorruptionFigures, PerturbationFigures
from toolkit.pictures.decode import Pixels, decode
from toolkit.progress import track
from toolkit.screening.inference import accelerated
from toolkit.screening.predictor import RawOutputs

# Blurring a larger photo takes seconds, and no canvas could show the difference.
_LARGEST_CORRUPTED = 1200
CORRUPTIONS = (*LEARNED, TOO_SMALL, *HELD_OUT)


def perturbation_figures(screened: ScreenedCases, most: int) -> dict[str, PerturbationFigures]:
    """Try each perturbation on at most `most` of the images."""
    before = _drawn(screened.predictions, most)
    if not before:
        return {}
    # Rare classes were drawn more often, and count for that much less.
    sizes, drawn = Counter(screened.predictions.truths), Counter(before.truths)
    weights = np.array([sizes[truth] / drawn[truth] for truth in before.truths])
    afters = _changed(screened, before, lambda photo: (x.change(photo) for x in PERTURBATIONS))
    return {
        perturbation.name: _compared(perturbation.description, before, after, weights)
        for perturbation, after in zip(PERTURBATIONS, afters, strict=True)
    }


def corruption_figures(screened: ScreenedCases, most: int) -> dict[str, CorruptionFigures]:
    """Try each corruption on at most `most` of the serious cases. `none` has them as they are."""
    serious = screened.predictions.among(screened.predictions.serious)
    before = serious.among(_shuffled(len(serious)) < most)
    if not before:
        return {}

    random = np.random.default_rng(0)

    def corrupted(photo: Pixels) -> Iterator[Pixels]:
        smaller = shrink(photo, _LARGEST_CORRUPTED)
        return (corruption(smaller, random) for corruption in CORRUPTIONS)

    kinds = {"none": "Not spoiled"} | {x.name: x.description for x in CORRUPTIONS}
    afters = [before, *_changed(screened, before, corrupted)]
    return {
        name: CorruptionFigures(
            description=description,
            cleared=after.share(after.cleared),
            retaken=after.share(after.ended(Outcome.RETAKEN)),
        )
        for (name, description), after in zip(kinds.items(), afters, strict=True)
    }


def _shuffled(count: int) -> np.ndarray:
    return np.random.default_rng(0).permutation(count)


def _drawn(predictions: Predictions, most: int) -> Predictions:
    """Draw from each class by the square root of its size, since AUROC needs the rare ones."""
    sizes = Counter(predictions.truths)
    taken: Counter[str] = Counter()
    turns = np.zeros(len(predictions))
    for index in _shuffled(len(predictions)):
        truth = predictions.truths[index]
        turns[index] = taken[truth.label] / math.sqrt(sizes[truth])
        taken[truth.label] += 1
    return predictions.among(turns.argsort(kind="stable").argsort() < most)


@torch.no_grad()
def _changed(
    screened: ScreenedCases, chosen: Predictions, versions: Callable[[Pixels], Iterator[Pixels]]
) -> list[Predictions]:
    """Return the predictions for each of the `versions` of the original photos."""
    run, cases = screened.run, chosen.cases
    predict, batches, crops = accelerated(run.predictor), [], []
    for case in track(cases, "Changing photos"):
        canvases = []
        for photo in versions(decode(case.sample.path)):
            canvas, crop = run.recipe.preprocessing.apply(photo)
            canvases.append(canvas)
            crops.append(crop)
        batches.append(predict(torch.from_numpy(np.stack(canvases))))
    joined, count = RawOutputs.joined(batches), len(crops) // len(cases)
    return [
        screened.decide(cases, joined.rows(slice(i, None, count)), crops[i::count])
        for i in range(count)
    ]


def _compared(
    description: str, before: Predictions, after: Predictions, weights: Reals
) -> PerturbationFigures:
    changes = np.abs(after.probabilities - before.probabilities).max(1)
    first, second = MACRO_AUROC.counted(before), MACRO_AUROC.counted(after)

    def loss(counts: Reals) -> Reals:
        weighed = counts * weights[before.known]
        return MACRO_AUROC.of(weighed, first) - MACRO_AUROC.of(weighed, second)

    return PerturbationFigures(
        description=description,
        images=len(before),
        mean_change=estimate(lambda n: n @ (weights * changes) / (n @ weights), before.groups),
        worst_change=changes.max(),
        auroc_loss=estimate(loss, first.groups),
    )

"""Judging models whose labels differ by one truth."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from toolkit.labels import Label, Risk
from toolkit.metrics.predictions import Predictions
from toolkit.runs.label_matching import match

# A risk that some model knows beats an unknown one, and then the more serious one counts.
_PRECEDENCE = (Risk.MALIGNANT, Risk.PRECANCEROUS, Risk.BENIGN, Risk.UNKNOWN)


def shared_labels(models: Sequence[Sequence[Label]]) -> list[Label]:
    """Return those of the first model's labels that all `models` have, in any spelling."""
    return [x for x in models[0] if all(_counterpart(x, models[0], own) for own in models)]


def on_one_truth(entries: Sequence[Sequence[Predictions]]) -> list[list[Predictions]]:
    """Return the predictions with one true class and risk for each image.

    Only the shared labels can then be right, so the figures of diagnosis count the same images
    for every model. A model that names a class which another lacks is wrong on those.
    """
    every = [predictions for entry in entries for predictions in entry]
    first, shared = every[0].labels, shared_labels([x.labels for x in every])
    readings: dict[str, list[Label]] = defaultdict(list)
    for predictions in every:
        for image, truth in zip(predictions.images, predictions.truths, strict=True):
            readings[image].append(truth)
    truths = {
        image: own[0].model_copy(update={"risk": min((x.risk for x in own), key=_PRECEDENCE.index)})
        for image, own in readings.items()
    }

    def judged(predictions: Predictions) -> Predictions:
        names = {_counterpart(label, first, predictions.labels): label for label in shared}
        # No image is of a class without a name.
        labels = (names.get(x) or x.model_copy(update={"label": ""}) for x in predictions.labels)
        own = [truths[image] for image in predictions.images]
        return replace(predictions, labels=tuple(labels), truths=own)

    return [list(map(judged, entry)) for entry in entries]


def _counterpart(label: Label, own: Sequence[Label], others: Sequence[Label]) -> Label | None:
    """Return the one of `others` that is `label`, and is no other of its `own` model's labels."""
    found = match(label.label, others)
    return found if found and match(found.label, own) == label else None

"""Results by risk, by diagnosis, and by the traits of patient and picture."""

from collections import Counter

import numpy as np

from toolkit.data.dataset import Trait
from toolkit.labels import Label
from toolkit.metrics import figures
from toolkit.metrics.intervals import Share
from toolkit.metrics.predictions import Outcome, Predictions
from toolkit.metrics.schema import ClassFigures, Outcomes, Subgroup

FEW_LESIONS = 30
"""A group with fewer lesions than this is marked as small."""
_AGE_BANDS = {20: "0 to 19", 40: "20 to 39", 60: "40 to 59", 80: "60 to 79", np.inf: "80 and over"}
# A column of free text would otherwise give each patient a row.
_MOST_GROUPS = 20
_OTHERS, _MISSING = "(all others)", "(not recorded)"


def outcomes(predictions: Predictions) -> Outcomes:
    return Outcomes(
        images=len(predictions),
        lesions=predictions.group_count,
        small=predictions.group_count < FEW_LESIONS,
        **{figure.key: figure.count(predictions) for figure in figures.OUTCOMES.values()},
    )


def set_coverage(predictions: Predictions) -> Share:
    """Return how often the prediction set holds the true label, where the model has that."""
    known = predictions.among(predictions.known)
    pairs = zip(known.truths, known.results, strict=True)
    return known.share(np.array([x.label in result.prediction_set for x, result in pairs], bool))


def class_figures(predictions: Predictions, label: Label) -> ClassFigures:
    own, labels = predictions.among(predictions.of_class(label)), predictions.labels
    tops = np.bincount(own.probabilities.argmax(1), minlength=len(labels))
    found = ClassFigures(
        **dict(outcomes(own)),
        name=label.name,
        risk=label.risk,
        known=label in labels,
        called={other.label: int(n) for other, n in zip(labels, tops, strict=True)},
    )
    if not found.known:
        return found
    index = labels.index(label)
    others = predictions.among(predictions.known & ~predictions.of_class(label))
    auroc = figures.auroc(
        "auroc",
        "AUROC",
        lambda p: p.known,
        lambda p: p.probabilities[:, index],
        lambda p: p.targets == index,
    )
    estimates = {
        "sensitivity": own.share(own.right),
        "specificity": others.share(others.probabilities.argmax(1) != index),
        "auroc": auroc.measure(predictions),
        "set_coverage": set_coverage(own),
    }
    return found.model_copy(update=estimates)


def subgroups(predictions: Predictions, trait: Trait) -> dict[str, Subgroup]:
    """Return the results for each value of `trait`, or nothing if no image has one."""
    texts = [case.sample.traits.get(trait) for case in predictions.cases]
    values = [_age_band(text) if text and trait is Trait.AGE else text for text in texts]
    largest = [value for value, _ in Counter(filter(None, values)).most_common(_MOST_GROUPS)]
    names = [(value if value in largest else _OTHERS) if value else _MISSING for value in values]
    return {
        group: _subgroup(predictions.among(np.array(names) == group))
        for group in (*sorted(largest), _OTHERS, _MISSING)
        if largest and group in names
    }


def _age_band(years: str) -> str:
    return next(band for limit, band in _AGE_BANDS.items() if float(years) < limit)


def _subgroup(predictions: Predictions) -> Subgroup:
    return Subgroup(
        images=len(predictions),
        lesions=predictions.group_count,
        small=predictions.group_count < FEW_LESIONS,
        few_serious=predictions.among(predictions.serious).group_count < FEW_LESIONS,
        serious_cleared=figures.SERIOUS_CLEARED.count(predictions),
        benign_cleared=figures.BENIGN_CLEARED.count(predictions),
        retaken=figures.OUTCOMES[Outcome.RETAKEN].count(predictions),
        accuracy=figures.ACCURACY.measure(predictions),
        serious_auroc=figures.SERIOUS_AUROC.measure(predictions),
    )

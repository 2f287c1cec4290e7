"""Results by risk, by diagnosis, and by the traits of patient and picture."""

from collections import Counter

import numpy as np

from toolkit.data.dataset import Trait
from toolkit.evaluation.answers import Answers, Outcome
from toolkit.evaluation.classification import accuracy, auroc, serious_auroc
from toolkit.frozen import Frozen
from toolkit.labels import Label, Risk
from toolkit.metrics.intervals import Estimate, Share, share

FEW_LESIONS = 30
"""A group with fewer lesions than this is marked as small."""
_AGE_BANDS = {20: "0 to 19", 40: "20 to 39", 60: "40 to 59", 80: "60 to 79", np.inf: "80 and over"}
# A column of free text would otherwise give each patient a row.
_MOST_GROUPS = 20
_OTHERS, _MISSING = "(all others)", "(not recorded)"


class Outcomes(Frozen):
    """Where some images ended."""

    images: int
    lesions: int
    small: bool
    cleared: Share
    sent_on: Share
    referred: Share
    retaken: Share


class ClassFigures(Outcomes):
    name: str
    risk: Risk
    known: bool
    """Whether the model has this label. If not, the four estimates are null."""
    sensitivity: Estimate = Estimate()
    specificity: Estimate = Estimate()
    auroc: Estimate = Estimate()
    set_coverage: Estimate = Estimate()
    called: dict[str, int]
    """Its row of the confusion matrix: how often each label came top."""


class Subgroup(Frozen):
    images: int
    lesions: int
    small: bool
    few_serious: bool
    """Even a large group may hold too few serious lesions to say how many are missed."""
    serious_cleared: Share
    benign_cleared: Share
    retaken: Share
    accuracy: Estimate
    serious_auroc: Estimate


def outcomes(answers: Answers) -> Outcomes:
    return Outcomes(
        images=len(answers),
        lesions=answers.lesions,
        small=answers.lesions < FEW_LESIONS,
        **{outcome.value: answers.share(outcome) for outcome in Outcome},
    )


def set_coverage(known: Answers) -> Share:
    """Return how often the prediction set holds the true label."""
    held = [row.truth.label in row.result.prediction_set for row in known.rows]
    return share(np.array(held, bool), known.groups)


def class_figures(answers: Answers, label: Label) -> ClassFigures:
    own, known = answers.of_class(label), answers.known
    tops = np.bincount(own.probabilities.argmax(1), minlength=len(answers.labels))
    figures = ClassFigures(
        **dict(outcomes(own)),
        name=label.name,
        risk=label.risk,
        known=label in answers.labels,
        called={other.label: int(n) for other, n in zip(answers.labels, tops, strict=True)},
    )
    if not figures.known:
        return figures
    index = answers.labels.index(label)
    actual, called = known.targets == index, known.probabilities.argmax(1) == index
    estimates = {
        "sensitivity": share(called[actual], known.groups[actual]),
        "specificity": share(~called[~actual], known.groups[~actual]),
        "auroc": auroc(known, known.probabilities[:, index], actual),
        "set_coverage": set_coverage(own),
    }
    return figures.model_copy(update=estimates)


def subgroups(answers: Answers, trait: Trait) -> dict[str, Subgroup]:
    """Return the results for each value of `trait`, or nothing if no image has one."""
    texts = [row.case.sample.traits.get(trait) for row in answers.rows]
    values = [_age_band(text) if text and trait is Trait.AGE else text for text in texts]
    largest = [value for value, _ in Counter(filter(None, values)).most_common(_MOST_GROUPS)]
    names = [(value if value in largest else _OTHERS) if value else _MISSING for value in values]
    return {
        group: _subgroup(answers.among(name == group for name in names))
        for group in (*sorted(largest), _OTHERS, _MISSING)
        if largest and group in names
    }


def _age_band(years: str) -> str:
    return next(band for limit, band in _AGE_BANDS.items() if float(years) < limit)


def _subgroup(answers: Answers) -> Subgroup:
    return Subgroup(
        images=len(answers),
        lesions=answers.lesions,
        small=answers.lesions < FEW_LESIONS,
        few_serious=answers.among(answers.serious).lesions < FEW_LESIONS,
        serious_cleared=answers.serious_cleared(),
        benign_cleared=answers.benign_cleared(),
        retaken=answers.share(Outcome.RETAKEN),
        accuracy=accuracy(answers),
        serious_auroc=serious_auroc(answers),
    )

"""How well the probabilities name the diagnosis, whatever the decision.

Only images with one of the model's labels count, for no answer is right for the others.
"""

from collections.abc import Callable, Sequence

import numpy as np

from toolkit.evaluation.answers import Answers
from toolkit.frozen import Frozen
from toolkit.metrics import formulas
from toolkit.metrics.formulas import Tally
from toolkit.metrics.intervals import Estimate, Flags, Reals, estimate, share, widened

# Fewer lesions of a class hardly vary between resamples.
_ENOUGH_TO_RESAMPLE = 5


class Classification(Frozen):
    macro_auroc: Estimate
    serious_auroc: Estimate
    """Of the serious classes' summed probability, on every image."""
    macro_f1: Estimate
    weighted_f1: Estimate
    macro_precision: Estimate
    macro_recall: Estimate
    accuracy: Estimate
    balanced_accuracy: Estimate
    """By the top class, which makes it the macro recall."""
    balanced_accuracy_without_prior: Estimate
    mcc: Estimate
    ece: Estimate
    ece_uncalibrated: Estimate
    brier: Estimate


def classify(answers: Answers, uncalibrated: Answers, priors: Sequence[float]) -> Classification:
    known = answers.known
    scores, rarest = known.probabilities, _rarest(known)
    recall = _tallied(known, Tally.macro_recall, scores, rarest)
    return Classification(
        macro_auroc=macro_auroc(answers),
        serious_auroc=serious_auroc(answers),
        macro_f1=macro_f1(answers),
        weighted_f1=_tallied(known, Tally.weighted_f1, scores, known.lesions),
        macro_precision=_tallied(known, Tally.macro_precision, scores, rarest),
        macro_recall=recall,
        accuracy=accuracy(answers),
        balanced_accuracy=recall,
        balanced_accuracy_without_prior=_tallied(
            known, Tally.macro_recall, without_prior(scores, priors), rarest
        ),
        mcc=_tallied(known, Tally.mcc, scores, None),
        ece=ece(answers),
        ece_uncalibrated=ece(uncalibrated),
        brier=estimate(lambda w: formulas.brier(w, scores, known.targets), known.groups),
    )


def without_prior(probabilities: Reals, priors: Sequence[float]) -> Reals:
    """Return the probabilities [N, C] as they would be if every class were equally common."""
    odds = probabilities / np.array(priors)
    return np.asarray(odds / odds.sum(1, keepdims=True))


def auroc(answers: Answers, scores: Reals, positive: Flags) -> Estimate:
    fewer = min(len(np.unique(answers.groups[side])) for side in (positive, ~positive))
    found = estimate(lambda w: formulas.auroc(w, scores, positive), answers.groups, fewer)
    return widened(found, fewer) if fewer < _ENOUGH_TO_RESAMPLE else found


def serious_auroc(answers: Answers) -> Estimate:
    suspicion = answers.probabilities @ [float(label.risk.serious) for label in answers.labels]
    return auroc(answers, suspicion, answers.serious)


def macro_auroc(answers: Answers) -> Estimate:
    known = answers.known
    return estimate(
        lambda weights: formulas.macro_auroc(weights, known.probabilities, known.targets),
        known.groups,
        _rarest(known),
    )


def macro_f1(answers: Answers) -> Estimate:
    known = answers.known
    return _tallied(known, Tally.macro_f1, known.probabilities, _rarest(known))


def accuracy(answers: Answers) -> Estimate:
    known = answers.known
    return share(known.probabilities.argmax(1) == known.targets, known.groups)


def ece(answers: Answers) -> Estimate:
    known = answers.known
    return estimate(lambda w: formulas.ece(w, known.probabilities, known.targets), known.groups)


def _tallied(
    known: Answers, figure: Callable[[Tally], Reals], scores: Reals, trials: int | None
) -> Estimate:
    return estimate(lambda w: figure(Tally.of(w, scores, known.targets)), known.groups, trials)


def _rarest(known: Answers) -> int:
    """Return the number of lesions in the smallest class that occurs."""
    sizes = (len(np.unique(known.groups[known.targets == c])) for c in np.unique(known.targets))
    return min(sizes, default=0)

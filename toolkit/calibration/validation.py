"""Observing validation cases as if they were new, though an ensemble's vote learnt from them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from toolkit.data.cases import Case, data_hash
from toolkit.data.split import assign
from toolkit.ensembles.ensemble import Ensemble, member_probabilities, merge
from toolkit.ensembles.fit import fit_vote
from toolkit.labels import Label
from toolkit.recipe import Method, Policy
from toolkit.runs.label_matching import true_labels
from toolkit.screening.inference import infer, merged
from toolkit.screening.predictor import Predictor, RawOutputs

_FOLDS = 5


@dataclass(frozen=True)
class Fold:
    """Some lesions' rows, and a vote fitted on all the others."""

    rows: Tensor
    vote: nn.Module


def fit_folds(
    method: Method, probabilities: Tensor, targets: Tensor, cases: Sequence[Case]
) -> list[Fold]:
    """Deal the lesions of `cases` into folds, for the members' `probabilities` [N, M, C]."""
    fold_of = assign(cases, dict.fromkeys(range(_FOLDS), 1.0), seed=0)
    numbers = torch.tensor([fold_of[case.group] for case in cases])
    return [
        Fold(held.nonzero()[:, 0], fit_vote(method, probabilities[~held], targets[~held]))
        for held in (numbers == number for number in numbers.unique())
    ]


def out_of_fold(member_outputs: Sequence[RawOutputs], folds: Sequence[Fold]) -> RawOutputs:
    """Merge the members' `observations`, each row by the vote that never saw it."""
    merged = RawOutputs.joined(
        merge([raw.rows(fold.rows) for raw in member_outputs], fold.vote) for fold in folds
    )
    return merged.rows(torch.cat([fold.rows for fold in folds]).argsort())


def class_indices(cases: Sequence[Case], labels: Sequence[Label], policy: Policy) -> Tensor:
    """Return the classes [N] of cases that all have one of `labels`."""
    return torch.tensor([labels.index(truth) for truth in true_labels(cases, labels, policy.risks)])


def infer_validation(
    predictor: Predictor | Ensemble,
    cases: Sequence[Case],
    labels: Sequence[Label],
    policy: Policy,
    simulate: Callable[[Predictor], nn.Module] = lambda member: member,
) -> RawOutputs:
    """Return an observation that thresholds may be fitted on.

    `simulate` gives a stand-in for each network's observer, such as one at a lower precision.
    """
    member_outputs = [infer(simulate(member), cases, "Calibrating") for member in predictor.members]
    if isinstance(predictor, Ensemble) and predictor.fitted_on == data_hash(cases):
        targets = class_indices(cases, labels, policy)
        folds = fit_folds(predictor.method, member_probabilities(member_outputs), targets, cases)
        return out_of_fold(member_outputs, folds)
    return merged(predictor, member_outputs)

"""Matching a data set's labels to a model's."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor

from toolkit.data.cases import Case
from toolkit.errors import InputError
from toolkit.labels import Label, Risk, describe, fold, recognise


def describe_all(labels: Sequence[str], risks: Mapping[str, Risk]) -> tuple[Label, ...]:
    """Return a model's classes. A risk for a label that isn't among them is a mistake."""
    folded = {fold(label) for label in labels}
    if strays := [key for key in risks if fold(key) not in folded]:
        raise InputError(
            f"A risk is given for {', '.join(strays)}, but the labels are {', '.join(labels)}. "
            "Spell it as the data does."
        )
    return tuple(describe(label, risks) for label in labels)


def true_labels(
    cases: Sequence[Case], labels: Sequence[Label], risks: Mapping[str, Risk]
) -> list[Label]:
    """Return each case's class: one of `labels`, or else one of its own, with its risk."""
    matches = {
        text: match(text, labels) or describe(text, risks) for text in {c.label for c in cases}
    }
    return [matches[case.label] for case in cases]


def class_indices(
    cases: Sequence[Case], labels: Sequence[Label], risks: Mapping[str, Risk]
) -> Tensor:
    """Return the classes [N] of cases that all have one of `labels`."""
    return torch.tensor([labels.index(truth) for truth in true_labels(cases, labels, risks)])


def match(text: str, labels: Sequence[Label]) -> Label | None:
    """Return the one of `labels` that `text` means, in any spelling, if exactly one does."""
    usual = recognise(text)
    for candidates in (
        [label for label in labels if label.label == text],
        [label for label in labels if fold(label.label) == fold(text)],
        [label for label in labels if usual and recognise(label.label) == usual],
    ):
        if len(candidates) == 1:
            return candidates[0]
    return None

"""One row for each image: `predictions.csv`, and a submission to the ISIC challenges."""

import csv
import io
from collections.abc import Iterable, Sequence

import numpy as np

from toolkit.data.layouts.isic_challenges import ISIC_2019
from toolkit.errors import InputError
from toolkit.evaluation.answers import Answer, Answers, Outcome
from toolkit.evaluation.classification import without_prior
from toolkit.labels import Label, recognise
from toolkit.text import as_text

_COLUMNS = (
    *("image", "group", "true_label", "true_risk", "outcome", "decision", "reasons"),
    *("label", "risk", "prediction_set", "entropy", "aleatoric", "epistemic"),
)
_ISIC_2018 = ("MEL", "NV", "BCC", "AKIEC", "BKL", "DF", "VASC")
_ISIC_2019 = ("MEL", "NV", "BCC", "AK", "BKL", "DF", "VASC", "SCC", "UNK")

Cells = Sequence[str | float]


def predictions(answers: Answers) -> str:
    header = [*_COLUMNS, *(f"p_{label.label}" for label in answers.labels)]
    return _table(header, map(_prediction, answers.rows))


def isic_columns(labels: Sequence[Label], layout: str) -> dict[str, list[bool]]:
    """Return each column of the challenge that `layout` is for, and the labels that it sums."""
    names = _ISIC_2019 if layout == ISIC_2019.name else _ISIC_2018
    usual = [recognise(label.label) for label in labels]
    columns = {name: [bool(x) and x == recognise(name) for x in usual] for name in names}
    placed = np.any(list(columns.values()), axis=0)
    if strays := [label.label for label, found in zip(labels, placed, strict=True) if not found]:
        raise InputError(
            f"An ISIC submission has the columns {', '.join(names)}, and none for the model's "
            f"{', '.join(strays)}. Leave out --isic."
        )
    return columns


def isic_submission(
    answers: Answers, priors: Sequence[float], columns: dict[str, list[bool]]
) -> str:
    """The challenges rank by balanced accuracy, so the class prior is divided out."""
    sums = without_prior(answers.probabilities, priors) @ np.transpose(list(columns.values()))
    names = (row.case.sample.path.stem for row in answers.rows)
    rows = zip(names, sums.clip(0, 1).tolist(), strict=True)
    return _table(["image", *columns], ([name, *values] for name, values in rows))


def _prediction(answer: Answer) -> Cells:
    result = answer.result
    return [
        *(result.image, answer.case.group, answer.truth.label, answer.truth.risk),
        *(Outcome.of(result), result.decision, "|".join(result.reasons)),
        *(result.label or "", result.risk or "", "|".join(result.prediction_set)),
        *(result.entropy, result.aleatoric, result.epistemic, *result.probabilities.values()),
    ]


def _table(header: Cells, rows: Iterable[Cells]) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    for row in (header, *rows):
        writer.writerow(as_text(cell) if isinstance(cell, str) else cell for cell in row)
    return text.getvalue()

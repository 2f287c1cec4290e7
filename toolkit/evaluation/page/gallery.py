"""The patient images that the page shows."""

import base64
import io
from dataclasses import dataclass

import numpy as np

from toolkit.evaluation.answers import Answer, Answers, Outcome
from toolkit.pictures.decode import decode
from toolkit.screening.overlay import overlay

_PER_CLASS = 3
_MOST_MISSED = 48
_SIDE = 280


@dataclass(frozen=True)
class Tile:
    """A photo without and with its heatmap, each as a data URL."""

    answer: Answer
    plain: str
    tinted: str

    @property
    def outcome(self) -> Outcome:
        return Outcome.of(self.answer.result)


@dataclass(frozen=True)
class Gallery:
    missed: list[Tile]
    """Serious cases that were cleared, the cancers first."""
    classes: dict[str, list[Tile]]
    """A seeded draw from each class, by its name. Choosing good ones would flatter."""


def gallery(answers: Answers) -> Gallery:
    cleared = answers.serious & answers.ended(Outcome.CLEARED)
    missed = [
        row
        for kind in (answers.malignant, ~answers.malignant)
        for row in answers.among(cleared & kind).rows
    ]
    order = np.random.default_rng(0).permutation(len(answers))
    shuffled = Answers(answers.labels, [answers.rows[index] for index in order])
    drawn = {label.name: shuffled.of_class(label).rows[:_PER_CLASS] for label in answers.classes}
    return Gallery(
        missed=list(map(_tile, missed[:_MOST_MISSED])),
        classes={name: list(map(_tile, rows)) for name, rows in drawn.items() if rows},
    )


def _tile(answer: Answer) -> Tile:
    photo = decode(answer.case.sample.path)

    def url(strength: int) -> str:
        file = io.BytesIO()
        overlay(photo, strength * answer.heatmap, _SIDE).save(file, "JPEG", quality=80)
        return f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}"

    return Tile(answer, url(0), url(1))

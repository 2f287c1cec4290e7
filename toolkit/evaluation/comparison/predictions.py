"""As much of a `predictions.csv` as a comparison needs."""

import csv
import io
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from toolkit.evaluation.answers import Outcome
from toolkit.labels import Label, Risk, recognise
from toolkit.metrics.intervals import Flags, Indices, Reals
from toolkit.text import as_text

_NO_LABEL = -1


class Predictions(NamedTuple):
    """What one run said of N images, sorted by id. Each array is [N], unless it says so."""

    images: NDArray[np.str_]
    groups: NDArray[np.str_]
    targets: Indices
    """The true class, as an index into the run's labels."""
    serious: Flags
    malignant: Flags
    melanoma: Flags
    probabilities: Reals
    """[N, C]"""
    cleared: Flags

    @classmethod
    def parse(cls, table: str, labels: Sequence[Label]) -> "Predictions":
        """Read what `tables.predictions` wrote. Raise `ValueError` if it is anything else."""
        places = {as_text(label.label): place for place, label in enumerate(labels)}
        try:
            reader = csv.DictReader(io.StringIO(table, newline=""), restval="")
            rows = sorted(reader, key=lambda row: row["image"])
            risks, truths = [Risk(r["true_risk"]) for r in rows], [r["true_label"] for r in rows]
            melanomas = {x for x in set(truths) if recognise(x) == recognise("mel")}
            return cls(
                images=np.array([row["image"] for row in rows]),
                groups=np.array([row["group"] for row in rows]),
                targets=np.array([places.get(truth, _NO_LABEL) for truth in truths]),
                serious=np.array([risk.serious for risk in risks]),
                malignant=np.array([risk is Risk.MALIGNANT for risk in risks]),
                melanoma=np.array([truth in melanomas for truth in truths]),
                probabilities=np.asarray_chkfinite(
                    [[float(row[f"p_{label.label}"]) for label in labels] for row in rows]
                ),
                cleared=np.array([Outcome(row["outcome"]) is Outcome.CLEARED for row in rows]),
            )
        except (KeyError, csv.Error) as error:
            raise ValueError("not a table of predictions") from error

    @classmethod
    def pooled(cls, parts: Sequence["Predictions"]) -> "Predictions":
        """Return one row for each image that is in any of `parts`."""
        stacked = cls(*map(np.concatenate, zip(*parts, strict=True)))
        return stacked.among(np.unique(stacked.images, return_index=True)[1])

    def among(self, chosen: Flags | Indices) -> "Predictions":
        return Predictions._make(column[chosen] for column in self)

    @property
    def known(self) -> Flags:
        """Whether the true class is one of the run's."""
        return np.asarray(self.targets != _NO_LABEL)

    @property
    def lesions(self) -> int:
        return len(np.unique(self.groups))

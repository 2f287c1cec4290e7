"""The one way in which every command gets its labelled images."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypeAlias

from toolkit.data.cases import Case, data_hash, load_cases
from toolkit.data.dataset import Dataset, DataSource
from toolkit.data.reading import read_dataset
from toolkit.progress import say

DataLike: TypeAlias = DataSource | str | os.PathLike[str] | Sequence[str | os.PathLike[str]]
"""A data set's folder or table, several of them, or a `DataSource` that says how to read them."""


@dataclass(frozen=True)
class LabelledData:
    """A data set whose images all decode."""

    source: DataSource
    """With absolute paths, so that a run can keep it."""
    dataset: Dataset
    cases: Sequence[Case]

    @cached_property
    def hash(self) -> str:
        return data_hash(self.cases)

    @property
    def name(self) -> str:
        """What reports and model cards call it."""
        if self.dataset.credit:
            return self.dataset.layout
        return " + ".join(path.name for path in self.source.paths)


def as_source(data: DataLike) -> DataSource:
    if isinstance(data, DataSource):
        return data
    paths = [data] if isinstance(data, str | os.PathLike) else data
    return DataSource(paths=tuple(map(Path, paths)))


def load_data(data: DataLike, canvas: int) -> LabelledData:
    """Read `data`, say what was chosen in it, and cache its pictures at the size `canvas`."""
    source = as_source(data)
    dataset = read_dataset(source)
    cases = load_cases(dataset, canvas)
    for note in dataset.notes:
        say(note)
    absolute = source.model_copy(update={"paths": tuple(path.resolve() for path in source.paths)})
    return LabelledData(absolute, dataset, cases)

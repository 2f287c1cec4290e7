"""What every layout is read into."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from toolkit.frozen import Frozen


class Split(StrEnum):
    TRAIN = "train"
    VALIDATION = "val"
    TEST = "test"


class Trait(StrEnum):
    """What results are broken down by."""

    SEX = "sex"
    AGE = "age"
    SITE = "site"
    SOURCE = "source"
    CONFIRMATION = "confirmation"
    SKIN_TYPE = "skin_type"


class DataSource(Frozen):
    """Where labelled images are and how to read them. A run keeps this to find them again."""

    paths: tuple[Path, ...]


@dataclass(frozen=True)
class Sample:
    """One labelled image. `image` is its id, unique in its data set."""

    image: str
    path: Path
    label: str
    lesion: str | None = None
    patient: str | None = None
    mask: Path | None = None
    split: Split | None = None
    """Set where the data set comes with its own split."""
    traits: Mapping[Trait, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Dataset:
    """The labelled images of a source, and every problem found while listing them."""

    layout: str
    samples: tuple[Sample, ...]
    problems: tuple[str, ...] = ()
    licence: str | None = None
    credit: str | None = None
    synthetic: bool = False

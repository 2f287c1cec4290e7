"""Say what a data set holds, and what is wrong with it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from toolkit.data.cases import Case, check_cases
from toolkit.data.loading import DataLike, as_source
from toolkit.data.reading import read_dataset
from toolkit.data.split import split_for_training
from toolkit.errors import InputError
from toolkit.labels import Risk, describe

# The default recipe's, so that training finds the pictures in the cache.
_CANVAS = 224


@dataclass(frozen=True)
class Inspection:
    """What was found. The counts are of labelled images that decode."""

    layout: str
    columns: dict[str, str]
    """Each role or trait, and the header that was taken for it. Several are joined by commas."""
    images: int
    undiagnosed: int
    """Further images, which are left out for having no diagnosis."""
    groups: int
    """Sets of images connected through a patient, a lesion or copies of a photo."""
    lesions: int
    patients: int
    masks: int
    classes: dict[str, int]
    risks: dict[str, Risk]
    splits: dict[str, int]
    """Empty unless the data set comes with its own split."""
    duplicates: list[list[str]]
    """The ids of images that are one picture."""
    near_copies: list[list[str]]
    """Pairs of ids of images that were made from one photo, and that no id connects."""
    problems: tuple[str, ...]
    """Training, calibration and evaluation refuse data that has any."""
    notes: tuple[str, ...]
    licence: str | None
    credit: str | None
    synthetic: bool


def inspect(data: DataLike) -> Inspection:
    """Read every row and decode every image of `data`."""
    dataset = read_dataset(as_source(data))
    cases, picture_problems, picture_notes, near_copies = check_cases(dataset, _CANVAS)
    problems = (*dataset.problems, *picture_problems)
    samples = [case.sample for case in cases]
    classes = _counts(sample.label for sample in samples)
    risks = {label: describe(label, {}).risk for label in classes}
    copies: dict[str, list[str]] = defaultdict(list)
    for case in cases:
        copies[case.picture.digest].append(case.sample.image)
    return Inspection(
        layout=dataset.layout,
        columns={role: ", ".join(headers) for role, headers in dataset.columns.items()},
        images=len(cases),
        undiagnosed=len(dataset.undiagnosed),
        groups=len({case.group for case in cases}),
        lesions=len({sample.lesion.upper() for sample in samples if sample.lesion}),
        patients=len({sample.patient.upper() for sample in samples if sample.patient}),
        masks=sum(sample.mask is not None for sample in samples),
        classes=classes,
        risks=risks,
        splits=_counts(sample.split.value for sample in samples if sample.split),
        duplicates=[images for images in copies.values() if len(images) > 1],
        near_copies=[list(pair) for pair in near_copies],
        problems=problems,
        notes=(
            *dataset.notes,
            *picture_notes,
            *([] if problems else _obstacles(cases)),
        ),
        licence=dataset.licence,
        credit=dataset.credit,
        synthetic=dataset.synthetic,
    )


def _counts(names: Iterable[str]) -> dict[str, int]:
    return dict(sorted(Counter(names).items()))


def _obstacles(cases: Sequence[Case]) -> list[str]:
    """Return what would stop training, though not an evaluation."""
    try:
        split_for_training(cases, 0, frozenset())
    except InputError as error:
        return [f"This data can be evaluated on, but not trained on. {error}"]
    return []

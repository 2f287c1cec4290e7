"""The ground truth tables of the ISIC challenges of 2017 to 2020."""

from collections.abc import Callable, Sequence

from toolkit.data.layouts.layout import Layout, Terms
from toolkit.data.listing.folder import RowError
from toolkit.data.listing.table import Row
from toolkit.data.public_ids import isic_id
from toolkit.labels import contradict

_CLASSES_2017 = ("melanoma", "seborrheic_keratosis")
_CLASSES_2018 = ("MEL", "NV", "BCC", "AKIEC", "BKL", "DF", "VASC")
_CLASSES_2019 = ("MEL", "NV", "BCC", "AK", "BKL", "DF", "VASC", "SCC")


def _is_set(row: Row, header: str) -> bool:
    whole, _, decimals = row[header].replace(",", ".").partition(".")
    if whole not in ("0", "1") or decimals.strip("0"):
        raise RowError(f"{header} is {row[header]!r}, not 0 or 1")
    return whole == "1"


def _one_hot(row: Row, classes: Sequence[str], otherwise: str = "") -> str:
    marked = [header for header in classes if _is_set(row, header)]
    if len(marked) > 1:
        raise RowError(f"one image has different labels: {' and '.join(marked)}")
    return marked[0] if marked else otherwise


def _label_2019(row: Row) -> str:
    return _one_hot(row, (*_CLASSES_2019, "UNK") if row["UNK"] else _CLASSES_2019)


def _label_2020(row: Row) -> str:
    """Return melanoma or benign. Most diagnoses are `unknown`, so they can't be the classes."""
    label = "mel" if _is_set(row, "target") else "benign"
    for header in ("benign_malignant", "diagnosis"):
        if contradict(label, row[header]):
            raise RowError(f"target is {row['target']}, but {header} is {row[header]}")
    return label


def _terms(image: str, licence: str, credit: str) -> Callable[[Sequence[Row]], Terms | None]:
    return lambda rows: Terms(licence, credit) if any(isic_id(r[image]) for r in rows) else None


ISIC_2017 = Layout(
    name="ISIC 2017",
    columns=("image_id", *_CLASSES_2017),
    label=lambda row: _one_hot(row, _CLASSES_2017, otherwise="nv"),
    terms=_terms("image_id", "CC0", "ISIC 2017 challenge: its organisers and contributors"),
)
ISIC_2018 = Layout(
    name="ISIC 2018",
    columns=("image", *_CLASSES_2018),
    label=lambda row: _one_hot(row, _CLASSES_2018),
    terms=_terms(
        "image",
        "CC BY-NC 4.0",
        "ISIC 2018 challenge, with HAM10000: Tschandl, Rosendahl and Kittler, "
        "Sci. Data 5:180161 (2018)",
    ),
)
ISIC_2019 = Layout(
    name="ISIC 2019",
    columns=("image", *_CLASSES_2019),
    label=_label_2019,
    terms=_terms("image", "CC BY-NC 4.0", "ISIC 2019 challenge: its organisers and contributors"),
)
ISIC_2020 = Layout(
    name="ISIC 2020",
    columns=("image_name", "patient_id", "benign_malignant", "target"),
    label=_label_2020,
    terms=_terms(
        "image_name", "CC BY-NC 4.0", "ISIC 2020 challenge: its organisers and contributors"
    ),
    duplicates=("image_name_1", "image_name_2"),
)
LAYOUTS = (ISIC_2017, ISIC_2018, ISIC_2019, ISIC_2020)

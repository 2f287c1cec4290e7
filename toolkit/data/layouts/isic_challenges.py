"""The ground truth tables of the ISIC challenges of 2016 to 2020."""

from collections.abc import Callable, Sequence

from toolkit.data.dataset import Columns
from toolkit.data.layouts.layout import Layout, Terms
from toolkit.data.listing.table import Row, RowError, Table
from toolkit.data.listing.values import is_mark, is_marked, marked_class
from toolkit.data.public_ids import isic_id
from toolkit.labels import contradict

_CLASSES_2017 = ("melanoma", "seborrheic_keratosis")
_CLASSES_2018 = ("MEL", "NV", "BCC", "AKIEC", "BKL", "DF", "VASC")
_CLASSES_2019 = ("MEL", "NV", "BCC", "AK", "BKL", "DF", "VASC", "SCC")


def _is_2016(table: Table) -> bool:
    """Whether a table without a header gives images of 2016 as benign or malignant."""
    return len(table.headers) == 2 and all(
        "ISIC_0000000" <= (isic_id(row["Column 1"]) or "") < "ISIC_0012000"
        and _label_2016(row).casefold() in ("benign", "malignant", "")
        for row in table.first_rows()
    )


def _label_2016(row: Row) -> str:
    """The training table has the words, and the test table has 0 and 1."""
    text = row["Column 2"]
    return text if not text or not is_mark(text) else "malignant" if is_marked(text) else "benign"


def _label_2017(row: Row) -> str:
    both_given = all(row[header] for header in _CLASSES_2017)
    return marked_class(row, _CLASSES_2017) or ("nv" if both_given else "")


def _label_2020(row: Row) -> str:
    """Return melanoma or benign. Most diagnoses are `unknown`, so they can't be the classes."""
    if not row["target"]:
        return ""
    label = "mel" if marked_class(row, ["target"]) else "benign"
    for header in ("benign_malignant", "diagnosis"):
        if contradict(label, row[header]):
            raise RowError(f"target is {row['target']}, but {header} is {row[header]}")
    return label


def _terms(image: str, licence: str, credit: str) -> Callable[[Sequence[Row]], Terms | None]:
    return lambda rows: Terms(licence, credit) if any(isic_id(r[image]) for r in rows) else None


ISIC_2016 = Layout(
    name="ISIC 2016",
    headers=("Column 1", "Column 2"),
    columns=Columns(image="Column 1", label="Column 2"),
    label=_label_2016,
    terms=_terms("Column 1", "CC0", "ISIC 2016 challenge: its organisers and contributors"),
    confirms=_is_2016,
)
ISIC_2017 = Layout(
    name="ISIC 2017",
    headers=("image_id", *_CLASSES_2017),
    columns=Columns(image="image_id", label=_CLASSES_2017),
    label=_label_2017,
    terms=_terms("image_id", "CC0", "ISIC 2017 challenge: its organisers and contributors"),
)
ISIC_2018 = Layout(
    name="ISIC 2018",
    headers=("image", *_CLASSES_2018),
    columns=Columns(image="image", label=_CLASSES_2018),
    terms=_terms(
        "image",
        "CC BY-NC 4.0",
        "ISIC 2018 challenge, with HAM10000: Tschandl, Rosendahl and Kittler, "
        "Sci. Data 5:180161 (2018)",
    ),
)
ISIC_2019 = Layout(
    name="ISIC 2019",
    headers=("image", *_CLASSES_2019),
    columns=Columns(image="image", label=(*_CLASSES_2019, "UNK")),
    terms=_terms("image", "CC BY-NC 4.0", "ISIC 2019 challenge: its organisers and contributors"),
)
ISIC_2020 = Layout(
    name="ISIC 2020",
    headers=("image_name", "patient_id", "benign_malignant", "target"),
    columns=Columns(image="image_name", label="target"),
    label=_label_2020,
    terms=_terms(
        "image_name", "CC BY-NC 4.0", "ISIC 2020 challenge: its organisers and contributors"
    ),
    duplicates=("image_name_1", "image_name_2"),
)
LAYOUTS = (ISIC_2016, ISIC_2017, ISIC_2018, ISIC_2019, ISIC_2020)

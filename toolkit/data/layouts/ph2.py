"""PH2: its text table, with bars for separators, or its workbook, with a column for each class."""

from toolkit.data.dataset import Columns
from toolkit.data.layouts.layout import Layout, Terms
from toolkit.data.listing.table import Row, RowError

_TERMS = Terms("For research and teaching, not to be redistributed", "PH2: University of Porto")
_LABELS = {"0": "nv", "1": "nv", "2": "mel"}
_CLASSES = ("Common Nevus", "Atypical Nevus", "Melanoma")


def _label(row: Row) -> str:
    code = row["Clinical Diagnosis"]
    if code not in _LABELS:
        raise RowError(f"Clinical Diagnosis is {code!r}, not 0, 1 or 2")
    return _LABELS[code]


TEXT = Layout(
    name="PH2",
    headers=("Name", "Clinical Diagnosis"),
    columns=Columns(image="Name", label="Clinical Diagnosis"),
    label=_label,
    terms=lambda _: _TERMS,
    confirms=lambda table: table.separator == "|",
)
WORKBOOK = Layout(
    name="PH2",
    headers=("Image Name", *_CLASSES),
    columns=Columns(image="Image Name", label=_CLASSES),
    terms=lambda rows: _TERMS if any(r["Image Name"].startswith("IMD") for r in rows) else None,
)

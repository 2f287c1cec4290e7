"""PH2, whose `PH2_dataset.txt` is a table with bars for separators."""

from toolkit.data.layouts.layout import Layout, Terms
from toolkit.data.listing.folder import RowError
from toolkit.data.listing.table import Row

_TERMS = Terms("For research and teaching, not to be redistributed", "PH2: University of Porto")
_LABELS = {"0": "nv", "1": "nv", "2": "mel"}


def _label(row: Row) -> str:
    code = row["Clinical Diagnosis"]
    if code not in _LABELS:
        raise RowError(f"Clinical Diagnosis is {code!r}, not 0, 1 or 2")
    return _LABELS[code]


LAYOUT = Layout(
    name="PH2",
    columns=("Name", "Clinical Diagnosis"),
    label=_label,
    terms=lambda _: _TERMS,
    separator="|",
)

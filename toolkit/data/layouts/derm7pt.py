"""Derm7pt, whose table names a dermoscopic and a clinical photo of each lesion."""

from toolkit.data.dataset import NONE, Columns
from toolkit.data.layouts.layout import Layout, Terms
from toolkit.data.listing.table import Row

_TERMS = Terms("Not to be redistributed", "Derm7pt: Kawahara, Daneshvar, Argenziano and Hamarneh")


def _label(row: Row) -> str:
    """Its Clark, Reed and Spitz nevi, lentigines and melanoses are all published as benign."""
    diagnosis = row["diagnosis"].casefold()
    if diagnosis.endswith(" nevus") and "melanoma" not in diagnosis:
        return "nv"
    return "benign" if diagnosis in ("lentigo", "melanosis") else diagnosis


LAYOUT = Layout(
    name="Derm7pt",
    headers=("case_num", "diagnosis", "clinic", "derm"),
    columns=Columns(image="derm", label="diagnosis", lesion="case_num", patient=NONE),
    label=_label,
    terms=lambda _: _TERMS,
    close_up="clinic",
)

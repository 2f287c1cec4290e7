"""MILK10k, whose ground truth is by lesion. Its metadata lists each lesion's two images."""

from toolkit.data.dataset import Columns
from toolkit.data.layouts.layout import Layout, Terms
from toolkit.data.listing.table import Row
from toolkit.data.listing.values import marked_class

_TERMS = Terms("CC BY-NC", "MILK10k: MILK study team, through the ISIC Archive")
_CLASSES = ("AKIEC", "BCC", "BEN_OTH", "BKL", "DF", "INF", "MAL_OTH", "MEL", "NV", "SCCKA", "VASC")
# Other benign lesions, inflammatory or infectious ones, and other cancers.
_UNUSUAL = {"BEN_OTH": "benign", "INF": "benign", "MAL_OTH": "malignant"}


def _label(row: Row) -> str:
    marked = marked_class(row, _CLASSES)
    return _UNUSUAL.get(marked, marked)


LAYOUT = Layout(
    name="MILK10k",
    headers=("lesion_id", *_CLASSES),
    columns=Columns(image="isic_id", label=_CLASSES, lesion="lesion_id"),
    label=_label,
    terms=lambda _: _TERMS,
    lesions_only=True,
)

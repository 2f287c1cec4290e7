"""A download from the ISIC Archive, as `isic-cli` saves it."""

from collections.abc import Sequence

from toolkit.data.dataset import Columns
from toolkit.data.layouts.layout import Layout, Terms
from toolkit.data.listing.table import Row
from toolkit.data.public_ids import in_ham10000
from toolkit.labels import Risk, fold, recognise, risk_of

_LEVELS = ("diagnosis_1", "diagnosis_2", "diagnosis_3")
# Branches of the archive's tree of diagnoses that lie wholly within a usual class.
_BRANCHES = {
    fold("Benign soft tissue proliferations - Vascular"): "vasc",
    fold("Malignant melanocytic proliferations (Melanoma)"): "mel",
}


def _label(row: Row) -> str:
    nature, branch, diagnosis = (row[level] for level in _LEVELS)
    label = _BRANCHES.get(fold(branch)) or diagnosis or nature
    usual = recognise(label)
    if usual and usual.label == "scc" and in_ham10000(row["isic_id"]):
        return "akiec"
    if risk_of(label) is Risk.BENIGN and fold(nature) != "benign":
        return nature
    return label


def _terms(rows: Sequence[Row]) -> Terms:
    """Return every licence and holder named, for the archive states them image by image."""
    licences, holders = (
        ", ".join(sorted({row[header] for row in rows} - {""}))
        for header in ("copyright_license", "attribution")
    )
    return Terms(
        licences or "See each image in the ISIC Archive",
        f"{holders}, through the ISIC Archive" if holders else "The ISIC Archive",
    )


LAYOUT = Layout(
    "ISIC Archive",
    ("isic_id", "diagnosis_1"),
    Columns(image="isic_id", label=_LEVELS),
    _label,
    _terms,
)

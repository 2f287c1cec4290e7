"""HAM10000, as Harvard Dataverse and Kaggle serve it."""

from collections.abc import Sequence

from toolkit.data.dataset import Columns
from toolkit.data.layouts.layout import Layout, Terms
from toolkit.data.listing.table import Row
from toolkit.data.public_ids import in_ham10000

TERMS = Terms(
    "CC BY-NC 4.0",
    "HAM10000: Tschandl, Rosendahl and Kittler, Sci. Data 5:180161 (2018); "
    "its masks: Tschandl et al., Nat. Med. 26:1229 (2020)",
)


def _terms(rows: Sequence[Row]) -> Terms | None:
    # Dataverse holds ISIC 2018's test set too, in the same columns and on the same terms.
    public = (in_ham10000(r["image_id"]) or r["lesion_id"].startswith("HAMTEST_") for r in rows)
    return TERMS if any(public) else None


LAYOUT = Layout(
    "HAM10000", ("image_id", "lesion_id", "dx"), Columns(image="image_id", label="dx"), terms=_terms
)

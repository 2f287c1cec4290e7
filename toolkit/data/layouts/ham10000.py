"""HAM10000, as Harvard Dataverse and Kaggle serve it."""

from toolkit.data.isic_ids import in_ham10000
from toolkit.data.listing.layout import Layout, Terms

TERMS = Terms(
    "CC BY-NC 4.0", "HAM10000: Tschandl, Rosendahl and Kittler, Sci. Data 5:180161 (2018)"
)

LAYOUT = Layout(
    name="HAM10000",
    columns=("image_id", "lesion_id", "dx"),
    label=lambda row: row["dx"],
    terms=lambda rows: TERMS if any(in_ham10000(row["image_id"]) for row in rows) else None,
)

"""PAD-UFES-20: phone photos, taken without a dermatoscope."""

import re
from collections.abc import Sequence
from dataclasses import replace

from toolkit.data.dataset import Columns, Sample, Trait
from toolkit.data.layouts.layout import Layout, Terms
from toolkit.data.listing.table import Row

_TERMS = Terms("CC BY 4.0", "PAD-UFES-20: Pacheco et al., Data in Brief 32:106221 (2020)")
_IMAGE_ID = re.compile(r"PAT_\d+_\d+_\d+", re.IGNORECASE)
_CONFIRMATIONS = {"true": "histo", "false": "consensus"}


def _terms(rows: Sequence[Row]) -> Terms | None:
    return _TERMS if any(_IMAGE_ID.match(row["img_id"]) for row in rows) else None


def _refine(sample: Sample, row: Row) -> Sample:
    traits = dict(sample.traits)
    if confirmation := _CONFIRMATIONS.get(row["biopsed"].casefold()):
        traits[Trait.CONFIRMATION] = confirmation
    # Its lesion ids are bare numbers, which repeat under different patients.
    lesion = sample.lesion and "/".join(filter(None, (sample.patient, sample.lesion)))
    return replace(sample, lesion=lesion, traits=traits)


LAYOUT = Layout(
    name="PAD-UFES-20",
    headers=("img_id", "patient_id", "lesion_id", "diagnostic"),
    columns=Columns(image="img_id", label="diagnostic"),
    terms=_terms,
    refine=_refine,
    clinical=True,
)

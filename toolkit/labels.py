"""Diagnoses, their names and their risks."""

import re
import unicodedata
from collections.abc import Mapping
from enum import StrEnum

from toolkit.frozen import Frozen


class Risk(StrEnum):
    BENIGN = "benign"
    PRECANCEROUS = "precancerous"
    MALIGNANT = "malignant"
    UNKNOWN = "unknown"

    @property
    def serious(self) -> bool:
        """Whether a case must never be cleared. An unknown risk counts as serious."""
        return self is not Risk.BENIGN


class Label(Frozen):
    """One class: its label in the data, its name for people, and its risk."""

    label: str
    name: str
    risk: Risk


_USUAL = (
    Label(
        label="akiec", name="Actinic keratosis or intraepithelial carcinoma", risk=Risk.PRECANCEROUS
    ),
    Label(label="bcc", name="Basal cell carcinoma", risk=Risk.MALIGNANT),
    Label(label="bkl", name="Benign keratosis", risk=Risk.BENIGN),
    Label(label="df", name="Dermatofibroma", risk=Risk.BENIGN),
    Label(label="mel", name="Melanoma", risk=Risk.MALIGNANT),
    Label(label="nv", name="Melanocytic nevus", risk=Risk.BENIGN),
    Label(label="scc", name="Squamous cell carcinoma", risk=Risk.MALIGNANT),
    Label(label="vasc", name="Vascular lesion", risk=Risk.BENIGN),
    Label(label="benign", name="Benign lesion", risk=Risk.BENIGN),
    Label(label="malignant", name="Malignant lesion", risk=Risk.MALIGNANT),
)

# Only a whole spelling counts, never a part of one: "lentigo maligna" is a melanoma, and "nevus,
# rule out melanoma" is no nevus. What may hide a cancer (Spitz, atypical or dysplastic nevus,
# "keratosis", "lentigo", "non-melanoma", "other") is left out, so that its risk stays unknown.
_SPELLINGS = {
    "akiec": (
        "ak; ack; actinic keratosis; actinic keratoses; solar keratosis; "
        "solar or actinic keratosis; intraepithelial carcinoma; bowen's disease; bowens disease; "
        "bowen disease; actinic keratosis / bowen's disease; "
        "actinic keratoses and intraepithelial carcinoma; "
        "actinic keratosis and intraepithelial carcinoma; "
        "actinic keratoses and intraepithelial carcinomae; "
        "actinic keratoses and intraepithelial carcinoma / bowen's disease"
    ),
    "bcc": "basal cell carcinomas; basal cell cancer; basalioma; nodular bcc; superficial bcc",
    "bkl": (
        "sek; sk; benign keratoses; benign keratosis-like lesion; benign keratosis-like lesions; "
        "pigmented benign keratosis; seborrheic keratosis; seborrheic keratoses; "
        "seborrhoeic keratosis; seborrhoeic keratoses; solar lentigo; lichenoid keratosis; "
        "lichen planus-like keratosis; lplk"
    ),
    "df": "dermatofibromas",
    "mel": (
        "melanomas; malignant melanoma; melanoma, nos; melanoma in situ; melanoma invasive; "
        "invasive melanoma; melanoma metastasis; lentigo maligna; lentigo maligna melanoma; "
        "nodular melanoma; superficial spreading melanoma; acral lentiginous melanoma; "
        "amelanotic melanoma"
    ),
    "nv": (
        "nev; nevus; nevi; naevus; naevi; melanocytic nevi; melanocytic naevus; melanocytic naevi; "
        "common nevus; benign nevus; compound nevus; junctional nevus; dermal nevus; "
        "intradermal nevus"
    ),
    "scc": (
        "squamous cell carcinomas; squamous cell carcinoma, nos; "
        "squamous cell carcinoma, invasive; "
        "invasive squamous cell carcinoma; squamous cell carcinoma in situ; squamous cell cancer"
    ),
    "vasc": "vascular lesions; angioma; cherry angioma; hemangioma; haemangioma; angiokeratoma",
    "benign": "benign lesions",
    "malignant": "malignant lesions; cancer; skin cancer",
}


def fold(text: str) -> str:
    """Return `text` without the differences of case, spacing and separators that typing brings."""
    plain = unicodedata.normalize("NFKC", text).casefold().replace("\u2019", "'").strip()
    # Only between words, for -1 is not 1.
    return re.sub(r"(?<=[^\s_/-])[\s_/-]+(?=[^\s_/-])", " ", plain)


_BY_SPELLING = {
    fold(spelling): usual
    for usual in _USUAL
    for spelling in (usual.label, usual.name, *_SPELLINGS[usual.label].split(";"))
}


def recognise(text: str) -> Label | None:
    """Return the usual dermoscopy class that `text` spells, if there is one."""
    # As in "Melanoma (MEL)", where both parts must agree.
    both = re.fullmatch(r"(.+)\((.+)\)", text.strip())
    meanings = {_BY_SPELLING.get(fold(part)) for part in (both.groups() if both else (text,))}
    return meanings.pop() if len(meanings) == 1 else None


def contradict(*texts: str) -> bool:
    """Whether one of `texts` spells a benign class and another a cancer.

    A precancer contradicts neither, for people file it under both.
    """
    return {usual.risk for usual in map(recognise, texts) if usual} >= {Risk.BENIGN, Risk.MALIGNANT}


def describe(label: str, risks: Mapping[str, Risk]) -> Label:
    """Return `label` with its name and risk. `risks` overrides what is known."""
    known = recognise(label) or Label(label=label, name=label, risk=Risk.UNKNOWN)
    given = {fold(key): risk for key, risk in risks.items()}
    # Two classes, such as "melanoma in situ" and "nodular melanoma", must not share one name.
    name = known.name if fold(label) in (known.label, fold(known.name)) else label
    return Label(label=label, name=name, risk=given.get(fold(label), known.risk))

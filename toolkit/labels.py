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


# Label, name, risk, and the other ways it is written.
_KNOWN: tuple[tuple[str, str, Risk, tuple[str, ...]], ...] = (
    (
        "akiec",
        "Actinic keratosis or intraepithelial carcinoma",
        Risk.PRECANCEROUS,
        ("ak", "ack", "actinic keratosis", "actinic keratoses", "solar or actinic keratosis"),
    ),
    ("bcc", "Basal cell carcinoma", Risk.MALIGNANT, ()),
    (
        "bkl",
        "Benign keratosis",
        Risk.BENIGN,
        ("sek", "benign keratosis-like lesions", "seborrheic keratosis", "seborrhoeic keratosis"),
    ),
    ("df", "Dermatofibroma", Risk.BENIGN, ()),
    ("mel", "Melanoma", Risk.MALIGNANT, ("malignant melanoma",)),
    ("nv", "Melanocytic nevus", Risk.BENIGN, ("nev", "nevus", "nevi", "naevus", "melanocytic nevi")),
    ("scc", "Squamous cell carcinoma", Risk.MALIGNANT, ()),
    ("vasc", "Vascular lesion", Risk.BENIGN, ("vascular lesions",)),
    ("benign", "Benign lesion", Risk.BENIGN, ()),
    ("malignant", "Malignant lesion", Risk.MALIGNANT, ()),
)


def fold(text: str) -> str:
    """Return `text` without the differences of case, spacing and separators that typing brings."""
    return re.sub(r"[\s_-]+", " ", unicodedata.normalize("NFKC", text).casefold()).strip()


_BY_SPELLING = {
    fold(spelling): Label(label=label, name=name, risk=risk)
    for label, name, risk, others in _KNOWN
    for spelling in (label, name, *others)
}


def recognise(text: str) -> Label | None:
    """Return the usual dermoscopy class that `text` spells, if there is one."""
    return _BY_SPELLING.get(fold(text))


def describe(label: str, risks: Mapping[str, Risk]) -> Label:
    """Return `label` with its name and risk. `risks` overrides what is known."""
    known = recognise(label) or Label(label=label, name=label, risk=Risk.UNKNOWN)
    given = {fold(key): risk for key, risk in risks.items()}
    return Label(label=label, name=known.name, risk=given.get(fold(label), known.risk))

"""Diagnoses, their names and their risks. The words are in `vocabulary.toml`."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable, Mapping
from enum import StrEnum
from functools import lru_cache
from importlib.resources import files
from typing import NamedTuple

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


def fold(text: str) -> str:
    """Return `text` without the differences of case, spacing and separators that typing brings."""
    plain = unicodedata.normalize("NFKC", text).casefold().replace("\u2019", "'").strip()
    # Only between words, for -1 is not 1.
    return re.sub(r"(?<=[^\s_/-])[\s_/-]+(?=[^\s_/-])", " ", plain)


def recognise(text: str) -> Label | None:
    """Return the usual dermoscopy class that `text` means, if there is one.

    A cancer counts wherever `text` names it, unless it is denied or doubted: "melanoma (in situ)".
    A benign diagnosis must be the whole of `text`.
    """
    return _meaning(text).usual


def risk_of(text: str) -> Risk:
    """Return the risk of the diagnosis in `text`, which need not be of a usual class."""
    return _meaning(text).risk


def spells_diagnosis(text: str) -> bool:
    """Whether `text` is a diagnosis and nothing more, unlike "melanoma study"."""
    return _whole(text) is not None


def mentioned_risks(text: str) -> set[Risk]:
    """Return the risk of each diagnosis that occurs in `text`, even if denied or doubted."""
    found = [_whole(text), *(_PHRASES[match[0]] for match in _ANY_PHRASE.finditer(_phrase(text)))]
    return {meaning.risk for meaning in found if meaning}


def is_no_diagnosis(text: str) -> bool:
    """Whether `text` is blank, or says that there is no diagnosis: "N/A", "histology pending"."""
    words = _words(text)
    return words in _NO_DIAGNOSIS or bool(_NOT_YET.search(words) and not mentioned_risks(text))


def contradict(*texts: str) -> bool:
    """Whether one of `texts` means a benign diagnosis and another a cancer.

    A precancer contradicts neither, for people file it under both.
    """
    return set(map(risk_of, texts)) >= {Risk.BENIGN, Risk.MALIGNANT}


def describe(label: str, risks: Mapping[str, Risk]) -> Label:
    """Return `label` with its name and risk. `risks` overrides what is known."""
    usual, risk = _meaning(label)
    given = {fold(key): risk for key, risk in risks.items()}
    # Two classes, such as "melanoma in situ" and "nodular melanoma", must not share one name.
    name = usual.name if usual and fold(label) in (usual.label, fold(usual.name)) else label
    return Label(label=label, name=name, risk=given.get(fold(label), risk))


class _Meaning(NamedTuple):
    usual: Label | None
    risk: Risk


@lru_cache(maxsize=4096)
def _meaning(text: str) -> _Meaning:
    return _whole(text) or _serious_within(_phrase(text)) or _Meaning(None, Risk.UNKNOWN)


def _whole(text: str) -> _Meaning | None:
    words = _words(text)
    if words in _SPELLINGS:
        return _SPELLINGS[words]
    # As in "Nevus (NV)", where both parts must agree.
    both = re.fullmatch(r"([^()]+)\((.+)\)", text.strip())
    if both and (first := _whole(both[1])) and first == _whole(both[2]):
        return first
    # Classes are often numbered, as in "0_nevus".
    bare = _SPELLINGS.get(" ".join(_HARMLESS.sub("", re.sub(r"^\d\d? ", "", words)).split()))
    return bare if bare and bare.risk is Risk.BENIGN else None


def _serious_within(words: str) -> _Meaning | None:
    """Return the most serious diagnosis among `words`, if they plainly affirm it."""
    mentions: dict[_Meaning, re.Match[str]] = {}
    for match in _ANY_PHRASE.finditer(words):
        mentions.setdefault(_PHRASES[match[0]], match)
    worst = next((meaning for meaning in _BY_SERIOUSNESS if meaning in mentions), None)
    if not worst or _DOUBT.search(words):
        return None
    before, after = words[: mentions[worst].start()], words[mentions[worst].end() :]
    if _DENIAL_BEFORE.search(before) or _DENIAL_AFTER.match(after):
        return None
    # "malignant" or "carcinoma" beside the name of a cancer is no second diagnosis.
    if mentions.keys() - {worst, _SOME_CANCER} and not _LINK.search(words):
        return None
    return worst


def _phrase(text: str) -> str:
    """Return the words of `text`, with MM spelt out where it can't be millimetres."""
    return _words(re.sub(r"(?<![^\W_])(?<!\d )MM(?![^\W_])", "melanoma", text))


def _words(text: str) -> str:
    """Return the words and signs of `text`, without case, accents or punctuation."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z]|\d)", " ", text)
    plain = unicodedata.normalize("NFKD", spaced).casefold().replace("\xe6", "ae")
    plain = re.sub("[\u0300-\u036f'\u2019]", "", plain)
    return " ".join(re.findall(r"[^\W_]+|[^\s.,;:()\[\]/_\u2010-\u2015-]", plain))


def _any_of(phrases: Iterable[str]) -> str:
    """Return a pattern for any of `phrases` as whole words, which prefers the longest."""
    longest_first = sorted(map(_words, phrases), key=len, reverse=True)
    return rf"(?<!\S)(?:{'|'.join(map(re.escape, longest_first))})(?!\S)"


_VOCABULARY = tomllib.loads(files("toolkit").joinpath("vocabulary.toml").read_text("utf-8"))
_SOME_CANCER = _Meaning(None, Risk.MALIGNANT)


def _meanings(*, whole: bool) -> dict[str, _Meaning]:
    """Return what each spelling means as a `whole` label, or else as a part of one."""
    meanings = {
        _words(spelling): _Meaning(None, Risk(risk))
        for risk, spellings in _VOCABULARY["risks"].items()
        for spelling in spellings
    }
    for label, entry in _VOCABULARY["classes"].items():
        usual = Label(label=label, name=entry["name"], risk=entry["risk"])
        short = entry.get("abbreviations", ()) if whole else ()
        # "Malignant glomus tumor" is a cancer, and a class of its own.
        meaning = _Meaning(usual if whole or label != "malignant" else None, usual.risk)
        spellings = (label, usual.name, *entry["spellings"], *short)
        meanings |= dict.fromkeys(map(_words, spellings), meaning)
    return meanings


_SPELLINGS, _PHRASES = _meanings(whole=True), _meanings(whole=False)
_BY_SERIOUSNESS = sorted(
    dict.fromkeys(meaning for meaning in _PHRASES.values() if meaning.risk.serious),
    key=lambda meaning: (meaning.risk is not Risk.MALIGNANT, meaning.usual is None),
)
_NO_DIAGNOSIS = {"", *map(_words, _VOCABULARY["no_diagnosis"])}
_ANY_PHRASE = re.compile(_any_of(_PHRASES))
_NOT_YET, _HARMLESS, _DOUBT, _LINK = (
    re.compile(_any_of(_VOCABULARY[key]))
    for key in ("no_diagnosis_yet", "harmless", "doubts", "links")
)
_DENIAL_BEFORE = re.compile(
    f"{_any_of(_VOCABULARY['denials'])}|{_any_of(_VOCABULARY['denials_before'])} $"
)
_DENIAL_AFTER = re.compile(
    f" ({_any_of(_VOCABULARY['denials_after'])}|{_any_of(_VOCABULARY['denials'])}$)"
)

"""What the text in a cell or a folder's name says about an image, besides its label."""

import re
from collections.abc import Callable

from toolkit.data.dataset import Split, Trait
from toolkit.data.listing.table import Row

_UNKNOWN = frozenset(
    {"", "-", "--", "?", "na", "n/a", "#n/a", "nan", "none", "null", "unk", "unknown"}
)
_SPLITS = {
    **dict.fromkeys(("train", "training"), Split.TRAIN),
    **dict.fromkeys(("val", "valid", "validation", "dev"), Split.VALIDATION),
    **dict.fromkeys(("test", "testing"), Split.TEST),
}
_SEXES = {"m": "male", "man": "male", "f": "female", "woman": "female"}
_SKIN_TYPES = dict(zip("123456", ("I", "II", "III", "IV", "V", "VI"), strict=True))
_OLDEST = 120


def known(text: str) -> str | None:
    """Return `text`, unless it is a way of leaving a cell blank."""
    return None if text.casefold() in _UNKNOWN else text


def split_named(text: str) -> Split | None:
    """Return the split that `text` names, as in `val` or `Training set`."""
    return _SPLITS.get(re.sub(r"[\s_-]*(set|data|images)$", "", text.strip().casefold()))


def traits_of(row: Row) -> dict[Trait, str]:
    """Return the traits that `row` gives, each from the first of its columns to hold one."""
    traits = {}
    for trait, (headers, clean) in _TRAITS.items():
        if (text := next(filter(known, map(row.__getitem__, headers)), "")) and (
            value := clean(" ".join(text.split()))
        ):
            traits[trait] = value
    return traits


def _sex(text: str) -> str:
    return _SEXES.get(text.casefold(), text.casefold())


def _age(text: str) -> str:
    match = re.fullmatch(r"(\d+(?:[.,]\d+)?) ?(y|yrs?|years?)?", text.casefold())
    if match and (years := float(match[1].replace(",", "."))) <= _OLDEST:
        return f"{years:g}"
    return ""


def _skin_type(text: str) -> str:
    numeral = re.sub(r"^TYPE ?|[.,]0$", "", text.upper())
    return _SKIN_TYPES.get(numeral, numeral)


_TRAITS: dict[Trait, tuple[tuple[str, ...], Callable[[str], str]]] = {
    Trait.SEX: (("sex", "gender", "patient sex"), _sex),
    Trait.AGE: (("age", "age approx", "age approximate", "age years", "patient age"), _age),
    Trait.SITE: (
        (
            *("localization", "localisation", "location", "body site", "site", "region"),
            *("anatom site general", "anatom site general challenge", "anatom site 1"),
        ),
        str.casefold,
    ),
    Trait.SOURCE: (("dataset", "source", "clinic", "centre", "center", "attribution"), str),
    Trait.CONFIRMATION: (("dx type", "diagnosis confirm type", "confirmation"), str.casefold),
    Trait.SKIN_TYPE: (
        ("skin type", "fitzpatrick", "fitzpatrick skin type", "fitspatrick"),
        _skin_type,
    ),
}

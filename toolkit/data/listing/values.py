"""What the text in a cell or a folder's name says about an image, besides its diagnosis."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import Decimal

from toolkit.data.dataset import Split, Trait
from toolkit.data.listing.table import Row, RowError, column_key
from toolkit.text import one_line

_UNKNOWN = frozenset(
    {"", "-", "--", "?", "na", "n/a", "#n/a", "nan", "none", "null", "unk", "unknown"}
    | {"#ref!", "#value!", "n.a.", "not known", "not available", "missing"}
)
_SPLITS = {
    **dict.fromkeys(("train", "training", "entrenamiento", "treino"), Split.TRAIN),
    **dict.fromkeys(("val", "valid", "validation", "dev", "validación"), Split.VALIDATION),
    **dict.fromkeys(("test", "testing", "holdout", "prueba", "teste"), Split.TEST),
}
_SPLIT_ENDING = re.compile(r"([\s_-]*(set|data|images|imgs|dir|folder|split))+$")
# Words that may stand beside `train` or `test` in the name of a split's table or folder.
_FILLER = re.compile(
    r"|\d+|(isic|isbi|ham|milk|task|part|v|sheet)\d*[a-z]?|ground|truth|groundtruth|gt|labels?"
    r"|meta|metadata|data|dataset|set|split|images?|annotations?|list|table|df"
)
# A spreadsheet writes TRUE and FALSE in its own language.
_MARKED = re.compile(
    r"1([.,]0+)?|x|y|yes|true|[\u00d7\u2713\u2714]|ja|wahr|s[ií]m?|verdade(i)?ro|oui|vrai",
    re.IGNORECASE,
)
_UNMARKED = re.compile(r"|-|0([.,]0+)?|n|no|false|nein|falsch|falso|n[aã]o|non|faux", re.IGNORECASE)
_DERMOSCOPY = re.compile(r"(?<!non)(?<!non.)derm(at)?os[ck]", re.IGNORECASE)
_CLINICAL = re.compile(r"[ck]l[ií]ni[cqs]|close.?up|overview|macro|non.?derm", re.IGNORECASE)
_OTHER_DEVICE = re.compile(r"tbp|total.?body|rcm|confocal", re.IGNORECASE)
_IMAGE_TYPE = re.compile("imagetype|(image)?modality")
_MAYBE_IMAGE_TYPE = re.compile(
    "(img|photo|picture|bild|foto)?(type?|kind)|(tipo|type)(de?)?(image[nm]?|foto|photo)?"
)
_SEXES = {"m": "male", "man": "male", "f": "female", "woman": "female"}
_SKIN_TYPES = dict(zip("123456", ("I", "II", "III", "IV", "V", "VI"), strict=True))
_OLDEST = 120


def clean_id(text: str) -> str | None:
    """Return the id in a cell, unless it is a way of leaving the cell blank."""
    if not _is_known(text):
        return None
    # A spreadsheet may show one number as 1234, 1,234, 1234.0 or 1.234E+03.
    plain = unicodedata.normalize("NFKC", text)
    if re.fullmatch(r"[1-9]\d{0,2}([,. ']\d{3})+", plain):
        return re.sub(r"\D", "", plain)
    if re.fullmatch(r"\d[.,]\d+E\+\d\d?", plain, re.IGNORECASE):
        return f"{Decimal(plain.replace(',', '.')).normalize():f}"
    return re.sub(r"^(\d+)[.,]0+$", r"\1", plain)


def is_marked(text: str) -> bool:
    return bool(_MARKED.fullmatch(text))


def is_mark(text: str) -> bool:
    """Whether `text` says yes or no, as 1 or 0 and as X or blank do."""
    return is_marked(text) or bool(_UNMARKED.fullmatch(text))


def marked_class(row: Row, classes: Sequence[str]) -> str:
    """Return the one of the headers `classes` that `row` marks, or nothing."""
    if unclear := next((header for header in classes if not is_mark(row[header])), None):
        raise RowError(f"{unclear} is {row[unclear]!r}, not 0 or 1")
    marked = [header for header in classes if is_marked(row[header])]
    if len(marked) > 1:
        raise RowError(f"one image has different labels: {' and '.join(marked)}")
    return marked[0] if marked else ""


def split_named(text: str) -> Split | None:
    """Return the split that `text` names, as in `val`, `Training set` or `test_dir`."""
    return _SPLITS.get(_SPLIT_ENDING.sub("", text.strip().casefold()))


def splits_among(names: Iterable[str]) -> dict[str, Split]:
    """Return the split of `test_labels`, or of `a_test` beside `a_train`, but not `Biopsy test`."""
    parts = {name: _split_and_rest(name) for name in names}
    kinds = Counter(rest for split, rest in set(parts.values()) if split)
    return {
        name: split
        for name, (split, rest) in parts.items()
        if split and (not rest or kinds[rest] > 1)
    }


def is_of_type(image_type: str, wanted: str | None) -> bool:
    """Whether to read an image of this type. Unless another is `wanted`, that is dermoscopy."""
    if wanted:
        return wanted.casefold() in image_type.casefold() or wanted.casefold() == "all"
    other = _CLINICAL.search(image_type) or _OTHER_DEVICE.search(image_type)
    return bool(_DERMOSCOPY.search(image_type)) or not other


def is_close_up(image_type: str) -> bool:
    """Whether an image of this type is a photo of a lesion that an ordinary camera took."""
    return not is_of_type(image_type, None) and not _OTHER_DEVICE.search(image_type)


def image_type_column(headers: Sequence[str], rows: Sequence[Row]) -> str:
    """Return the header of the column that tells dermoscopy from other pictures, or nothing."""
    for header in headers:
        if _IMAGE_TYPE.fullmatch(key := column_key(header)) or (
            _MAYBE_IMAGE_TYPE.fullmatch(key) and any(_DERMOSCOPY.search(x[header]) for x in rows)
        ):
            return header
    return ""


def trait_columns(headers: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """Return those of `headers` that usually hold each trait, the best first."""
    present = {column_key(header): header for header in headers}
    return {
        trait: found
        for trait, (usual, _) in _TRAITS.items()
        if (found := tuple(present[key] for key in map(column_key, usual) if key in present))
    }


def traits_of(row: Row, columns: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """Return the traits that `row` gives, each from the first of its columns to hold one."""
    traits = {}
    for trait, headers in columns.items():
        clean = _TRAITS[trait][1] if trait in _TRAITS else str
        text = next(filter(_is_known, map(row.__getitem__, headers)), "")
        if value := clean(one_line(text)):
            traits[trait] = value
    return traits


def _split_and_rest(name: str) -> tuple[Split | None, tuple[str, ...]]:
    words = re.split(r"[\W_]+|(?<=[a-z]{3})(?=\d)", name.casefold())
    splits = set(filter(None, map(split_named, words)))
    rest = tuple(word for word in words if not split_named(word) and not _FILLER.fullmatch(word))
    return splits.pop() if len(splits) == 1 else None, rest


def _is_known(text: str) -> bool:
    return text.casefold() not in _UNKNOWN


def _sex(text: str) -> str:
    return _SEXES.get(text.casefold(), text.casefold())


def _age(text: str) -> str:
    match = re.fullmatch(r"(\d+(?:[.,]\d+)?) ?(y|yrs?|years?)?", text.casefold())
    if match and (years := float(match[1].replace(",", "."))) <= _OLDEST:
        return f"{years:g}"
    return ""


def _skin_type(text: str) -> str:
    numeral = re.sub(r"^TYPE ?|[.,]0$", "", text.upper())
    return "" if numeral == "-1" else _SKIN_TYPES.get(numeral, numeral)


def _skin_tone(text: str) -> str:
    return re.sub(r"[.,]0$", "", text.casefold())


_TRAITS: dict[str, tuple[tuple[str, ...], Callable[[str], str]]] = {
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
        (
            *("skin type", "fitzpatrick", "fitzpatrick skin type", "fitzpatrick scale"),
            *("fitzpatrick type", "fitspatrick", "phototype", "skin phototype", "fst"),
        ),
        _skin_type,
    ),
    Trait.SKIN_TONE: (("skin tone", "skin tone class", "monk skin tone"), _skin_tone),
}

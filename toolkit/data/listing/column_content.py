"""What a column holds, judged by its cells, for no list of headers is ever complete."""

import re
import unicodedata
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import cache
from typing import TypeVar

from toolkit.data.listing.table import Row, RowError
from toolkit.data.listing.values import is_mark, is_marked, marked_class
from toolkit.labels import Risk, fold, is_no_diagnosis, mentioned_risks, recognise, risk_of

T = TypeVar("T")

# Headers of columns whose diagnoses are someone else's or an earlier lesion's, or only look like
# one: the initials MM, the state NV, a cancer centre. A word for a result overrules them.
_ELSEWHERE = re.compile(
    r"\b(family|personal|history|hx|previous|prior|past|antecedent\w*|\w*anamnese|initials"
    r"|doctor|dermatologist|clinician|photographer|state|hospital|institut\w*|department|study)\b"
)
_RESULT = re.compile(r"diagnos|\bdx\b|histo(?!r)|biops|patholog|result|opinion|impression|label")
_REMARKS = re.compile(r"\b(notes?|comments?|remarks?|reason|indication)\b")
_RISK_LETTERS: dict[str, str] = {"B": Risk.BENIGN, "M": Risk.MALIGNANT}
_SERIAL_NUMBER = re.compile(r"[^\W\d]+[-_ ]?\d+")
_CANCER_CODE = re.compile(r"(C4[34]|D03)\.\w+")  # In ICD-10.


def class_columns(headers: Sequence[str], rows: Sequence[Row]) -> list[str]:
    """Return those of `headers` that are classes, each marked in the rows that have it."""
    marks = [x for x in headers if share(is_mark, [row[x] for row in rows]) >= 0.8]
    known = [header for header in marks if risk_of(header) is not Risk.UNKNOWN]

    def has_diagnosis(row: Row) -> bool:
        return any(is_marked(row[header]) for header in known)

    def is_class(header: str) -> bool:
        # "Other" is marked where no diagnosis is, unlike "Biopsied".
        marked = [row for row in rows if is_marked(row[header])]
        return any(row[header] for row in rows) and share(has_diagnosis, marked) < 0.5

    classes = [header for header in marks if header in known or is_class(header)]
    one_each = share(lambda row: sum(is_marked(row[x]) for x in classes) == 1, rows) >= 0.8
    plain = len(known) > 1 or (one_each and (known or classes == headers))
    return classes if plain and len(classes) > 1 else []


def rival_diagnoses(
    headers: Sequence[str], rows: Sequence[Row], label: Callable[[Row], str]
) -> dict[str, str]:
    """Return the columns among `headers` with diagnoses that differ from `label`, and where."""
    labels = [_if_readable(label, row) for row in rows]
    own_words = {
        fold(text) for text in set(labels) if text and not is_mark(text) and not text.isdecimal()
    }

    @cache
    def is_diagnosis(text: str) -> bool:
        return text != "mm" and bool(mentioned_risks(text) or fold(text) in own_words)

    rivals: dict[str, str] = {}
    for header, texts in _as_diagnoses(headers, rows).items():
        stated = {text for text in set(texts) if not is_no_diagnosis(text)}
        mostly = share(is_diagnosis, [text for text in texts if text in stated]) >= 1 / 3
        if not (of_diagnoses := mostly and not _REMARKS.search(header_words(header))):
            # One cancer is enough, if the label would have it cleared.
            stated = {x for x in stated if is_diagnosis(x) and risk_of(x) is Risk.MALIGNANT}
        for row, ours, theirs in zip(rows, labels, texts, strict=True):
            if ours is None or theirs not in stated or _agree(ours, theirs):
                continue
            if of_diagnoses or risk_of(ours) is Risk.BENIGN:
                cell = row[header] or theirs
                rivals[header] = f"{row.origin} has {ours!r}, and {cell!r} under {header}. "
                break
    return rivals


def are_serial_numbers(values: Collection[str]) -> bool:
    """Whether the distinct `values` are like `MEL-001` or `nevus_17`, which diagnose nothing."""
    return len(values) > 9 and share(_SERIAL_NUMBER.fullmatch, values) > 0.8


def header_words(header: str) -> str:
    """Return the words of a header such as `AgeAtVisit` or `Größe_mm`, in plain lower case."""
    spaced = unicodedata.normalize("NFKD", re.sub("(?<=[a-z])(?=[A-Z])", " ", header)).casefold()
    return re.sub(r"[\W_]+", " ", re.sub("[\u0300-\u036f]", "", spaced)).strip()


def share(holds: Callable[[T], object], items: Collection[T]) -> float:
    return sum(bool(holds(item)) for item in items) / max(len(items), 1)


def _as_diagnoses(headers: Sequence[str], rows: Sequence[Row]) -> dict[str, list[str]]:
    """Return the cells of each column that may be about the lesion, with codes spelt out."""
    words = {header: header_words(header) for header in headers}
    headers = [x for x in headers if _RESULT.search(words[x]) or not _ELSEWHERE.search(words[x])]
    columns = {}
    for header in headers:
        texts = [row[header] for row in rows]
        distinct = set(texts) - {""}
        if are_serial_numbers(distinct):
            continue
        if distinct == _RISK_LETTERS.keys():
            spelt = _RISK_LETTERS
        elif risk_of(words[header]) is Risk.MALIGNANT and all(map(is_mark, distinct)):
            spelt = {text: Risk.MALIGNANT if is_marked(text) else "" for text in distinct}
        else:
            spelt = {text: Risk.MALIGNANT for text in distinct if _CANCER_CODE.fullmatch(text)}
        columns[header] = [spelt.get(text, text) for text in texts]
    if classes := [x for x in class_columns(headers, rows) if risk_of(x) is not Risk.UNKNOWN]:
        marked = [_if_readable(lambda row: marked_class(row, classes), row) or "" for row in rows]
        columns = {header: texts for header, texts in columns.items() if header not in classes}
        columns[" / ".join(classes)] = marked
    return columns


def _agree(ours: str, theirs: str) -> bool:
    """Whether two diagnoses are one, or one of them is only the other's risk."""
    first, second = recognise(ours), recognise(theirs)
    if fold(ours) == fold(theirs) or (first and first == second):
        return True
    coarse = any(usual and usual.label == usual.risk for usual in (first, second))
    return coarse and risk_of(ours) is risk_of(theirs)


def _if_readable(label: Callable[[Row], str], row: Row) -> str | None:
    with suppress(RowError):
        return label(row)
    return None

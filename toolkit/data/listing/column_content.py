"""What a column holds, judged by its cells, for no list of headers is ever complete."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from itertools import groupby
from typing import TypeVar

from toolkit.data.listing.table import Row, RowError
from toolkit.data.listing.values import clean_id, is_mark, is_marked, marked_class
from toolkit.labels import Risk, fold, is_no_diagnosis, mentioned_risks, recognise, risk_of

T = TypeVar("T")

_DATE_OR_MEASURE = re.compile(
    r"\d{1,4}[-/. ](\d\d?|[a-z]{3,9})[-/., ]+\d{2,4}([ t].*)?|(19|20)\d\d([-/]?[01]\d([0-3]\d)?)?"
    r"|\d\d?:\d\d.*|[<>-]?\d*[.,]\d+|[<>]?[\d.,]+( ?[-x] ?[\d.,]+)* ?(mm|cm|%|px|kb|mb|y\w*)"
    r"|\d+ ?x ?\d+|[cdl]\d\d(\.\w+)?",  # A picture's size, and a code of ICD-10.
    re.IGNORECASE,
)
_NO_ID_HEADER = re.compile(
    r"\b(age|alter|edad|idade|years?|months?|days?|weeks?|date|time|duration|size|bytes|diam\w*"
    r"|width|height|length|depth|thickness|breslow|weight|area|mm|cm|score|count|zoom|fold|icd\w*"
    r"|snomed|site|camera|device|dermatoscope|licen[sc]e|notes?|comments?|batch|photographer"
    r"|doctor|dermatologist|clinician|physician|pathologist|visit|view)\b"
)
_CODE = re.compile(r"\D*\d{4}.*|[^\W\d]+[\W_]*\d\d.*")
_NUMBER_OR_NAME = re.compile(r"\D{0,8}\d+|[A-Z]{2,4}|\S+,? (\S+ ){0,3}[A-Z]\S*")


def class_columns(headers: Sequence[str], rows: Sequence[Row]) -> list[str]:
    """Return those of `headers` that are classes, each marked in the rows that have it."""
    marks = [x for x in headers if _share(is_mark, [row[x] for row in rows]) >= 0.8]
    known = [header for header in marks if risk_of(header) is not Risk.UNKNOWN]

    def has_diagnosis(row: Row) -> bool:
        return any(is_marked(row[header]) for header in known)

    def is_class(header: str) -> bool:
        # "Other" is marked where no diagnosis is, unlike "Biopsied".
        marked = [row for row in rows if is_marked(row[header])]
        return any(row[header] for row in rows) and _share(has_diagnosis, marked) < 0.5

    classes = [header for header in marks if header in known or is_class(header)]
    one_each = _share(lambda row: sum(is_marked(row[x]) for x in classes) == 1, rows) >= 0.8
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

    columns = {header: [row[header] for row in rows] for header in headers}
    if classes := [x for x in class_columns(headers, rows) if risk_of(x) is not Risk.UNKNOWN]:
        marked = [_if_readable(lambda row: marked_class(row, classes), row) or "" for row in rows]
        columns[" / ".join(classes)] = marked
    rivals: dict[str, str] = {}
    for header, texts in columns.items():
        stated = {text for text in set(texts) if not is_no_diagnosis(text)}
        if _share(is_diagnosis, [text for text in texts if text in stated]) >= 1 / 3:
            for row, ours, theirs in zip(rows, labels, texts, strict=True):
                if ours is not None and theirs in stated and not _agree(ours, theirs):
                    rivals[header] = f"{row.origin} has {ours!r}, and {theirs!r} under {header}. "
                    break
    return rivals


def looks_like_shared_id(header: str, rows: Sequence[Row], known: str) -> bool:
    """Whether the column `header` holds ids that tie rows which the column `known` doesn't."""
    cells = [(value, row) for row in rows if (value := clean_id(row[header]))]
    tied: dict[str, set[str]] = defaultdict(set)
    for value, row in cells:
        tied[value].add(clean_id(row[known]) or row.origin)
    distinct = list(tied)
    if (
        len(distinct) < 2
        or all(len(own) == 1 for own in tied.values())
        or _NO_ID_HEADER.search(re.sub(r"[\W_]+", " ", header.casefold()))
        or _share(_DATE_OR_MEASURE.fullmatch, distinct) > 0.8
        or _share(mentioned_risks, distinct) > 0.3
    ):
        return False
    # A category has a few values of many rows each. Ids have many values of a few rows each.
    many = len(distinct) ** 2 >= len(cells)
    if _share(_CODE.fullmatch, distinct) > 0.8:
        return many or len(distinct) >= 8
    together = len(list(groupby(value for value, _ in cells))) == len(distinct) > 2
    varied = len(distinct) >= 10 and _share(_NUMBER_OR_NAME.fullmatch, distinct) > 0.8
    return many and (together or varied)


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


def _share(holds: Callable[[T], object], items: Sequence[T]) -> float:
    return sum(bool(holds(item)) for item in items) / max(len(items), 1)

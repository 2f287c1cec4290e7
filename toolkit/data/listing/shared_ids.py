"""Telling a column of patients' ids from measures and categories, by its cells."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import groupby

from toolkit.data.listing.column_content import are_serial_numbers, header_words, share
from toolkit.data.listing.table import Row, column_key
from toolkit.data.listing.values import clean_id
from toolkit.labels import mentioned_risks

_DATE_OR_MEASURE = re.compile(
    r"\d{1,4}[-/. ](\d\d?|[a-z]{3,9})[-/., ]+\d{2,4}([ t].*)?|(19|20)\d\d([-/]?[01]\d([0-3]\d)?)?"
    r"|\d\d?:\d\d.*|[<>-]?\d*[.,]\d+|[<>]?[\d.,]+( ?[-x] ?[\d.,]+)* ?(mm|cm|%|px|kb|mb|y\w*)"
    r"|\d+ ?x ?\d+|(c4[34]|d0[34]|d2[23]|l\d\d)|[cdl]\d\d\.\w+",  # A picture's size, and ICD-10.
    re.IGNORECASE,
)
_NO_ID_HEADER = re.compile(
    r"\b(age|alter|edad|idade|years?|months?|days?|weeks?|date|time|duration|size|bytes|diam\w*"
    r"|width|height|length|depth|thickness|breslow|weight|area|mm|cm|score|count|zoom|fold|icd\w*"
    r"|snomed|site|camera|device|dermatoscope|licen[sc]e|notes?|comments?|batch|photographer"
    r"|doctor|dermatologist|clinician|physician|pathologist|reviewer|annotator|visit|view|iso"
    r"|number of|country|city|(post|postal|zip) ?code|body|lo[ck]a[lt]i\w*|occupation)\b"
)
_PERSON_HEADER = re.compile(r"\b(pa[tcz]ient\w*|subject|(sur|last |nach)name|nom|apellidos?)\b")
_CODE = re.compile(r"\D*\d{4}.*|[^\W\d]+[\W_]*\d\d.*|(?=.*\d)[\da-fA-F-]{8,}")
_NUMBER_OR_NAME = re.compile(r"\D{0,8}\d+|[A-Z]{2,4}|\S+,? (\S+ ){0,3}[A-Z]\S*")
# Ages, percentages and most scores stay below this.
_LARGEST_MEASURE = 120
_DITTO_MARKS = ('"', "''", "\u201d", "\u3003")
_MOST_ROWS_OF_A_PATIENT = 50


def looks_like_shared_id(header: str, rows: Sequence[Row], known: str, sex: str) -> bool:
    """Whether the column `header` holds ids that tie rows which the column `known` doesn't.

    `sex` is the header of the patients' sex, if there is one.
    """
    cells = [(value, row) for row in rows if (value := clean_id(row[header]))]
    tied: dict[str, list[Row]] = defaultdict(list)
    for value, row in cells:
        tied[value].append(row)
    distinct = list(tied)
    shared = [own for own in tied.values() if len({clean_id(x[known]) or id(x) for x in own}) > 1]
    if (
        len(distinct) < 2
        or not shared
        or _NO_ID_HEADER.search(header_words(header))
        or share(_DATE_OR_MEASURE.fullmatch, distinct) > 0.8
        or (share(mentioned_risks, distinct) > 0.3 and not are_serial_numbers(distinct))
        or _mixes_sexes(shared, sex)
    ):
        return False
    # A category has a few values of many rows each. Ids have many values of a few rows each.
    many = len(distinct) ** 2 >= len(cells)
    if share(_CODE.fullmatch, distinct) > 0.8:
        return many or len(distinct) >= 8
    together = len(list(groupby(value for value, _ in cells))) == len(distinct) > 2
    if together or (len(distinct) >= 8 and _PERSON_HEADER.search(header_words(header))):
        return many
    if len(distinct) < 10 or _are_measures(distinct):
        return False
    words = len(distinct) * 4 >= len(cells) and share(lambda x: " " not in x, distinct) > 0.8
    return many and (words or share(_NUMBER_OR_NAME.fullmatch, distinct) > 0.8)


def filled_down(rows: Sequence[Row], header: str) -> list[Row] | None:
    """Return `rows` with an id in each, if the column `header` has each id only in its first row.

    Merged cells are saved like that in a CSV file.
    """
    starts = [n for n, row in enumerate(rows) if row[header] not in ("", *_DITTO_MARKS)]
    runs = list(zip(starts, [*starts[1:], len(rows)], strict=False))
    if (
        starts[:1] != [0]
        or not 2 < len(starts) < len(rows)
        or len({rows[start][header] for start in starts}) < len(starts)
        or any(end - start > _MOST_ROWS_OF_A_PATIENT for start, end in runs)
    ):
        return None
    return [
        replace(row, cells={**row.cells, column_key(header): rows[start][header]})
        for start, end in runs
        for row in rows[start:end]
    ]


def _mixes_sexes(groups: Sequence[Sequence[Row]], sex: str) -> bool:
    """Whether more groups hold both sexes than slips in typing would explain."""
    mixed = sum(len({row[sex][:1].casefold() for row in own} & {"f", "m"}) > 1 for own in groups)
    return mixed > max(2, len(groups) / 4)


def _are_measures(values: Collection[str]) -> bool:
    """Whether `values` are small numbers that don't count patients from the first on."""
    numbers = [int(text) for text in values if re.fullmatch(r"0|[1-9]\d{0,2}", text)]
    if len(numbers) <= 0.8 * len(values):
        return False
    least, most = min(numbers), max(numbers)
    counted = least in (0, 1, 100, 101) and len(numbers) > 0.7 * (most - least)
    return most <= _LARGEST_MEASURE and not counted

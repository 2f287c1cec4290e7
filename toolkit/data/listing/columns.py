"""Which column of a table holds what."""

import re
from collections.abc import Sequence
from enum import StrEnum

from toolkit.data.dataset import Columns
from toolkit.data.listing.table import column_key
from toolkit.errors import InputError


class Role(StrEnum):
    IMAGE = "image"
    LABEL = "label"
    LESION = "lesion"
    PATIENT = "patient"
    SPLIT = "split"


_ID = "(id|identifier|no|nr|num|number|code|ref)"
_TISSUE = "(histo|(histo|histopatho|patho)log(y|ic|ical)|biopsy)"
# For each role, patterns for a header's key. A later one counts only if no earlier one matches.
_PATTERNS = {
    Role.IMAGE: (
        f"(image|img|photo|picture|file)(file)?({_ID}|name|path)?|isicid|path",
        "name|id",
    ),
    Role.LABEL: (
        f"(final|clinical|{_TISSUE})?(diagnosis|diagnostic|dx)|{_TISSUE}(result|report)"
        "|(label|class|category)(name)?|histology|histopathology|pathology|groundtruth",
        "lesiontype|target|benignmalignant|disease|condition",
    ),
    Role.LESION: (f"lesion{_ID}", "lesion"),
    Role.PATIENT: (
        f"(patient|pat|pt|subject|participant|person){_ID}|patient|mrn|pid",
        f"patientname|subject|participant|(case|hospital|nhs|record){_ID}|case",
    ),
    Role.SPLIT: ("(data)?split|partition",),
}
_ANY_ROLE = re.compile("|".join(pattern for tiers in _PATTERNS.values() for pattern in tiers))


def is_header(text: str, named: Columns) -> bool:
    """Whether `text` is a usual header, or one that the user named."""
    key = column_key(text)
    given = (column_key(header) for _, header in named if header)
    return bool(_ANY_ROLE.fullmatch(key)) or key in given


def candidates(role: Role, headers: Sequence[str], named: Columns) -> list[str]:
    """Return the headers that could have `role`: the one the user named, or the usual ones."""
    given = {Role(name): column_key(header) for name, header in named if header}
    free = [header for header in headers if column_key(header) not in given.values()]
    tiers = [
        [header for header in headers if column_key(header) == given.get(role)],
        *([h for h in free if re.fullmatch(p, column_key(h))] for p in _PATTERNS[role]),
    ]
    return next(filter(None, tiers), [])


def column(role: Role, headers: Sequence[str], named: Columns, table: str) -> str:
    """Return the header that has `role`, or nothing. Several are an error, never a guess."""
    found = candidates(role, headers, named)
    if len(found) > 1:
        raise InputError(
            f"{table} has several columns that could hold the {role}: {', '.join(found)}. "
            f"Name one with --{role}-column, or rename the others."
        )
    return found[0] if found else ""

"""Which column of a table holds what, as far as its header tells."""

import re
from collections.abc import Sequence

from toolkit.data.dataset import Columns, Role
from toolkit.data.listing.table import column_key
from toolkit.errors import InputError

_ID = "(id|identifier|no|nr|num|number|code|ref)"
_TISSUE = "(histo|(histo|histopatho|patho)log(y|ic|ical)|biopsy)"
_IMAGE = f"(image|img|photo|picture|file)(file)?({_ID}|name|path)?"
# For each role, patterns for a header's key. A later one counts only if no earlier one matches.
_PATTERNS = {
    Role.IMAGE: (rf"{_IMAGE}\d{{0,2}}|isicid|path", r"(foto|bild|image[nm])\d{0,2}", "name|id"),
    Role.LABEL: (
        rf"(final|clinical|{_TISSUE})?(diagnosis|diagnostic|dx)|{_TISSUE}(result|report)"
        "|(label|class|category)(name)?|histology|histopathology|pathology|groundtruth",
        "lesiontype|target|benignmalignant|disease|condition|diagnose|diagn[oó]stico",
    ),
    Role.LESION: (f"lesion{_ID}", "lesion"),
    Role.PATIENT: (
        f"(patient|pat|pt|subject|participant|person){_ID}|patient|mrn|pid",
        f"patientname|subject|participant|(case|hospital|nhs|record){_ID}|case",
        f"medicalrecord{_ID}?|chart{_ID}|{_ID}?(de|do)?(paciente|paziente|patienten?){_ID}?",
    ),
    Role.SPLIT: ("(data)?split|partition",),
}
_ANY_ROLE = re.compile("|".join(pattern for tiers in _PATTERNS.values() for pattern in tiers))


def is_header(text: str, named: Columns) -> bool:
    """Whether `text` is a usual header, or one that the user named."""
    key = column_key(text)
    # "img1" may as well be the name of an image.
    usual = _ANY_ROLE.fullmatch(key) and not key[-1].isdecimal()
    return bool(usual) or key in map(column_key, named.named())


def named_among(role: Role, headers: Sequence[str], named: Columns) -> list[str]:
    """Return those of `headers` that the user named for `role`."""
    keys = {column_key(header) for header in named.headers(role) if not named.lacks(role)}
    return [header for header in headers if column_key(header) in keys]


def candidates(role: Role, headers: Sequence[str], named: Columns) -> list[str]:
    """Return the headers that could have `role`: those the user named, or the usual ones."""
    if named.lacks(role):
        return []
    taken = {column_key(header) for header, use in named.named().items() if use != "trait"}
    free = [header for header in headers if column_key(header) not in taken]
    tiers = [
        named_among(role, headers, named),
        *([h for h in free if re.fullmatch(p, column_key(h))] for p in _PATTERNS[role]),
    ]
    return next(filter(None, tiers), [])


def choose(role: Role, headers: Sequence[str], named: Columns, table: str) -> tuple[str, ...]:
    """Return the headers that have `role`. A choice among several is an error, never a guess."""
    found = candidates(role, headers, named)
    # "Photo 1" and "Photo 2" are two photos of the row's lesion.
    numbered = role is Role.IMAGE and len({column_key(h).rstrip("0123456789") for h in found}) == 1
    if len(found) > 1 and not numbered and not named_among(role, headers, named):
        raise ambiguous(role, found, table)
    return tuple(found)


def ambiguous(role: Role, headers: Sequence[str], table: str, evidence: str = "") -> InputError:
    """Return the refusal of a table in which each of `headers` could have `role`."""
    other = f", or pass --{role}-column none" if role not in (Role.IMAGE, Role.LABEL) else ""
    return InputError(
        f"{table} has several columns that could hold the {role}: {', '.join(headers)}. "
        f"{evidence}Name one with --{role}-column{other}."
    )

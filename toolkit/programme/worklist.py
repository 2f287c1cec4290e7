"""The worklist: what is to happen to each lesion, and why."""

import csv
import io
from collections.abc import Iterable
from enum import StrEnum

from toolkit.data.records.lesions import LesionRecord, PhotoRecord
from toolkit.programme.retakes import faults
from toolkit.screening.result import Reason
from toolkit.text import as_text, printable

_MOST_SHOWN = 3
_COLUMNS = (
    *("rank", "action", "code", "outcome", "lesion", "patient", "clinic", "health_worker", "date"),
    *("body_site", "decision", "cleared", "concern", "audit", "most_likely", "reasons", "images"),
)


class Action(StrEnum):
    URGENT = "urgent"
    REFER = "refer"
    RETAKE = "retake"
    AUDIT = "audit"
    NONE = "none"

    @classmethod
    def of(cls, lesion: LesionRecord) -> "Action":
        if lesion.cleared:
            return cls.AUDIT if lesion.audit else cls.NONE
        if lesion.referred:
            return cls.URGENT if lesion.urgent else cls.REFER
        return cls.RETAKE


def most_urgent_first(lesions: Iterable[LesionRecord]) -> list[LesionRecord]:
    return sorted(lesions, key=lambda lesion: (lesion.urgency, lesion.id), reverse=True)


def shown_photos(lesion: LesionRecord) -> list[PhotoRecord]:
    """Return the few photos that the page shows of `lesion`, the most worrying first."""
    return [] if Action.of(lesion) is Action.NONE else _worst_first(lesion)[:_MOST_SHOWN]


def most_likely(lesion: LesionRecord) -> str | None:
    """Return the top class of the lesion's most worrying photo."""
    return _worst_first(lesion)[0].most_likely


def reasons(lesion: LesionRecord) -> list[str]:
    """Return in words why `lesion` was not cleared, or the one thing to do for its next photo."""
    if lesion.cleared:
        return []
    usable = [photo for photo in lesion.photos if photo.usable]
    if usable:
        said = [_advice(reason) for photo in usable for reason in photo.reasons]
    else:
        said = [_advice(x) for photo in reversed(lesion.photos) for x in faults(photo)][:1]
    if lesion.second_opinion:
        said.insert(0, f"the phone did not refer it, but model {lesion.second_opinion} does")
    elif lesion.decision == "accept":
        said.insert(0, "the model is confident of a serious diagnosis")
    elif lesion.referred and not usable:
        said.insert(0, "no usable photo after two retakes")
    return list(dict.fromkeys([*said, *(x.error for x in lesion.photos if x.error)]))


def _advice(reason: str) -> str:
    """Return `reason` in words. A later app may give one that this release doesn't know."""
    return Reason(reason).advice if reason in list(Reason) else reason.replace("_", " ")


def entry(lesion: LesionRecord) -> dict[str, object]:
    """Return what `--json` prints of `lesion`."""
    return {
        "lesion": lesion.lesion,
        "patient": lesion.patient,
        "images": [photo.image for photo in lesion.photos],
        "decision": lesion.decision,
        "cleared": lesion.cleared,
        "concern": lesion.concern,
        "audit": lesion.audit,
        "urgent": lesion.urgent,
        "action": Action.of(lesion).value,
        "code": lesion.code,
        "clinic": lesion.clinic,
        "health_worker": lesion.health_worker,
        "date": lesion.date and lesion.date.isoformat(),
        "body_site": lesion.body_site,
        "most_likely": most_likely(lesion),
        "reasons": reasons(lesion),
    }


def worklist_csv(lesions: Iterable[LesionRecord]) -> str:
    """Return a row for each lesion, with an empty cell for its outcome."""
    # The byte order mark makes Excel read UTF-8.
    text = io.StringIO()
    text.write("\ufeff")
    writer = csv.DictWriter(text, _COLUMNS, extrasaction="ignore")
    writer.writeheader()
    for rank, lesion in enumerate(lesions, 1):
        writer.writerow({"rank": rank} | {key: _cell(x) for key, x in entry(lesion).items()})
    return text.getvalue()


def _cell(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).lower()
        case float():
            return f"{value:.4f}"
        case list():
            # A spreadsheet may take a semicolon for a separator, and then start a cell there.
            return _cell(" | ".join(value))
    return as_text(printable(str(value)))


def _worst_first(lesion: LesionRecord) -> list[PhotoRecord]:
    return sorted(lesion.photos, key=lambda x: (not x.usable, -(x.concern or 0)))

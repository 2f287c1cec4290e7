"""Lesions by clinic, health worker and month."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from datetime import date

from toolkit.data.records.lesions import LesionRecord
from toolkit.labels import fold
from toolkit.text import one_line

UNNAMED = "(not named)"


def day(lesion: LesionRecord) -> date:
    assert lesion.date, "reading records dates every lesion"
    return lesion.date


def in_order(lesions: Iterable[LesionRecord]) -> list[LesionRecord]:
    """Sort by day, and within a day by the random id, which knows nothing of the answer."""
    return sorted(lesions, key=lambda lesion: (day(lesion), lesion.id))


def period(lesions: Sequence[LesionRecord]) -> str:
    first, last = min(map(day, lesions)), max(map(day, lesions))
    return str(first) if first == last else f"{first} to {last}"


def by_clinic(lesions: Iterable[LesionRecord]) -> dict[str, list[LesionRecord]]:
    return _by_name(lesions, lambda lesion: lesion.clinic)


def by_worker(lesions: Iterable[LesionRecord]) -> dict[str, list[LesionRecord]]:
    """Return the lesions of each health worker, or nothing if none is named."""
    workers = _by_name(lesions, lambda lesion: lesion.health_worker)
    return {} if workers.keys() == {UNNAMED} else workers


def by_month(lesions: Iterable[LesionRecord]) -> dict[str, list[LesionRecord]]:
    return _by_name(lesions, lambda lesion: day(lesion).isoformat()[:7])


def _by_name(
    lesions: Iterable[LesionRecord], name: Callable[[LesionRecord], str | None]
) -> dict[str, list[LesionRecord]]:
    """Names that differ only in case or spacing are one, in its most common spelling."""
    groups: dict[str, list[LesionRecord]] = defaultdict(list)
    for lesion in lesions:
        groups[fold(name(lesion) or "")].append(lesion)
    return {
        one_line(Counter(map(name, own)).most_common(1)[0][0] or "") or UNNAMED: own
        for own in groups.values()
    }

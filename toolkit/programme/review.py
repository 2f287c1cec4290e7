"""What `monitor.json` says of a programme."""

import datetime
from collections.abc import Mapping, Sequence
from statistics import fmean

from toolkit.data.records.lesions import LesionRecord
from toolkit.frozen import Frozen
from toolkit.labels import Risk
from toolkit.programme import groups
from toolkit.programme.alarms import Alarm, drift_alarms, missed_alarms
from toolkit.programme.missed import MissedCancers, missed_cancers
from toolkit.programme.retakes import retake_causes
from toolkit.programme.signals import SIGNALS
from toolkit.programme.worklist import most_urgent_first
from toolkit.text import printable


class Figures(Frozen):
    lesions: int
    photos: int
    signals: dict[str, float | None]
    """The mean of each."""
    retake_reasons: dict[str, float]
    """The share of the retakes that each caused."""


class Trend(Frozen):
    """The figures of the programme, a clinic, or a health worker there."""

    clinic: str | None
    health_worker: str | None
    overall: Figures
    months: dict[str, Figures]


class Mention(Frozen):
    """A lesion that someone should follow up."""

    code: str
    lesion: str
    patient: str | None
    clinic: str | None
    date: datetime.date
    concern: float | None
    urgent: bool
    outcome: str | None


class Review(Frozen):
    period: str
    alarms: tuple[Alarm, ...]
    """Those that go on come first."""
    programme: Trend
    groups: tuple[Trend, ...]
    """Each clinic, followed by its health workers."""
    outcomes: int
    """How many lesions have one."""
    missed_cancers: MissedCancers | None
    cleared_not_benign: tuple[Mention, ...]
    referrals_without_outcome: tuple[Mention, ...]
    """Most urgent first."""
    retakes_without_outcome: tuple[Mention, ...]
    """Neither cleared nor referred, for lack of a usable photo."""
    audits_without_outcome: tuple[Mention, ...]
    synthetic: bool
    notes: tuple[str, ...]


def review(
    lesions: Sequence[LesionRecord],
    diagnoses: Mapping[str, str],
    risks: Mapping[str, Risk],
    notes: Sequence[str],
) -> Review:
    """Review `lesions`. Their outcomes, as `diagnoses` and as `risks`, go by the lesion's id."""
    lesions = groups.in_order(lesions)
    missed = missed_cancers(lesions, risks) if risks else None
    alarms = [*(missed_alarms(lesions, missed) if missed else ()), *drift_alarms(lesions)]
    trends = []
    for clinic, own in sorted(groups.by_clinic(lesions).items()):
        workers = sorted(groups.by_worker(own).items())
        trends += [_trend(own, clinic), *(_trend(x, clinic, name) for name, x in workers)]
    waiting = most_urgent_first(lesion for lesion in lesions if lesion.id not in risks)
    serious = [x for x in lesions if x.cleared and risks.get(x.id, Risk.BENIGN).serious]
    return Review(
        period=groups.period(lesions),
        alarms=tuple(sorted(alarms, key=lambda alarm: not alarm.ongoing)),
        programme=_trend(lesions),
        groups=tuple(trends),
        outcomes=sum(lesion.id in risks for lesion in lesions),
        missed_cancers=missed,
        cleared_not_benign=tuple(_mention(x, diagnoses[x.id]) for x in serious),
        referrals_without_outcome=tuple(_mention(x) for x in waiting if x.referred),
        retakes_without_outcome=tuple(_mention(x) for x in waiting if x.decision == "retake"),
        audits_without_outcome=tuple(_mention(x) for x in waiting if x.audit),
        synthetic=any(lesion.synthetic for lesion in lesions),
        notes=tuple(notes),
    )


def _trend(
    lesions: Sequence[LesionRecord], clinic: str | None = None, worker: str | None = None
) -> Trend:
    months = {month: _figures(own) for month, own in groups.by_month(lesions).items()}
    return Trend(clinic=clinic, health_worker=worker, overall=_figures(lesions), months=months)


def _figures(lesions: Sequence[LesionRecord]) -> Figures:
    values = {x.key: [v for v in map(x.value, lesions) if v is not None] for x in SIGNALS}
    causes = retake_causes(lesions)
    return Figures(
        lesions=len(lesions),
        photos=sum(len(lesion.photos) for lesion in lesions),
        signals={key: fmean(own) if own else None for key, own in values.items()},
        retake_reasons={cause: count / sum(causes.values()) for cause, count in causes.items()},
    )


def _mention(lesion: LesionRecord, outcome: str | None = None) -> Mention:
    same = lesion.model_dump(include={"code", "patient", "clinic", "date", "concern", "urgent"})
    return Mention(**same, lesion=printable(lesion.name), outcome=outcome)

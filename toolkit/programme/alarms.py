"""Alarms that say where something changed, and what to do."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from toolkit.data.records.lesions import LesionRecord
from toolkit.frozen import Frozen
from toolkit.metrics.words import counted, percent
from toolkit.programme import groups
from toolkit.programme.missed import MissedCancers, passes_bound
from toolkit.programme.retakes import describe_cause, retake_causes
from toolkit.programme.shifts import Shift, find_shifts, series_share
from toolkit.programme.signals import RETAKES, SIGNALS, UNFAMILIAR, Signal

# The chance of any false alarm in a programme's whole life is at most the sum of these.
_CLINICS, _WORKERS, _MISSED = 0.025, 0.015, 0.01
FALSE_ALARMS = _CLINICS + _WORKERS + _MISSED
_TYPICAL_CLINICS, _TYPICAL_WORKERS = 6, 3


class Alarm(Frozen):
    signal: str
    """`retakes`, `unfamiliar`, `referrals`, `concern` or `missed_cancers`."""
    clinic: str
    health_workers: tuple[str, ...] = ()
    """Those whose own lesions show it."""
    period: str
    ongoing: bool
    share: float | None
    """The signal's value in the period."""
    expected: float
    """Its value before, or else its limit."""
    finding: str
    advice: str

    @property
    def place(self) -> str:
        workers = ", ".join(self.health_workers)
        return f"{self.clinic} ({workers})" if workers else self.clinic


@dataclass(frozen=True)
class _Episode:
    shift: Shift
    lesions: Sequence[LesionRecord]

    def overlaps(self, other: "_Episode") -> bool:
        ids = {lesion.id for lesion in self.lesions}
        return self.rose is other.rose and any(lesion.id in ids for lesion in other.lesions)

    @property
    def rose(self) -> bool:
        return self.shift.before is None or self.shift.share > self.shift.before


def drift_alarms(lesions: Sequence[LesionRecord]) -> Iterator[Alarm]:
    """Yield an alarm for each signal that shifted at a clinic, or for one of its health workers.

    Groups share the false alarms in the order in which they first screened, so that a new one
    takes nothing from the others.
    """
    for rank, (clinic, own) in enumerate(groups.by_clinic(groups.in_order(lesions)).items()):
        workers = groups.by_worker(own)
        for signal in SIGNALS:
            share = signal.budget * series_share(rank, _TYPICAL_CLINICS)
            whole = list(_episodes(own, signal, _CLINICS * share))
            single = [
                (worker, episode)
                for place, (worker, theirs) in enumerate(workers.items())
                for episode in _episodes(
                    theirs, signal, _WORKERS * share * series_share(place, _TYPICAL_WORKERS)
                )
            ]
            for episode in whole:
                named = [worker for worker, theirs in single if episode.overlaps(theirs)]
                yield _alarm(signal, episode, clinic, list(dict.fromkeys(named)))
            for worker, episode in single:
                if not any(map(episode.overlaps, whole)):
                    yield _alarm(signal, episode, clinic, [worker])


def missed_alarms(lesions: Sequence[LesionRecord], missed: MissedCancers) -> Iterator[Alarm]:
    """Yield an alarm if the outcomes show that more cancers are cleared than the bound allows."""
    if not passes_bound(missed, _MISSED):
        return
    clinics = list(groups.by_clinic(lesions))
    yield Alarm(
        signal="missed_cancers",
        clinic="All clinics" if clinics[1:] else clinics[0],
        period=groups.period(lesions),
        ongoing=True,
        share=missed.share.value,
        expected=missed.bound,
        finding=f"More cancers are cleared than the bound of {percent(missed.bound)} allows: "
        f"{missed.known} cleared and {missed.found} sent on are known.",
        advice="Have a specialist see every lesion for now, and recall those that were cleared. "
        "Then calibrate or train on your own outcomes.",
    )


def _episodes(lesions: Sequence[LesionRecord], signal: Signal, alpha: float) -> Iterator[_Episode]:
    """A patient's lesions on one day share the skin and the lens, so such a visit counts once."""
    visits: dict[object, list[tuple[LesionRecord, float]]] = defaultdict(list)
    for lesion in lesions:
        if (value := signal.value(lesion)) is not None:
            visit = (lesion.date, lesion.patient.casefold()) if lesion.patient else lesion.id
            visits[visit].append((lesion, value))
    # Patients with many lesions would otherwise come early in their day.
    ordered = sorted(visits.values(), key=lambda x: (x[0][0].date, x[0][0].id[::-1]))
    values = np.array([fmean(value for _, value in visit) for visit in ordered])
    for shift in find_shifts(values, alpha, signal.limit):
        yield _Episode(shift, [x for visit in ordered[shift.start : shift.end] for x, _ in visit])


def _alarm(signal: Signal, episode: _Episode, clinic: str, workers: Sequence[str]) -> Alarm:
    shift, limit = episode.shift, signal.limit or 0
    finding = f"{signal.title} reached {percent(shift.share)}, past the limit of {percent(limit)}"
    if shift.before is not None:
        moved = "rose" if episode.rose else "fell"
        finding = f"{signal.title} {moved} from {percent(shift.before)} to {percent(shift.share)}"
    finding += f", over {counted(len(episode.lesions), 'lesion')}."
    if signal is RETAKES:
        cause, advice = describe_cause(next(iter(retake_causes(episode.lesions)), "other"))
        finding += f" The commonest reason: {cause}."
    else:
        advice = _advice(signal, episode)
    return Alarm(
        signal=signal.key,
        clinic=clinic,
        health_workers=tuple(workers),
        period=groups.period(episode.lesions),
        ongoing=shift.ongoing,
        share=shift.share,
        expected=limit if shift.before is None else shift.before,
        finding=finding,
        advice=advice,
    )


def _advice(signal: Signal, episode: _Episode) -> str:
    if signal is UNFAMILIAR:
        return (
            "Ask what is new: a phone, a dermatoscope or the patients. The bound may not hold for "
            "such pictures, so audit more of them, and calibrate on their outcomes."
        )
    ask = "Ask what changed: the model, the equipment or the patients."
    if episode.rose:
        return f"{ask} Check that the specialist can keep up."
    return f"{ask} Cancers may be slipping through, so audit more cleared lesions, with --audit."

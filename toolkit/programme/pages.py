"""Filling the templates of the worklist and of the monitor."""

from collections.abc import Mapping, Sequence
from datetime import date
from functools import cache

import jinja2

from toolkit.data.records.lesions import LesionRecord
from toolkit.evaluation.page.render import templates
from toolkit.programme import worklist
from toolkit.programme.alarms import FALSE_ALARMS
from toolkit.programme.retakes import describe_cause
from toolkit.programme.review import Review
from toolkit.programme.signals import SIGNALS
from toolkit.programme.thumbnails import GRID, Thumbnail
from toolkit.screening.lesions import URGENT_CONCERN
from toolkit.text import printable

_MOST_MONTHS = 24
# The style has so many colours. The rarest reasons for a retake share the last.
_INKS = 8


def render_worklist(
    lesions: Sequence[LesionRecord], thumbnails: Mapping[str, Thumbnail], audit: float
) -> str:
    """Return the page of `lesions`, which come most urgent first."""
    sections: dict[str, list[tuple[int, LesionRecord]]] = {x.value: [] for x in worklist.Action}
    for rank, lesion in enumerate(lesions, 1):
        sections[worklist.Action.of(lesion)].append((rank, lesion))
    page = _templates().get_template("worklist.html")
    return page.render(
        lesions=lesions,
        sections=sections,
        thumbnails=thumbnails,
        outlined=any(small.outline for small in thumbnails.values()),
        models=sorted({x.model for lesion in lesions for x in lesion.photos if x.model}),
        audit=audit,
        today=date.today(),
        worklist=worklist,
        GRID=GRID,
        URGENT_CONCERN=URGENT_CONCERN,
    )


def render_monitor(review: Review) -> str:
    months = list(review.programme.months)[-_MOST_MONTHS:]
    causes = review.programme.overall.retake_reasons
    page = _templates().get_template("monitor.html")
    return page.render(
        r=review,
        months=months,
        inks={cause: min(place, _INKS - 1) for place, cause in enumerate(causes)},
        describe_cause=describe_cause,
        tops={signal.key: _top(review, signal.key) for signal in SIGNALS},
        today=date.today(),
        SIGNALS=SIGNALS,
        FALSE_ALARMS=FALSE_ALARMS,
    )


def _top(review: Review, signal: str) -> float:
    """Return the end of the scale that all charts of `signal` share."""
    shares = (x.signals[signal] or 0 for trend in review.groups for x in trend.months.values())
    highest = max(shares)
    return next(top for top in (0.1, 0.25, 0.5, 0.75, 1) if highest <= top)


@cache
def _templates() -> jinja2.Environment:
    """These pages share the report's style and parts."""
    shared = templates()
    assert shared.loader
    own = jinja2.PackageLoader("toolkit.programme")
    return shared.overlay(loader=jinja2.ChoiceLoader([own, shared.loader]), finalize=_printable)


def _printable(value: object) -> object:
    """A file's name need not be valid text. Markup, a subclass of str, is the page's own."""
    return printable(value) if type(value) is str and not value.isprintable() else value

"""`toolkit monitor`"""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from toolkit.cli.data_options import map_label_option, since_option, sources_argument
from toolkit.cli.run_options import report_option
from toolkit.errors import CheckError
from toolkit.text import printable

if TYPE_CHECKING:
    from toolkit.programme.review import Review


@click.command()
@sources_argument
@click.option(
    "--outcomes",
    metavar="TABLE",
    multiple=True,
    type=click.Path(path_type=Path),
    help="Diagnoses, by code or lesion. They add to those typed into the worklists.",
)
@report_option
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@since_option
@map_label_option
def monitor(
    sources: tuple[Path, ...],
    outcomes: tuple[Path, ...],
    out: Path | None,
    as_json: bool,
    since: str | None,
    map_label: dict[str, str],
) -> None:
    """Chart a programme, raise alarms, and estimate the cancers that it misses.

    SOURCE is a folder that triage wrote, the app's export, or a folder of those.
    Any alarm exits with 1.
    """
    from toolkit.workflows import monitor as workflow

    done = workflow.monitor(sources, outcomes, out, since=since, label_map=map_label)
    for line in [done.review.model_dump_json()] if as_json else map(printable, _lines(done.review)):
        click.echo(line)
    click.echo(printable(f"Wrote {done.page}"), err=as_json)
    if done.review.alarms:
        raise CheckError(f"The monitor raised {len(done.review.alarms)} alarm(s).")


def _lines(review: "Review") -> Iterator[str]:
    from toolkit.metrics.words import counted, percent, with_interval

    lesions = counted(review.programme.overall.lesions, "lesion")
    yield f"{lesions}, screened {review.period}. {review.outcomes:,} have an outcome."
    for alarm in review.alarms:
        title = "ALARM" if alarm.ongoing else "ALARM, now over"
        yield f"{title}: {alarm.place}, {alarm.period}. {alarm.finding} {alarm.advice}"
    if not review.alarms:
        yield "No alarm."
    if missed := review.missed_cancers:
        yield (
            f"Cancers cleared: {with_interval(missed.share, percent)}, against a bound of "
            f"{percent(missed.bound)}. {missed.known} cleared and {missed.found} sent on are "
            f"known, and {missed.audited} of {missed.cleared} cleared lesions were audited."
        )
    yield (
        f"Without an outcome: {counted(len(review.referrals_without_outcome), 'referral')}, "
        f"{counted(len(review.retakes_without_outcome), 'retake')} and "
        f"{counted(len(review.audits_without_outcome), 'audit')}."
    )

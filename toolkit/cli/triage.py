"""`toolkit triage`"""

import json
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from toolkit.cli.data_options import since_option, sources_argument
from toolkit.cli.run_options import report_option
from toolkit.errors import CheckError, bullets
from toolkit.text import printable

if TYPE_CHECKING:
    from toolkit.workflows.triage import Triaged

_COLUMNS = {
    "image": "images",
    "lesion": "lesion ids",
    "patient": "patient ids",
    "date": "dates",
    "clinic": "clinics",
    "worker": "health workers",
}
_MOST_PRINTED = 10


def _column_options(command: Callable[..., None]) -> Callable[..., None]:
    for role, cells in reversed(_COLUMNS.items()):
        text = f"A table's column of {cells}."
        click.option(f"--{role}-column", metavar="HEADER", help=text)(command)
    return command


@click.command()
@sources_argument
@click.option(
    "--model",
    metavar="RUN",
    help="The run to screen with. Default: pretrained. The app's cases keep the phone's answers, "
    "and RUN can only add referrals.",
)
@report_option
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each lesion.")
@click.option(
    "--audit",
    metavar="SHARE",
    default=0.1,
    show_default=True,
    help="The share of cleared lesions to draw for audit.",
)
@click.option("--seed", default=0, show_default=True, help="The seed of the draw for audit.")
@since_option
@click.option("--clinic", metavar="NAME", help="The clinic, for lesions that name none.")
@click.option("--date", metavar="DATE", help="The day of the photos, for lesions that have none.")
@click.option(
    "--date-order",
    type=click.Choice(["dmy", "mdy", "ymd"]),
    help="How to read a date such as 03/04/27.",
)
@_column_options
@click.option(
    "--image-folder",
    metavar="DIR",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Where the images are, if not with their table.",
)
def triage(as_json: bool, **options: Any) -> None:  # noqa: ANN401
    """Write a worklist for the specialist, most urgent first.

    SOURCE is a folder with a subfolder for each lesion, a table of photos, or the app's export.
    """
    from toolkit.programme.worklist import entry
    from toolkit.workflows import triage as workflow

    columns = {role: header for role in _COLUMNS if (header := options.pop(f"{role}_column"))}
    done = workflow.triage(columns=columns, **options)
    if as_json:
        click.echo("\n".join(json.dumps(entry(lesion)) for lesion in done.lesions))
    else:
        _print_summary(done)
    click.echo(printable(f"Wrote {done.page} and {done.table.name}"), err=as_json)
    click.echo("Decision support for research, not a medical device.", err=True)
    if done.errors:
        raise CheckError(f"{len(done.errors)} photo(s) can't be read:\n{bullets(done.errors)}")


def _print_summary(done: "Triaged") -> None:
    from toolkit.metrics.words import counted, percent
    from toolkit.programme.worklist import Action

    for lesion in [x for x in done.lesions if x.referred][:_MOST_PRINTED]:
        concern = "" if lesion.concern is None else f", concern {percent(lesion.concern)}"
        patient = f" of {lesion.patient}" if lesion.patient else ""
        click.echo(printable(f"{Action.of(lesion).upper()}: {lesion.name}{patient}{concern}"))
    counts = Counter(map(Action.of, done.lesions))
    click.echo(
        f"{counted(len(done.lesions), 'lesion')}: {counts[Action.URGENT]} urgent, "
        f"{counts[Action.REFER]} more referred, {counts[Action.RETAKE]} to retake, and "
        f"{counts[Action.AUDIT] + counts[Action.NONE]} cleared, "
        f"with {counts[Action.AUDIT]} of those drawn for audit."
    )

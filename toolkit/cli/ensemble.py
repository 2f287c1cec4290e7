"""`toolkit ensemble`"""

from pathlib import Path

import click

from toolkit.cli.data_options import Reading, reading_options
from toolkit.cli.run_options import moved_data_option, out_option, policy_option
from toolkit.cli.summary import print_run
from toolkit.recipe import Method


@click.command()
@click.argument("runs", metavar="RUN...", nargs=-1, required=True)
@click.option(
    "--method",
    type=click.Choice([method.value for method in Method]),
    default=Method.SOFT.value,
    show_default=True,
    help="How the members vote. The last four learn from the validation split.",
)
@moved_data_option
@policy_option
@out_option
@reading_options
def ensemble(
    runs: tuple[str, ...],
    method: str,
    data: tuple[Path, ...],
    settings: tuple[str, ...],
    out: Path | None,
    reading: Reading,
) -> None:
    """Make one run of several that share their labels and split."""
    from toolkit.workflows import ensemble as workflow

    source = reading.source(data) if data else None
    print_run(workflow.ensemble(runs, method, source, out, settings))

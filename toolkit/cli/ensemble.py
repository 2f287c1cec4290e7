"""`toolkit ensemble`"""

from pathlib import Path

import click

from toolkit.cli.data_options import data_option
from toolkit.cli.run_options import out_option, policy_option
from toolkit.cli.summary import print_run
from toolkit.data.dataset import DataSource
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
@policy_option
@out_option
@data_option("The data, if it has moved.")
def ensemble(
    runs: tuple[str, ...],
    method: str,
    data: DataSource | None,
    settings: tuple[str, ...],
    out: Path | None,
) -> None:
    """Make one run of several that share their labels and split."""
    from toolkit.workflows import ensemble as workflow

    print_run(workflow.ensemble(runs, method, data, out, settings))

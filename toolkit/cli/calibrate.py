"""`toolkit calibrate`"""

from pathlib import Path

import click

from toolkit.cli.data_options import data_option
from toolkit.cli.run_options import out_option, policy_option
from toolkit.cli.summary import print_run
from toolkit.data.dataset import DataSource


@click.command()
@click.argument("run")
@policy_option
@out_option
@data_option("A new site's labelled images. Default: the run's own.")
def calibrate(
    run: str, data: DataSource | None, settings: tuple[str, ...], out: Path | None
) -> None:
    """Make a new run from RUN, with refitted calibration and thresholds."""
    from toolkit.workflows import calibrate as workflow

    print_run(workflow.calibrate(run, data, out, settings))

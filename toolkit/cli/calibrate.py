"""`toolkit calibrate`"""

from pathlib import Path

import click

from toolkit.cli.data_options import Reading, reading_options
from toolkit.cli.run_options import out_option, policy_option
from toolkit.cli.summary import print_run


@click.command()
@click.argument("run")
@click.option(
    "--data",
    multiple=True,
    type=click.Path(path_type=Path),
    help="A new site's labelled images. Default: the run's own.",
)
@policy_option
@out_option
@reading_options
def calibrate(
    run: str, data: tuple[Path, ...], settings: tuple[str, ...], out: Path | None, reading: Reading
) -> None:
    """Make a new run from RUN, with refitted calibration and thresholds."""
    from toolkit.workflows import calibrate as workflow

    print_run(workflow.calibrate(run, reading.source(data) if data else None, out, settings))

"""`toolkit evaluate`"""

from pathlib import Path

import click

from toolkit.cli.data_options import Reading, reading_options
from toolkit.cli.run_options import report_option
from toolkit.cli.summary import print_figures


@click.command()
@click.argument("run")
@click.option(
    "--data",
    multiple=True,
    type=click.Path(path_type=Path),
    help="Other labelled images. Default: the run's test split.",
)
@report_option
@click.option("--no-images", is_flag=True, help="Keep patient images and ids out of the page.")
@click.option("--isic", is_flag=True, help="Also write a submission to the ISIC challenge.")
@click.option(
    "--stress",
    metavar="N",
    type=click.IntRange(min=0),
    default=200,
    show_default=True,
    help="Screen up to N images again varied, and N serious ones spoiled.",
)
@click.option(
    "--prevalence",
    metavar="P",
    type=float,
    default=0.02,
    show_default=True,
    help="The share of cancers among the lesions that you will screen.",
)
@reading_options
def evaluate(
    run: str,
    data: tuple[Path, ...],
    out: Path | None,
    no_images: bool,
    isic: bool,
    stress: int,
    prevalence: float,
    reading: Reading,
) -> None:
    """Write report.html, metrics.json and predictions.csv for RUN."""
    from toolkit.workflows import evaluate as workflow

    source = reading.source(data) if data else None
    done = workflow.evaluate(
        run, source, out, stress=stress, pictures=not no_images, isic=isic, prevalence=prevalence
    )
    print_figures(done.metrics, done.folder)

"""`toolkit distill`"""

from pathlib import Path

import click

from toolkit.cli.data_options import Reading, reading_options
from toolkit.cli.run_options import out_option, resume_option, settings_option, to_resume
from toolkit.cli.summary import print_run
from toolkit.recipe import load_recipe


@click.command()
@click.argument("teacher")
@click.option("--recipe", metavar="NAME|FILE", help="The student's recipe. Without it: distill.")
@settings_option
@click.option("--from", "parent", metavar="RUN", help="Start the student from this run's weights.")
@click.option(
    "--data",
    multiple=True,
    type=click.Path(path_type=Path),
    help="Labelled images to learn on. Default: the teacher's own.",
)
@out_option
@resume_option
@reading_options
def distill(
    teacher: str,
    recipe: str | None,
    settings: tuple[str, ...],
    parent: str | None,
    data: tuple[Path, ...],
    out: Path | None,
    resume: bool,
    reading: Reading,
) -> None:
    """Teach one phone-sized network the answers of TEACHER, a run or an ensemble."""
    wanted = load_recipe(recipe or "distill", settings)
    source = reading.source(data) if data else None

    from toolkit.workflows import train as workflow

    if resume and (begun := to_resume(out, recipe, settings)):
        run = workflow.resume(begun[0], source, begun[1], teacher)
    else:
        run = workflow.distill(teacher, wanted, source, out, parent)
    if run:
        print_run(run)

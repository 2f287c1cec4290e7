"""`toolkit train`"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from toolkit.cli.data_options import Reading, reading_options
from toolkit.cli.summary import print_run
from toolkit.errors import InputError
from toolkit.recipe import changed, load_recipe, recipe_names

if TYPE_CHECKING:
    from toolkit.runs.run import Run

_DEFAULT_DATA = Path("data/ham10000")


@click.command()
@click.argument("data", nargs=-1, type=click.Path(path_type=Path))
@click.option(
    "--recipe",
    metavar="NAME|FILE",
    help=f"One of {', '.join(recipe_names())}, or a TOML file. "
    "Without it: default, or finetune with --from.",
)
@click.option("--set", "settings", metavar="KEY=VALUE", multiple=True, help="Change a setting.")
@click.option("--from", "parent", metavar="RUN", help="Fine-tune this run, or `pretrained`.")
@click.option(
    "--out", metavar="RUN", type=click.Path(path_type=Path), help="Default: a new folder in runs/."
)
@click.option("--resume", is_flag=True, help="Continue the run in --out, or the last one in runs/.")
@reading_options
def train(
    data: tuple[Path, ...],
    recipe: str | None,
    settings: tuple[str, ...],
    parent: str | None,
    out: Path | None,
    resume: bool,
    reading: Reading,
) -> None:
    """Split, train, calibrate and evaluate. DATA defaults to data/ham10000."""
    wanted = load_recipe(recipe or ("finetune" if parent else "default"), settings)

    from toolkit.runs.folder import RunFolder, newest_run
    from toolkit.workflows import train as workflow

    if resume and not (out := out or newest_run(finished=False)):
        raise InputError("There is no unfinished run in runs/. Name the run with --out.")
    # A run killed before it wrote anything is resumed by starting it.
    if resume and out and RunFolder(out).record.exists():
        _require_same_recipe(out, recipe, settings)
        run: Run | None = workflow.resume(out, reading.source(data) if data else None)
    else:
        run = workflow.train(reading.source(data or [_DEFAULT_DATA]), wanted, out, parent)
    if run:
        print_run(run)


def _require_same_recipe(out: Path, name: str | None, settings: tuple[str, ...]) -> None:
    from toolkit.runs.folder import RunFolder
    from toolkit.training.inherit import INHERITED

    folder = RunFolder(out)
    stored = folder.read_recipe()
    asked = load_recipe(name, settings) if name else changed(stored, settings)
    free = {*INHERITED, "risks"} if folder.read_record().provenance.parent else set()
    if differing := [k for k, value in asked if value != getattr(stored, k) and k not in free]:
        raise InputError(
            f"{out} was started with other values of {', '.join(differing)}. "
            "Resume it without --recipe and --set, or start a new run."
        )

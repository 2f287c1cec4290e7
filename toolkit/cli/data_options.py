"""The options that say how to read a data set, shared by every command that takes one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Any

import click

from toolkit.data.dataset import Columns, DataSource
from toolkit.labels import fold


@dataclass(frozen=True)
class Reading:
    """The values of those options."""

    columns: Columns
    label_map: Mapping[str, str]
    image_folder: Path | None
    only_listed: bool

    def source(self, paths: Sequence[Path]) -> DataSource:
        return DataSource(
            paths=tuple(paths),
            columns=self.columns,
            label_map=dict(self.label_map),
            image_folder=self.image_folder,
            only_listed=self.only_listed,
        )


def _label_map(
    _context: click.Context, _option: click.Parameter, pairs: Sequence[str]
) -> dict[str, str]:
    label_map: dict[str, str] = {}
    for pair in pairs:
        old, _, new = (part.strip() for part in pair.rpartition("="))
        if not old or not new:
            raise click.BadParameter(f"{pair!r} is not OLD=NEW, as in scc=akiec.")
        if fold(old) in map(fold, label_map):
            raise click.BadParameter(f"{old!r} is mapped twice.")
        label_map[old] = new
    return label_map


_OPTIONS = (
    *(
        click.option(
            f"--{role}-column", metavar="HEADER", help=f"The table's column for the {role}."
        )
        for role in Columns.model_fields
    ),
    click.option(
        "--map-label",
        metavar="OLD=NEW",
        multiple=True,
        callback=_label_map,
        help="Count the label OLD as the class NEW.",
    ),
    click.option(
        "--image-folder",
        metavar="DIR",
        type=click.Path(path_type=Path, resolve_path=True),
        help="Where the images are, if not with their table.",
    ),
    click.option("--only-listed", is_flag=True, help="Leave out images that have no row."),
)


def reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options to a click command, which gets them as one argument, `reading`."""

    @wraps(command)
    def gathered(**arguments: Any) -> None:  # noqa: ANN401
        reading = Reading(
            Columns(**{role: arguments.pop(f"{role}_column") for role in Columns.model_fields}),
            arguments.pop("map_label"),
            arguments.pop("image_folder"),
            arguments.pop("only_listed"),
        )
        command(reading=reading, **arguments)

    for option in reversed(_OPTIONS):
        option(gathered)
    return gathered

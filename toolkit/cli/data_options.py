"""The options that say how to read a data set, shared by every command that takes one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Any

from toolkit.data.dataset import DataSource


@dataclass(frozen=True)
class Reading:
    """The values of those options."""

    def source(self, paths: Sequence[Path]) -> DataSource:
        return DataSource(paths=tuple(paths))


def reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options to a click command, which gets them as one argument, `reading`."""

    @wraps(command)
    def gathered(**arguments: Any) -> None:  # noqa: ANN401
        command(reading=Reading(), **arguments)

    return gathered

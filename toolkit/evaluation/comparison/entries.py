"""Entries: the runs of one method, which differ only in their seed or fold."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from toolkit.errors import InputError
from toolkit.recipe import Recipe
from toolkit.runs.folder import PRETRAINED, RunFolder
from toolkit.runs.run import Run, RunLike, load_run
from toolkit.text import printable


@dataclass(frozen=True)
class Entry:
    name: str
    runs: Sequence[Run]


def gather(runs: Sequence[RunLike]) -> list[Entry]:
    """Open each run or folder of folds, and return the entries in the order first named."""
    if not runs:
        raise InputError("Name the runs to compare.")
    places = [x.folder.name if isinstance(x, Run) else os.fspath(x) for x in runs]
    names = zip(_short_names(places), places, strict=True)
    found = [(name, run) for name, place in names for run in _open(place)]
    for path, count in Counter(run.folder.path.resolve() for _, run in found).items():
        if count > 1:
            raise InputError(f"The run {path} is named {count} times. Name each run once.")

    groups: list[list[tuple[str, Run]]] = []
    for name, run in found:
        fitting = (g for g in groups if all(_repeats(run, other) for _, other in g))
        if group := next(fitting, None):
            group.append((name, run))
        else:
            groups.append([(name, run)])
    every = {name for name, _ in found}
    entries = [
        Entry(_joint_name([name for name, _ in group], every), [run for _, run in group])
        for group in groups
    ]
    return _told_apart(entries)


def settings(recipe: Recipe) -> dict[str, object]:
    """Return what defines a method, under the keys that `--set` takes."""
    values = recipe.model_dump(mode="json", exclude={"seed", "fold"})
    return {f"augment.{key}": value for key, value in values.pop("augment").items()} | values


def _open(place: str) -> list[Run]:
    folder = RunFolder.named(place)
    folds = [] if folder.record.exists() else sorted(folder.path.glob("fold-*/"))
    return sorted(map(load_run, folds), key=lambda run: run.recipe.fold) or [load_run(place)]


def _repeats(run: Run, other: Run) -> bool:
    """Whether `run` is another draw of the method of `other`. A copy is not: it adds no spread."""
    draws = {(each.recipe.seed, each.recipe.fold) for each in (run, other)}
    return len(draws) == 2 and _method(run) == _method(other)


def _method(run: Run) -> tuple[object, ...]:
    origin = run.provenance
    return settings(run.recipe), run.labels, run.description, origin.data_hash, origin.parents


def _short_names(places: Sequence[str]) -> list[str]:
    """Return each path from the folder that holds them all."""
    paths = {x: Path(os.path.normpath(Path(x).absolute())) for x in places if x != PRETRAINED}
    root = os.path.commonpath([path.parent for path in paths.values()] or [Path()])
    return [printable(str(paths[x].relative_to(root) if x in paths else x)) for x in places]


def _joint_name(names: Sequence[str], every: set[str]) -> str:
    """Return `b0-seed*` for `b0-seed1` and `b0-seed2`, unless that would match other runs."""
    distinct, prefix = dict.fromkeys(names), os.path.commonprefix(names)  # noqa: RUF071
    matched = {name for name in every if name.startswith(prefix)}
    if len(distinct) > 1 and prefix and matched == set(distinct):
        return f"{prefix}*"
    return ", ".join(distinct)


def _told_apart(entries: Sequence[Entry]) -> list[Entry]:
    """A folder of folds with other parents gives several entries, which must not share a name."""
    uses = Counter(entry.name for entry in entries)
    return [
        Entry(f"{x.name}/{printable(x.runs[0].folder.path.name)}", x.runs)
        if uses[x.name] > 1
        else x
        for x in entries
    ]

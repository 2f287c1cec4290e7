"""A folder for each class, perhaps under `train`, `val` and `test`."""

import re
from pathlib import Path

from toolkit.data.dataset import Dataset, Sample
from toolkit.data.layouts.layout import Layout
from toolkit.data.listing.folder import Folder
from toolkit.data.listing.values import split_named
from toolkit.errors import InputError
from toolkit.labels import contradict, recognise

NAME = "class folders"

# Folders like these go with a table. If it is missing, they must not pass for classes.
_NO_CLASS = re.compile(
    r"images|photos|pictures|.*(images|imgs)_part_\d+|isic.*_(input|data)|imd\d+", re.IGNORECASE
)


def classes(folder: Folder) -> dict[Path, str]:
    """Return the name of each image's class folder, which is empty if it lies in none."""
    trails = {
        path: [name for name in folder.folders_of(path) if not split_named(name)]
        for path in folder.images
    }
    # Pass through a folder that only wraps the classes, such as `images`.
    while (
        len(tops := {tuple(trail[:1]) for trail in trails.values()}) == 1
        and all(len(trail) > 1 for trail in trails.values())
        and not recognise(tops.pop()[0])
    ):
        trails = {path: trail[1:] for path, trail in trails.items()}
    return {path: trail[0] if trail else "" for path, trail in trails.items()}


def layout(folder: Folder, image_column: str) -> Layout:
    """Return the layout of a table that gives ids and traits for images in class folders."""
    labels = classes(folder)
    return Layout(NAME, (image_column,), lambda row: labels[folder.find(row[image_column])[0]])


def read(folder: Folder) -> Dataset:
    """List the images of `folder`, each labelled with its class folder's name."""
    labels = classes(folder)
    names = set(labels.values())
    if not any(names) or any(map(_NO_CLASS.fullmatch, names)):
        raise InputError(
            f"{folder.root} holds {len(labels)} images, but no table of labels and no folder for "
            "each class. Add the table (CSV or Excel), sort the images into folders, "
            "or run `toolkit download` again if it was cut short."
        )
    samples = tuple(
        Sample(
            image=path.relative_to(folder.root).as_posix(),
            path=path,
            label=label,
            mask=folder.mask_of(path),
            split=next(filter(None, map(split_named, folder.folders_of(path))), None),
            origin=str(path),
        )
        for path, label in labels.items()
        if label
    )
    problems = [
        f"{path}: it lies in no class folder. Move it into one, or away."
        for path, label in labels.items()
        if not label
    ]
    problems += [
        f"{path}: its folders name both a benign and a malignant class. Move it out of one."
        for path in labels
        if contradict(*folder.folders_of(path))
    ]
    notes = tuple(f"{path} is no picture, and is left out." for path in folder.others)
    return Dataset(NAME, samples, tuple(problems), notes=notes)

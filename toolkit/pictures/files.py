"""Finding picture files."""

from collections.abc import Iterable
from pathlib import Path

from toolkit.errors import InputError

SUFFIXES = frozenset({".jpg", ".jpeg", ".png", ".webp", ".tif", ".tiff", ".bmp", ".heic", ".heif"})


def pictures_in(folder: Path) -> list[Path]:
    """Return the pictures in and below `folder`, sorted, without hidden system files."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in SUFFIXES
        and not any(part.startswith((".", "__MACOSX")) for part in path.relative_to(folder).parts)
    )


def expand(paths: Iterable[Path]) -> list[Path]:
    """Return `paths` with each folder replaced by its pictures."""
    files: list[Path] = []
    for path in paths:
        found = pictures_in(path) if path.is_dir() else [path]
        if not found:
            raise InputError(f"{path} holds no pictures. Name picture files or their folder.")
        files += found
    return files

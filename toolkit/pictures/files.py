"""Finding picture files."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from toolkit.errors import InputError

# The last four can't be decoded. They count as pictures so that they are refused, not skipped.
SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".tif", ".tiff", ".bmp", ".heic", ".heif"}
    | {".gif", ".avif", ".jxl", ".jp2"}
)

_SIGNATURE = re.compile(
    rb"\xff\xd8\xff|\x89PNG|RIFF....WEBP|II[*+]\0|MM\0[*+]|BM....\0\0\0\0"
    rb"|....ftyp(hei[cmsx]|hev[cmsx]|mif1|msf1)",
    re.DOTALL,
)
# Besides dot files: Office's lock files, and what macOS, Windows and network drives leave behind.
_HIDDEN = re.compile(
    r"\..*|~\$.*|__MACOSX|Thumbs\.db|desktop\.ini|@eaDir|\$RECYCLE\.BIN|#recycle|lost\+found"
    r"|System Volume Information",
    re.IGNORECASE | re.DOTALL,
)


def is_hidden(name: str) -> bool:
    """Whether a file or folder of this name belongs to the system rather than the user."""
    return bool(_HIDDEN.fullmatch(name))


def is_picture(path: Path) -> bool:
    """Whether a file has a picture's extension or, failing that, its first bytes."""
    if path.suffix.lower() in SUFFIXES:
        return True
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return bool(_SIGNATURE.match(file.read(12)))


def visible_files(folder: Path) -> Iterator[Path]:
    """Yield the files in and below `folder` in order, through links, without hidden ones."""
    return _walk(folder, frozenset())


def pictures_in(folder: Path) -> list[Path]:
    """Return the pictures in and below `folder`, sorted, without hidden system files."""
    return list(filter(is_picture, visible_files(folder)))


def expand(paths: Iterable[Path]) -> list[Path]:
    """Return `paths` with each folder replaced by its pictures."""
    files: list[Path] = []
    for path in paths:
        found = pictures_in(path) if path.is_dir() else [path]
        if not found:
            raise InputError(f"{path} holds no pictures. Name picture files or their folder.")
        files += found
    return files


def _walk(folder: Path, above: frozenset[Path]) -> Iterator[Path]:
    if (real := folder.resolve()) in above:
        return
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if is_hidden(entry.name):
            continue
        if entry.is_dir():
            yield from _walk(folder / entry.name, above | {real})
        else:
            yield folder / entry.name

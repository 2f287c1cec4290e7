"""Finding picture files."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from toolkit.errors import InputError
from toolkit.progress import say
from toolkit.storage import is_private
from toolkit.text import printable

DICOM_SUFFIXES = frozenset({".dcm", ".dicom"})
SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".tif", ".tiff", ".bmp", ".heic", ".heif"}
    | {".hif", ".avif", *DICOM_SUFFIXES}
    # These can't be decoded. They count as pictures so that they are refused, not skipped.
    | {".gif", ".jxl", ".jp2", ".j2k", ".ppm", ".pgm", ".psd", ".tga"}
    | {".dng", ".cr2", ".cr3", ".nef", ".arw", ".orf", ".raf", ".rw2"}
)
MAX_DEPTH = 100

_SIGNATURE = re.compile(
    rb"\xff\xd8\xff|\x89PNG|RIFF....WEBP|II[*+]\0|MM\0[*+]|BM....\0\0\0\0|GIF8[79]a"
    rb"|....ftyp(hei[cmsx]|hev[cmsx]|mif1|msf1|avi[fs])|.{128}DICM",
    re.DOTALL,
)
_SIGNATURE_BYTES = 132
# Besides dot files: Office's lock files, what macOS, Windows and network drives leave behind,
# and the index of a DICOM disc.
_HIDDEN = re.compile(
    r"\..*|~\$.*|__MACOSX|Thumbs\.db|desktop\.ini|@eaDir|\$RECYCLE\.BIN|#recycle|lost\+found"
    r"|System Volume Information|DICOMDIR",
    re.IGNORECASE | re.DOTALL,
)


def is_hidden(name: str) -> bool:
    """Whether a file or folder of this name belongs to the system rather than the user."""
    return bool(_HIDDEN.fullmatch(name))


def is_picture(path: Path) -> bool:
    """Whether a file has a picture's extension or, failing that, its first bytes.

    A pipe or a device is none, for reading it may never end. A broken link may stand for one.
    """
    if not path.is_file():
        return path.suffix.lower() in SUFFIXES and not path.exists()
    if path.suffix.lower() in SUFFIXES:
        return True
    try:
        with path.open("rb") as file:
            return bool(_SIGNATURE.match(file.read(_SIGNATURE_BYTES)))
    except OSError:
        return False


def visible_files(folder: Path, *, private: bool = False) -> Iterator[Path]:
    """Yield the files in and below `folder` in order, through links, without hidden ones.

    The runs, reports and heatmaps that we wrote below it are left out, unless `private` is set.
    """
    return _walk(folder, (), private)


def pictures_in(folder: Path) -> list[Path]:
    """Return the pictures among the visible files of `folder`, and say what else it holds."""
    files = {path: is_picture(path) for path in visible_files(folder)}
    if others := [path for path, picture in files.items() if not picture]:
        say(skipped(others, "are no pictures"))
    return [path for path, picture in files.items() if picture]


def skipped(files: Sequence[Path], reason: str) -> str:
    """Return a note that counts `files`, and names the first few."""
    names = ", ".join(map(str, files[:3])) + (", ..." if files[3:] else "")
    return printable(f"Skipped {len(files)} file(s) that {reason}: {names}")


def expand(paths: Iterable[Path]) -> list[Path]:
    """Return `paths` with each folder replaced by its pictures."""
    files: list[Path] = []
    for path in paths:
        found = pictures_in(path) if path.is_dir() else [path]
        if not found:
            raise InputError(f"{path} holds no pictures. Name picture files or their folder.")
        files += found
    return files


def _walk(folder: Path, above: tuple[Path, ...], private: bool) -> Iterator[Path]:
    if (real := folder.resolve()) in above:
        return
    if len(above) > MAX_DEPTH:
        raise InputError(
            f"{above[0]} has folders nested past the limit of {MAX_DEPTH}. Move or remove them."
        )
    try:
        visible = (path for path in folder.iterdir() if not is_hidden(path.name))
        for path in sorted(visible, key=lambda path: path.name):
            if not path.is_dir():
                yield path
            elif private or not is_private(path):
                yield from _walk(path, (*above, real), private)
    except OSError as error:
        raise InputError(
            f"{error.filename} can't be listed: {error.strerror}. Check its permissions."
        ) from error

"""The image cache: each picture is decoded and resized once, and memory-mapped from then on.

An entry is one file, named by the hash of the source file, in a folder named by the
preprocessing. It appears in one step, so commands can share the cache without locks.
"""

import hashlib
import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import platformdirs

from toolkit.pictures.decode import Pixels, UnreadablePictureError, decode
from toolkit.pictures.resize import area_resize
from toolkit.storage import is_private, private_folder, write_bytes

# Raise this when decoding or resizing changes any pixel.
_PREPROCESSING_VERSION = 1


def cache_folder() -> Path:
    """Return the cache's place: under `DERMSCREEN_CACHE`, or else the user's cache folder."""
    root = os.environ.get("DERMSCREEN_CACHE") or platformdirs.user_cache_dir("dermscreen")
    return Path(root) / "images"


def frames_folder() -> Path:
    """Return the place for label tables that were given as a DataFrame."""
    return cache_folder().with_name("data-frames")


def clear_cache() -> Path:
    """Delete every cached picture and DataFrame, and return the folder that held the pictures."""
    if is_private(frames_folder()):
        shutil.rmtree(frames_folder())
    folder = cache_folder()
    # `DERMSCREEN_CACHE` may name a place where the user keeps `images` of their own.
    for preprocessing in folder.glob("v*"):
        if re.fullmatch(r"v\d+-\d+", preprocessing.name):
            shutil.rmtree(preprocessing)
    if is_private(folder) and len(list(folder.iterdir())) == 1:
        shutil.rmtree(folder)
    return folder


@dataclass(frozen=True)
class CachedPicture:
    """A picture at the canvas size, on disk."""

    entry: Path
    canvas: int
    digest: str
    """Of the decoded pixels at full size: equal for one picture in two files."""
    short_side: int
    """Of the original, in pixels."""

    def pixels(self) -> Pixels:
        """Return the canvas, of shape [canvas, canvas, 3]."""
        return np.array(np.memmap(self.entry, _entry_type(self.canvas), "r")[0]["pixels"])


class PictureCache:
    """The cached pictures of one canvas size."""

    def __init__(self, canvas: int) -> None:
        self._canvas = canvas
        self._type = _entry_type(canvas)
        self._folder = private_folder(cache_folder()) / f"v{_PREPROCESSING_VERSION}-{canvas}"
        self._folder.mkdir(exist_ok=True)

    def fetch(self, path: Path) -> CachedPicture:
        """Return the picture in the file `path`, decoding it if its content is new."""
        try:
            with path.open("rb") as file:
                entry = self._folder / hashlib.file_digest(file, "sha256").hexdigest()
        except OSError as error:
            raise UnreadablePictureError(f"{path} can't be read: {error.strerror}.") from error
        if not entry.exists() or entry.stat().st_size != self._type.itemsize:
            write_bytes(entry, self._encode(decode(path)))
        stored = np.memmap(entry, self._type, "r")[0]
        return CachedPicture(
            entry, self._canvas, stored["digest"].decode(), int(stored["short_side"])
        )

    def _encode(self, picture: Pixels) -> bytes:
        digest = hashlib.sha256(np.ascontiguousarray(picture).data).hexdigest()
        canvas = area_resize(picture, self._canvas, self._canvas)
        return np.array((digest, min(picture.shape[:2]), canvas), self._type).tobytes()


def _entry_type(canvas: int) -> np.dtype[np.void]:
    return np.dtype(
        [("digest", "S64"), ("short_side", "<u4"), ("pixels", "u1", (canvas, canvas, 3))]
    )

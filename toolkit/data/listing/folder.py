"""A data set's files: its images, their masks, and the image that a table's cell names."""

import filecmp
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from toolkit.pictures.files import SUFFIXES, is_picture, visible_files

_MASK_FOLDER = re.compile(r"(.*[ _-])?(masks|segmentations)([ _-].*)?|mask|imd\d+_lesion")
_MASK_ENDING = re.compile(r"[_-](segmentation|mask|lesion)$")
# ISIC's superpixels and attribute maps, and PH2's colour regions.
_ANNOTATION = re.compile(r".*_superpixels|isic_\d+_attribute_.*|imd\d+_r\d+_label\d+")


class RowError(Exception):
    """A row can't be used. The message completes a sentence that starts with the row."""


@lru_cache(maxsize=64)  # Each row asks for the same few names several times.
def name_key(name: str) -> str:
    """Return a file's name without its folders, its extension and its case."""
    last = _parts(name)[-1]
    stem, dot, suffix = last.rpartition(".")
    return (stem if dot + suffix in SUFFIXES else last).removesuffix("_downsampled")


class Folder:
    """The visible files in and below `root`, or only `files` among them."""

    def __init__(self, root: Path, files: Iterable[Path] | None = None) -> None:
        self.root = root
        self.images: list[Path] = []
        self.others: list[Path] = []
        """The files that are not pictures."""
        self._named: dict[str, list[Path]] = defaultdict(list)
        self._masks: dict[str, list[Path]] = defaultdict(list)
        pictures: dict[Path, str] = {}
        if files is None:
            # A downloaded data set is private like our output, and then it is all there is.
            files = list(visible_files(root)) or visible_files(root, private=True)
        for path in files:
            if is_picture(path):
                pictures[path] = name_key(path.name)
            else:
                self.others.append(path)
        keys = set(pictures.values())
        for path, key in pictures.items():
            image_key = _MASK_ENDING.sub("", key)
            if (
                any(_MASK_FOLDER.fullmatch(name.casefold()) for name in self.folders_of(path))
                or key.endswith("_segmentation")
                or (key.endswith("mask") and image_key != key and image_key in keys)
            ):
                self._masks[image_key].append(path)
            elif not _ANNOTATION.fullmatch(key):
                self.images.append(path)
                self._named[_without_zeros(key)].append(path)

    def folders_of(self, path: Path) -> tuple[str, ...]:
        """Return the names of the folders between the root and the file `path`."""
        return path.parts[len(self.root.parts) : -1]

    def namesakes(self, name: str) -> list[Path]:
        """Return the images called `name`, in any folder and with any extension."""
        return self._named.get(_without_zeros(name_key(name)), [])

    def find(self, name: str) -> list[Path]:
        """Return the image that a cell names, followed by any identical copies of it."""
        near = self.namesakes(name)
        # A spreadsheet drops a number's leading zeros, so 7 means 007 unless there is a 7.
        found = [path for path in near if name_key(path.name) == name_key(name)] or near
        found = [path for path in found if self._fits(path, _parts(name))]
        found = [path for path in found if name.endswith(path.name)] or found
        if not found:
            hint = f", though there is {near[0]}" if near else ""
            raise RowError(f"there is no image {name!r} in {self.root}{hint}")
        if not all(filecmp.cmp(found[0], other, shallow=False) for other in found[1:]):
            raise RowError(
                f"{name!r} could be {' or '.join(map(str, found))}; give its folder and extension"
            )
        return found

    def mask_of(self, image: Path) -> Path | None:
        """Return the lesion mask of `image`, if exactly one file can be it."""
        masks = self._masks.get(name_key(image.name), [])
        if masks and len(self.namesakes(image.name)) > 1 and not image.name.startswith("ISIC_"):
            masks = [mask for mask in masks if mask.parent.name == image.parent.name]
        return masks[0] if len(masks) == 1 else None

    def _fits(self, path: Path, wanted: list[str]) -> bool:
        """Whether `path` has the extension and the folders that a cell gives, if it gives any."""
        suffix = "." + wanted[-1].rpartition(".")[2]
        if "." in wanted[-1] and suffix in SUFFIXES and suffix != path.suffix.casefold():
            return False
        folders = (_plain(name) for name in reversed(self.folders_of(path)))
        return all(a == b for a, b in zip(reversed(wanted[:-1]), folders, strict=False))


def _parts(name: str) -> list[str]:
    return [part for part in re.split(r"[/\\]", _plain(name)) if part.strip(".")] or [""]


def _plain(name: str) -> str:
    # macOS stores accents apart from their letters, and a spreadsheet stores them joined.
    return unicodedata.normalize("NFC", name).casefold().strip()


def _without_zeros(key: str) -> str:
    return key.lstrip("0") if key.isdecimal() else key

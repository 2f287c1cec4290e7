"""A data set's files: its images, their masks, and the image that a table's cell names."""

import filecmp
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np

from toolkit.data.dataset import Split
from toolkit.data.listing.table import RowError
from toolkit.data.listing.values import split_named, splits_among
from toolkit.labels import mentioned_risks
from toolkit.pictures.decode import UnreadablePictureError, decode
from toolkit.pictures.files import DICOM_SUFFIXES, SUFFIXES, is_picture, visible_files

_MASK_FOLDER = re.compile(
    r"(.*(lesion|segmentation|truth|gt|binary|train|val|test)[ _-])?masks"
    r"|(.*[ _-])?segmentations([ _-].*)?|mask|imd\d+_lesion"
)
# Such as `cropped masks`, but also `face masks`.
_MAYBE_MASK_FOLDER = re.compile(r"(.*[ _-])?masks([ _-].*)?")
_MASK_ENDING = re.compile(r"[_-](segmentation|mask|lesion)$")
# ISIC's superpixels and attribute maps, and PH2's colour regions.
_ANNOTATION = re.compile(r".*_superpixels|isic_\d+_attribute_.*|imd\d+_r\d+_label\d+")

_Trail = tuple[str, ...]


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
        self.annotations: list[Path] = []
        """The pictures that are masks or other maps of an image."""
        # Names repeat in each patient's folder, so these are looked up by name and folders.
        self._ending_in: dict[tuple[str, _Trail], list[Path]] = defaultdict(list)
        self._at: dict[tuple[str, _Trail], list[Path]] = defaultdict(list)
        self._masks: dict[tuple[str, str | None], list[Path]] = defaultdict(list)
        self._found: dict[str, list[Path] | RowError] = {}
        if files is None:
            # A downloaded data set is private like our output, and then it is all there is.
            files = list(visible_files(root)) or visible_files(root, private=True)
        pictures: list[Path] = []
        for path in files:
            (pictures if is_picture(path) else self.others).append(path)
        self._sort(pictures)

    def folders_of(self, path: Path) -> _Trail:
        """Return the names of the folders between the root and the file `path`."""
        return path.parts[len(self.root.parts) : -1]

    @cached_property
    def splits(self) -> dict[str, Split]:
        """The split that a folder stands for, by the folder's name."""
        names = {name for path in self.images for name in self.folders_of(path)}
        # `melanoma_train` beside `melanoma_test` is a class as well, which must not be lost.
        paired = splits_among(name for name in names if not mentioned_risks(name))
        return paired | {name: split for name in names if (split := split_named(name))}

    def split_of(self, image: Path) -> Split | None:
        return next(filter(None, map(self.splits.get, self.folders_of(image))), None)

    def namesakes(self, name: str) -> list[Path]:
        """Return the images called `name`, in any folder and with any extension."""
        return self._ending_in.get((_as_number(name_key(name)), ()), [])

    def find(self, name: str, near: Path | None = None) -> list[Path]:
        """Return the image that a cell names, followed by any copies of it.

        If the name fits several, it means the one in the folder `near`.
        """
        if name not in self._found:
            try:
                self._found[name] = self._search(name)
            except RowError as error:
                self._found[name] = error
        if not isinstance(found := self._found[name], RowError):
            return found
        if near and self.root in near.parents:
            with suppress(RowError):
                return self._search(f"{near.relative_to(self.root)}/{name}")
        raise RowError(*found.args)

    def mask_of(self, image: Path) -> Path | None:
        """Return the lesion mask of `image`, if exactly one file can be it."""
        alone = len(self.namesakes(image.name)) == 1 or image.name.startswith("ISIC_")
        masks = self._masks.get((name_key(image.name), None if alone else image.parent.name), [])
        return masks[0] if len(masks) == 1 else None

    def _sort(self, pictures: Sequence[Path]) -> None:
        keys = {name_key(path.name) for path in pictures}
        first_pictures = {path.parent: path for path in reversed(pictures)}
        mask_folders = {x for x, first in first_pictures.items() if self._in_mask_folder(first)}
        for path in pictures:
            key = name_key(path.name)
            image_key = _MASK_ENDING.sub("", key)
            if (
                path.parent in mask_folders
                or key.endswith("_segmentation")
                or (key.endswith("mask") and image_key != key and image_key in keys)
            ):
                self.annotations.append(path)
                self._masks[image_key, None].append(path)
                self._masks[image_key, path.parent.name].append(path)
            elif _ANNOTATION.fullmatch(key):
                self.annotations.append(path)
            else:
                self.images.append(path)
                trail = tuple(map(_plain, self.folders_of(path)))
                self._at[_as_number(key), trail].append(path)
                for start in range(len(trail) + 1):
                    self._ending_in[_as_number(key), trail[start:]].append(path)

    def _in_mask_folder(self, picture: Path) -> bool:
        names = [name.casefold() for name in self.folders_of(picture)]
        if any(map(_MASK_FOLDER.fullmatch, names)):
            return True
        return any(map(_MAYBE_MASK_FOLDER.fullmatch, names)) and _looks_like_mask(picture)

    def _search(self, name: str) -> list[Path]:
        *folders, last = _parts(name)
        key, trail = _as_number(name_key(name)), tuple(folders)
        # The cell may give fewer folders than there are, or more, from another computer.
        found = [*self._ending_in.get((key, trail), ())]
        for start in range(1, len(trail) + 1):
            found += self._at.get((key, trail[start:]), ())
        if (suffix := Path(last).suffix) in SUFFIXES:
            found = [path for path in found if path.suffix.casefold() == suffix]
        # A spreadsheet drops a number's leading zeros, so 7 means 007 unless there is a 7.
        found = [path for path in found if name_key(path.name) == name_key(name)] or found
        found = [path for path in found if name.endswith(path.name)] or found
        # The whole path beats its end: `P1/1.jpg` is not the `1.jpg` beside the table.
        whole = self._at.get((key, trail), ()) if trail else ()
        found = [path for path in found if path in whole] or found
        if not found:
            near = self.namesakes(name)
            hint = f", though there is {near[0]}" if near else ""
            raise RowError(f"there is no image {name!r} in {self.root}{hint}")
        # ISIC 2020 comes as both JPEG and DICOM.
        plain = [path for path in found if path.suffix.lower() not in DICOM_SUFFIXES] or found
        if not all(_same_bytes(plain[0], other) for other in plain[1:]):
            some = " or ".join(map(str, plain[:3]))
            raise RowError(f"{name!r} could be {some}; give its folder and extension")
        return list(dict.fromkeys([*plain, *found]))


def _looks_like_mask(picture: Path) -> bool:
    """Whether `picture` is grey, or has a few flat colours on black, unlike any photo of skin."""
    try:
        pixels = decode(picture)[::4, ::4].reshape(-1, 3)
    except UnreadablePictureError:
        return False
    flat = len(np.unique(pixels, axis=0)) * 16 < min(len(pixels), 256)
    return bool((flat and not pixels.max(axis=1).min()) or np.ptp(pixels, axis=1).max() < 16)


def _same_bytes(first: Path, second: Path) -> bool:
    return first.exists() and second.exists() and filecmp.cmp(first, second, shallow=False)


def _parts(name: str) -> list[str]:
    return [part for part in re.split(r"[/\\]", _plain(name)) if part.strip(".")] or [""]


def _plain(name: str) -> str:
    # macOS stores accents apart from their letters, and a spreadsheet stores them joined.
    return unicodedata.normalize("NFC", name).casefold().strip()


def _as_number(key: str) -> str:
    """Return `007` and `7.0` as `7`, and any other name as it is."""
    number = re.fullmatch(r"0*(\d+)(\.0)?", key)
    return number[1] if number else key

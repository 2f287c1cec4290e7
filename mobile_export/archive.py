"""The zip under a bundle, and the limits that make a stranger's file safe to open."""

import io
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

_MIB = 2**20
MOST_BYTES = 512 * _MIB
MOST_MEMBERS = 256
MOST_SMALL_MEMBER_BYTES = 4 * _MIB
"""For JSON, the model card and self-test pictures."""
_MOST_DIRECTORY_BYTES = _MIB

_END_RECORD, _END_RECORD_BYTES = b"PK\5\6", 22
_ZIP64_LOCATOR, _ZIP64_LOCATOR_BYTES = b"PK\6\7", 20
_LONGEST_COMMENT = 0xFFFF
# zipfile reports a corrupt file in all these ways.
_CORRUPT = (BadZipFile, EOFError, OSError, OverflowError, RuntimeError, ValueError, zlib.error)


class FormatError(Exception):
    """What is wrong with a bundle, found by code that doesn't know the bundle's name."""


class Archive:
    """A zip within the format's limits."""

    def __init__(self, zipped: ZipFile) -> None:
        _check_members(zipped.infolist())
        self._zipped = zipped
        self.names = frozenset(zipped.namelist())

    def read(self, name: str) -> bytes:
        if name not in self.names:
            raise FormatError(f"it has no {name}")
        with _unzipping(), self._zipped.open(name) as member:
            # Without a count, zipfile inflates a member that lies about its size to the end.
            return member.read(self._zipped.getinfo(name).file_size)


@contextmanager
def open_archive(path: Path) -> Iterator[Archive]:
    if path.stat().st_size > MOST_BYTES:
        raise FormatError("it is over 512 MiB")
    with path.open("rb") as file:
        _check_directory_size(file)
        with _unzipping():
            zipped = ZipFile(file)
        yield Archive(zipped)


def write_archive(path: Path, members: Mapping[str, bytes]) -> None:
    """Write a zip that holds no date, so that equal members give an equal file."""
    with ZipFile(path, "w") as zipped:
        for name, content in members.items():
            zipped.writestr(ZipInfo(name), content, ZIP_DEFLATED)


@contextmanager
def _unzipping() -> Iterator[None]:
    try:
        yield
    except _CORRUPT as error:
        raise FormatError(f"it can't be unzipped ({error})") from error


def _check_directory_size(file: BinaryIO) -> None:
    """zipfile parses the whole directory at once, so first read its size from the file's end."""
    reach = _ZIP64_LOCATOR_BYTES + _END_RECORD_BYTES + _LONGEST_COMMENT
    file.seek(max(0, file.seek(0, io.SEEK_END) - reach))
    before, found, record = file.read().rpartition(_END_RECORD)
    if not found or len(found + record) < _END_RECORD_BYTES:
        raise FormatError("it is not a whole zip file")
    is_zip64 = before[-_ZIP64_LOCATOR_BYTES:].startswith(_ZIP64_LOCATOR)
    if is_zip64 or int.from_bytes(record[8:12], "little") > _MOST_DIRECTORY_BYTES:
        raise FormatError("its list of members is over 1 MiB, or in the zip64 form")


def _check_members(members: list[ZipInfo]) -> None:
    if len(members) > MOST_MEMBERS:
        raise FormatError(f"it has {len(members)} members, over {MOST_MEMBERS}")
    if sum(member.file_size for member in members) > MOST_BYTES:
        raise FormatError("it unpacks to over 512 MiB")
    seen = set()
    for member in members:
        name = member.orig_filename
        if set(name) & set("\\:\0") or set(name.split("/")) & {"", ".", ".."}:
            raise FormatError(f"the member name {name!r} is not allowed")
        if name in seen:
            raise FormatError(f"it holds {name!r} twice")
        if name.endswith((".json", ".md", ".png")) and member.file_size > MOST_SMALL_MEMBER_BYTES:
            raise FormatError(f"{name!r} is over 4 MiB")
        if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise FormatError(f"{name!r} is neither stored nor deflated")
        seen.add(name)

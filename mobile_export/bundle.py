"""Reading and writing bundles. docs/bundle-format.md is the contract."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, JsonValue, RootModel, ValidationError

from mobile_export.archive import Archive, FormatError, open_archive, write_archive
from mobile_export.manifest import FORMAT_VERSION, Manifest
from toolkit.errors import InputError
from toolkit.storage import PathLike

SUFFIX = ".dermscreen"
MANIFEST = "manifest.json"
SEAL = "seal.json"
MODEL_CARD = "MODEL_CARD.md"

Parsed = TypeVar("Parsed", bound=BaseModel)


class BundleError(InputError):
    """A file is not a bundle that this release can use."""

    @classmethod
    def damaged(cls, path: Path, cause: object) -> "BundleError":
        return cls(
            f"{path} is damaged or is no bundle: {cause}. "
            "Copy it again, or make one with mobile-export."
        )


@dataclass(frozen=True)
class Bundle:
    """A bundle whose version, members, hashes and seal have been checked."""

    path: Path
    manifest: Manifest
    members: Mapping[str, bytes] = field(repr=False)
    """By name, without the manifest and its seal."""

    def read(self, name: str) -> bytes:
        if name not in self.members:
            raise BundleError.damaged(self.path, f"it has no {name!r}")
        return self.members[name]

    def parse(self, name: str, kind: type[Parsed]) -> Parsed:
        """Return the JSON member `name` as a value of `kind`."""
        try:
            return _parsed(kind, name, self.read(name))
        except FormatError as error:
            raise BundleError.damaged(self.path, error) from error

    def unpack(self, folder: Path) -> Path:
        """Write the members under `folder`, and return the model's file or folder there."""
        for name, content in self.members.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        return folder / self.manifest.model_file


def open_bundle(path: PathLike) -> Bundle:
    """Return the bundle at `path`. Refuse one that is truncated, altered, too large or newer."""
    path = Path(path)
    if not path.is_file():
        raise BundleError(f"{path} is not a file. Name a bundle that mobile-export made.")
    try:
        with open_archive(path) as archive:
            return _verified(path, archive)
    except FormatError as error:
        raise BundleError.damaged(path, error) from error


def write_bundle(path: Path, manifest: Manifest, members: Mapping[str, bytes]) -> None:
    """Write `members` to `path` under a sealed manifest. The caller makes this atomic."""
    stated = manifest.model_dump(mode="json")
    sealed = {SEAL: _json(stated), **members}
    hashes = {name: hashlib.sha256(content).hexdigest() for name, content in sealed.items()}
    write_archive(path, {MANIFEST: _json({**stated, "members": hashes}), **sealed})


def _verified(path: Path, archive: Archive) -> Bundle:
    stated = _json_object(MANIFEST, archive.read(MANIFEST))
    version = stated.get("format_version")
    if type(version) is not int:
        raise FormatError(f"{MANIFEST} has no format_version")
    if version != FORMAT_VERSION:
        raise BundleError(
            f"{path} has format version {version}, and this release reads version "
            f"{FORMAT_VERSION}. Upgrade dermscreen, or export the run again."
        )
    members = _listed_members(archive, stated.pop("members", None))
    seal = members.pop(SEAL, b"{}")
    if _json_object(SEAL, seal) != stated:
        raise FormatError(f"{MANIFEST} was edited after export")
    manifest = _parsed(Manifest, MANIFEST, seal)
    if not any(f"{name}/".startswith(f"{manifest.model_file}/") for name in members):
        raise FormatError(f"it has no {manifest.model_file!r}")
    return Bundle(path, manifest, members)


def _listed_members(archive: Archive, hashes: object) -> dict[str, bytes]:
    if not isinstance(hashes, dict):
        raise FormatError(f"{MANIFEST} lists no members")
    if strays := (archive.names - {MANIFEST}) ^ hashes.keys():
        stray = min(strays)
        raise FormatError(f"{stray!r} is {'missing' if stray in hashes else 'not in its manifest'}")
    members = {}
    for name, expected in hashes.items():
        members[name] = archive.read(name)
        if hashlib.sha256(members[name]).hexdigest() != expected:
            raise FormatError(f"{name!r} does not match its hash")
    return members


def _parsed(kind: type[Parsed], name: str, content: bytes) -> Parsed:
    try:
        return kind.model_validate_json(content)
    except ValidationError as error:
        fault = error.errors()[0]
        where = "".join(f"{part!r}: " for part in fault["loc"][:3])
        raise FormatError(f"{name} is not valid ({where}{fault['msg']})") from error


def _json_object(name: str, content: bytes) -> dict[str, Any]:
    return _parsed(RootModel[dict[str, JsonValue]], name, content).root


def _json(value: object) -> bytes:
    return json.dumps(value, indent=2).encode() + b"\n"

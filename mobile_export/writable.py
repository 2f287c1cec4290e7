"""Finding out before the work that its result could not be stored."""

from pathlib import Path
from tempfile import TemporaryFile

from toolkit.errors import InputError


def require_writable(folder: Path) -> None:
    """Refuse a folder that can't be made or written to. It leaves nothing behind."""
    existing = next(x for x in (folder, *folder.absolute().parents) if x.exists())
    try:
        TemporaryFile(dir=existing).close()
    except OSError as error:
        raise InputError(
            f"Nothing can be written in {folder} ({error.strerror}). Choose another place."
        ) from error

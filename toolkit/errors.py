"""The failures a user can act on. Each message names the file, the cause and the next step."""

from collections.abc import Sequence


class InputError(Exception):
    """The input or the usage is wrong. Commands exit with status 2."""


class CheckError(Exception):
    """The work ran, and its result failed a check. Commands exit with status 1."""


def bullets(lines: Sequence[str], most: int = 10) -> str:
    """Return the first `most` lines as an indented list, with a count of the rest."""
    shown = [f"  - {line}" for line in lines[:most]]
    if len(lines) > most:
        shown.append(f"  - and {len(lines) - most} more")
    return "\n".join(shown)

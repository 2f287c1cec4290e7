"""ISIC ids, each of which names one image the world over, however it was encoded."""

import re

UNSCORED = "ISIC_0035068"
"""In the table of ISIC 2018's test set, but not scored, and not among Dataverse's images."""

_FILE_NAME = re.compile(r"(ISIC_\d{7})(_downsampled)?(\.\w+)?", re.IGNORECASE)


def isic_id(name: str) -> str | None:
    """Return the ISIC id that a file's name or a table's cell consists of."""
    match = _FILE_NAME.fullmatch(name)
    return match[1].upper() if match else None


def in_ham10000(name: str) -> bool:
    """Whether `name` is one of HAM10000's 10,015 images, whose ids are consecutive."""
    return "ISIC_0024306" <= (isic_id(name) or "") <= "ISIC_0034320"

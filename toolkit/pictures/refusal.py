"""How the steps of decoding refuse a picture, and the limit on its size."""

import struct

MAX_PIXELS = 16_384 * 12_288
"""The largest frame of a 200-megapixel camera."""

MALFORMED = (OSError, SyntaxError, ValueError, EOFError, RuntimeError, TypeError, struct.error)
"""What Pillow's readers raise for a malformed file."""


class RefusalError(Exception):
    """The message completes a sentence that starts with the picture's name, which `decode` adds."""


def check_size(width: int, height: int) -> None:
    if width * height == 0:
        raise RefusalError("has no pixels. Copy or take the photo again")
    if width * height > MAX_PIXELS:
        raise RefusalError(f"is past the limit of {MAX_PIXELS:,} pixels. Scale it down")

"""Keeping Pillow strict about truncated files."""

import io


class StrictBytesIO(io.BytesIO):
    """Fails at its end, where Pillow would fill in the picture under `LOAD_TRUNCATED_IMAGES`."""

    def read(self, size: int | None = -1, /) -> bytes:
        content = super().read(size)
        if size and not content:
            raise OSError("image file is truncated")
        return content

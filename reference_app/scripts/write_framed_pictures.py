"""Writes pictures with a black surround, and the desktop's crop of each, for FieldTest.kt."""

import io
import json
import sys
from pathlib import Path

from PIL import ExifTags, Image

from conformance.framed import framed_pictures
from toolkit.pictures.crop import find_field
from toolkit.pictures.decode import decode


def write(listing: Path) -> None:
    """Write each picture in each EXIF orientation beside `listing`, which gets their crops."""
    listing.parent.mkdir(parents=True, exist_ok=True)
    crops = {}
    for name, content in framed_pictures().items():
        for orientation in range(1, 9):
            file, exif = listing.with_name(f"{orientation}-{name}"), Image.Exif()
            exif[ExifTags.Base.Orientation] = orientation
            Image.open(io.BytesIO(content)).save(file, exif=exif, compress_level=1)
            crops[file.name] = find_field(decode(file))
    listing.write_text(json.dumps(crops))


if __name__ == "__main__":
    write(Path(sys.argv[1]))

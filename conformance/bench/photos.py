"""The JPEG files that a benchmark screens."""

from pathlib import Path

import numpy as np
from PIL import Image

from toolkit.data.synthetic import draw_lesion

SIZES = {"600x450": (600, 450), "12 megapixels": (4000, 3000)}


def write_photo(path: Path, width: int, height: int) -> Path:
    """Write a generated lesion with a sensor's grain, without which it would decode too easily."""
    lesion = Image.fromarray(draw_lesion("mel", 0, 600, 450)[0]).resize((width, height))
    grain = np.random.default_rng(0).integers(-4, 5, (height, width, 1), np.int16)
    Image.fromarray((np.asarray(lesion) + grain).clip(0, 255).astype(np.uint8)).save(
        path, "JPEG", quality=90
    )
    return path

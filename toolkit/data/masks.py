"""Lesion masks, cut as their photos are."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from toolkit.data.cache import PictureCache
from toolkit.data.cases import Case
from toolkit.pictures.crop import Crop
from toolkit.pictures.preprocessing import Preprocessing

_WHOLE = Preprocessing(canvas=112, field_crop=False)


class Masks:
    """Reads the masks of some cases. Each is decoded once, into the image cache."""

    def __init__(self) -> None:
        self._cache = PictureCache(_WHOLE)

    def read(self, case: Case, side: int, crop: Crop | None = None) -> NDArray[np.float32]:
        """Return the lesion's share of each cell [side, side] of `crop`, by default the canvas.

        A case without a mask gives zeros. A mask may have another size than its photo.
        """
        if case.sample.mask is None:
            return np.zeros((side, side), np.float32)
        levels = self._cache.fetch(case.sample.mask).pixels().max(2).astype(np.float32)
        frame = 2 * case.picture.frame[2:]
        left, top, right, bottom = np.divide(crop or case.picture.crop, frame) * _WHOLE.canvas
        whole = Image.fromarray(levels / max(1, levels.max()))
        return np.array(
            whole.resize((side, side), Image.Resampling.BILINEAR, (left, top, right, bottom))
        )

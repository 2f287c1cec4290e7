"""The area resize, in integer arithmetic, so that every platform gets the same bits."""

import numpy as np

from toolkit.pictures.decode import Pixels


def area_resize(pixels: Pixels, width: int, height: int) -> Pixels:
    """Return the whole frame at `width` by `height`.

    Each value is the mean of the source area it covers, rounded half up.
    """
    source_height, source_width, channels = pixels.shape
    rows = _weighted_sums(pixels.reshape(source_height, -1), height, np.uint32)
    columns = rows.reshape(height, source_width, channels).transpose(1, 0, 2)
    sums = _weighted_sums(columns.reshape(source_width, -1), width, np.uint64)
    area = source_width * source_height
    means = ((sums + area // 2) // area).astype(np.uint8)
    return np.ascontiguousarray(means.reshape(width, height, channels).transpose(1, 0, 2))


def _weighted_sums(lines: np.ndarray, count: int, dtype: type[np.unsignedinteger]) -> np.ndarray:
    """Merge n lines into `count`, each weighted by its overlap. The weights of one sum to n."""
    # On a scale where a source line is `count` long, output line i spans [i * n, (i + 1) * n).
    whole, part = np.divmod(np.arange(count + 1) * len(lines), count)
    sums = np.empty((count, lines.shape[1]), dtype)
    for index in range(count):
        np.add.reduce(lines[whole[index] : whole[index + 1]], axis=0, out=sums[index])
    edges = lines[np.minimum(whole, len(lines) - 1)] * part.astype(dtype)[:, None]
    sums *= count
    sums += edges[1:]
    sums -= edges[:-1]
    return sums

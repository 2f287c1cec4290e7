"""Running a predictor over many cached pictures, a few at a time."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from toolkit.data.cases import Case
from toolkit.progress import track
from toolkit.screening.photos import BATCH_SIZE
from toolkit.screening.predictor import RawOutputs


def canvas_batches(cases: Sequence[Case], description: str) -> Iterator[Tensor]:
    """Yield the pictures of `cases` in order, as uint8 batches [N, H, W, 3]."""
    for start in track(range(0, len(cases), BATCH_SIZE), description):
        batch = cases[start : start + BATCH_SIZE]
        yield torch.from_numpy(np.stack([case.picture.pixels() for case in batch]))


@torch.no_grad()
def infer(
    predictor: Callable[[Tensor], RawOutputs], cases: Sequence[Case], description: str
) -> RawOutputs:
    return RawOutputs.joined(map(predictor, canvas_batches(cases, description)))


def merged(
    merge: Callable[[Sequence[RawOutputs]], RawOutputs], member_outputs: Sequence[RawOutputs]
) -> RawOutputs:
    """Merge the members' outputs a few rows at a time, since a stacker needs much memory."""
    return RawOutputs.joined(
        merge([raw.rows(rows) for raw in member_outputs])
        for rows in torch.arange(len(member_outputs[0].logits)).split(256)
    )

"""Observing many cached pictures, a few at a time."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from toolkit.data.cases import Case
from toolkit.ensembles.ensemble import Ensemble
from toolkit.progress import track
from toolkit.screening.photos import BATCH_SIZE
from toolkit.screening.predictor import Predictor, RawOutputs


def canvas_batches(cases: Sequence[Case], description: str) -> Iterator[Tensor]:
    """Yield the pictures of `cases` in order, as uint8 batches [N, H, W, 3]."""
    for start in track(range(0, len(cases), BATCH_SIZE), description):
        batch = cases[start : start + BATCH_SIZE]
        yield torch.from_numpy(np.stack([case.picture.pixels() for case in batch]))


@torch.no_grad()
def infer(
    predictor: Callable[[Tensor], RawOutputs],
    cases: Sequence[Case],
    description: str,
    change: Callable[[Tensor], Tensor] = lambda canvases: canvases,
) -> RawOutputs:
    """Return the observation of every case, after `change` to each batch of canvases."""
    return RawOutputs.joined(predictor(change(c)) for c in canvas_batches(cases, description))


def merged(predictor: Predictor | Ensemble, member_outputs: Sequence[RawOutputs]) -> RawOutputs:
    """Merge one observation of each member, a few rows at a time: a stacker's memory is wide."""
    return RawOutputs.joined(
        predictor.merge([raw.rows(rows) for raw in member_outputs])
        for rows in torch.arange(len(member_outputs[0].logits)).split(256)
    )

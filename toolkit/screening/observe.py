"""Observing many cached pictures, a few at a time."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from toolkit.data.cases import Case
from toolkit.hardware import keep_freed_memory
from toolkit.progress import track
from toolkit.screening.ensemble import Ensemble
from toolkit.screening.observer import Observation, Observer
from toolkit.screening.photos import BATCH_SIZE


def canvas_batches(cases: Sequence[Case], description: str) -> Iterator[Tensor]:
    """Yield the pictures of `cases` in order, as uint8 batches [N, H, W, 3]."""
    keep_freed_memory()
    for start in track(range(0, len(cases), BATCH_SIZE), description):
        batch = cases[start : start + BATCH_SIZE]
        yield torch.from_numpy(np.stack([case.picture.pixels() for case in batch]))


@torch.no_grad()
def observe(
    observer: Callable[[Tensor], Observation],
    cases: Sequence[Case],
    description: str,
    change: Callable[[Tensor], Tensor] = lambda canvases: canvases,
) -> Observation:
    """Return the observation of every case, after `change` to each batch of canvases."""
    return Observation.joined(observer(change(c)) for c in canvas_batches(cases, description))


def merged(observer: Observer | Ensemble, observations: Sequence[Observation]) -> Observation:
    """Merge one observation of each member, a few rows at a time: a stacker's memory is wide."""
    return Observation.joined(
        observer.merge([observation.rows(rows) for observation in observations])
        for rows in torch.arange(len(observations[0].logits)).split(256)
    )

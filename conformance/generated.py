"""Generated pictures, for when no image is at hand or none of them reaches some decision.

They start from drawings and never from a patient's photo, so a report may hold them.
"""

import copy
import io
import math
from collections.abc import Collection
from enum import StrEnum

import torch
from PIL import Image
from torch import Tensor

from toolkit.data.synthetic import draw_lesion
from toolkit.models.network import Network
from toolkit.pictures.decode import Pixels
from toolkit.progress import track
from toolkit.runs.run import Run
from toolkit.screening.graph import as_arrays
from toolkit.screening.result import Decision, Reason, Result
from toolkit.screening.signature import Outputs
from toolkit.screening.uncertainty import safe_log

_DRAWN_LABELS = ("nv", "mel", "bcc", "bkl")
_MOST_STEPS = 80
_GREY_LEVELS_A_STEP = 2
# The search goes on for so many steps past its goal, so that a lossy bundle reaches it too.
_FURTHER_STEPS = 3
_GATE_MARGIN, _GATE_WEIGHT = 0.05, 20


class AnswerKind(StrEnum):
    """The decisions, with `accept` split by what the patient is told."""

    CLEAR = "clear"
    ACCEPT = "accept"
    """With a serious label."""
    REFER = "refer"
    RETAKE = "retake"

    @classmethod
    def of(cls, result: Result) -> "AnswerKind":
        return cls.CLEAR if result.cleared else cls(result.decision.value)


def drawings(count: int) -> dict[str, bytes]:
    """Return JPEG files of drawn lesions by name, at the size of HAM10000's photos."""
    labels = (_DRAWN_LABELS[seed % len(_DRAWN_LABELS)] for seed in range(count))
    return {
        f"drawing-{seed}.jpg": _encoded(draw_lesion(label, seed, 600, 450)[0], "JPEG")
        for seed, label in enumerate(labels)
    }


def pictures_reaching(run: Run, kinds: Collection[AnswerKind]) -> dict[str, bytes]:
    """Return PNG files by name, one for each of `kinds` that the run can be brought to answer."""
    signature, files = run.signature, {}
    # Repeating each pixel makes a picture large enough, and the resize undoes it exactly.
    repeats = max(1, math.ceil(signature.min_side / signature.canvas))
    for kind in track(sorted(kinds), "Generating pictures"):
        canvas = _dimmed(run) if kind is AnswerKind.RETAKE else _search(run, kind)
        if canvas is not None:
            files[f"{kind}.png"] = _encoded(canvas.repeat(repeats, 0).repeat(repeats, 1), "PNG")
    return files


def _dimmed(run: Run) -> Pixels | None:
    """Halve a drawing's brightness until the graph asks for a retake, and no further.

    On a black picture some networks' activations grow so large that right runtimes round apart.
    """
    signature = run.signature
    canvas = draw_lesion("nv", 0, signature.canvas, signature.canvas)[0]
    while canvas.any():
        canvas = canvas // 2
        result = signature.result(run.graph.screen([canvas]), 0, "", signature.min_side)
        if result.decision is Decision.RETAKE:
            return canvas
    return None


@torch.enable_grad()
def _search(run: Run, kind: AnswerKind) -> Pixels | None:
    """Change a drawing along the graph's gradient until the graph gives that kind of answer.

    A model that learnt from real skin asks to retake every plain drawing.
    """
    signature, graph = run.signature, copy.deepcopy(run.graph).requires_grad_(False)
    for network in (part for part in graph.modules() if isinstance(part, Network)):
        # Enhancement rounds, and so has no gradient of its own.
        network.enhance.register_forward_hook(lambda _, x, y: _with_gradient_of(x[0], y))
    label = "mel" if kind is AnswerKind.ACCEPT else "nv"
    drawing = draw_lesion(label, 0, signature.canvas, signature.canvas)[0]
    picture = torch.tensor(drawing[None], dtype=torch.float32, requires_grad=True)
    optimiser, reached = torch.optim.Adam([picture], _GREY_LEVELS_A_STEP), []
    for _ in range(_MOST_STEPS):
        canvas = _with_gradient_of(picture, picture.clamp(0, 255).round())
        outputs = graph(canvas)
        if AnswerKind.of(signature.result(as_arrays(outputs), 0, "", signature.min_side)) is kind:
            reached.append(canvas[0].detach().round().byte().numpy())
        if len(reached) > _FURTHER_STEPS:
            break
        (gradient,) = torch.autograd.grad(_loss(run, outputs, kind), picture)
        picture.grad = gradient.nan_to_num()
        optimiser.step()
    return reached[-1] if reached else None


def _loss(run: Run, outputs: Outputs[Tensor], kind: AnswerKind) -> Tensor:
    """Is lowest for a picture that passes every gate, and looks benign, serious or both."""
    to_pass = {*Reason, "veto"} if kind is AnswerKind.CLEAR else set(Reason)
    gates = torch.tensor([name in to_pass for name in run.calibration.thresholds.named()])
    excess = (outputs.scores - outputs.thresholds + _GATE_MARGIN).relu()[0, gates].sum()
    is_serious = torch.tensor([label.risk.serious for label in run.labels])
    benign, serious = (
        -safe_log(outputs.probabilities[0] * x).max() for x in (~is_serious, is_serious)
    )
    doubt = {AnswerKind.CLEAR: benign, AnswerKind.ACCEPT: serious}.get(kind, benign + serious)
    return _GATE_WEIGHT * excess + doubt


def _with_gradient_of(source: Tensor, value: Tensor) -> Tensor:
    return value.detach() + (source - source.detach())


def _encoded(picture: Pixels, image_format: str) -> bytes:
    file = io.BytesIO()
    Image.fromarray(picture).save(file, image_format)
    return file.getvalue()

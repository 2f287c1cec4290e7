"""The ways to get an answer from one canvas, which are timed beside each other."""

import logging
import os
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import TypeAlias, cast

import torch
from torch import Tensor, nn

from conformance.desktop import eager_graph
from mobile_export.bundle import Bundle, open_bundle
from mobile_export.targets import executorch
from toolkit.models.network import Network, to_pictures
from toolkit.pictures.decode import Pixels
from toolkit.progress import say
from toolkit.runs.run import Run, load_run

Model: TypeAlias = Callable[[Pixels], object]

PAPER_PASSES = 50

# Unless this is set before its first import, ONNX Runtime reports its use over the network.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"


@dataclass(frozen=True)
class Contender:
    """A stored model and the way to load it, so that another process can load it too."""

    name: str
    description: str
    file: Path
    form: str
    """One of `LOADERS`."""
    passes: int = 1

    def load(self, threads: int) -> Model:
        model = LOADERS[self.form](self.file, threads)
        return lambda canvas: [model(canvas) for _ in range(self.passes)][-1]


def bundle_contender(bundle: Bundle) -> Contender:
    return Contender("bundle", "The bundle's whole graph", bundle.path, "bundle")


def has_onnx() -> bool:
    return all(map(find_spec, ("onnxruntime", "onnxscript")))


def peers(run: Run, folder: Path) -> list[Contender]:
    """Return the alternatives to the bundle of `run`, all in fp32, and store them in `folder`."""
    say("Lowering the bare network, which may take a minute")
    bare = folder / "bare.pte"
    bare.write_bytes(executorch.lower_module(_Bare(run), run.recipe.canvas))
    paper = f"{PAPER_PASSES} bare passes, as plain MC dropout needs"
    contenders = [
        Contender("bare", "One bare pass, in ExecuTorch", bare, "pte"),
        Contender("paper", paper, bare, "pte", PAPER_PASSES),
        Contender("eager", "The whole graph in eager PyTorch", run.folder.weights, "run"),
    ]
    if has_onnx():
        say("Converting the graph to ONNX")
        onnx = _write_onnx(run, folder / "graph.onnx")
        contenders.append(Contender("onnx", "The whole graph in ONNX Runtime", onnx, "onnx"))
    return contenders


class _Bare(nn.Module):
    """Plain classifiers: from the canvas to one row of logits for each member of the run."""

    def __init__(self, run: Run) -> None:
        super().__init__()
        networks = nn.ModuleList(member.network for member in run.predictor.members)
        self.networks = cast("Sequence[Network]", networks)

    def forward(self, canvases: Tensor) -> tuple[Tensor, ...]:
        pictures = to_pictures(canvases)
        return tuple(network(network.prepare(pictures)) for network in self.networks)


def _write_onnx(run: Run, file: Path) -> Path:
    example = torch.zeros(1, run.recipe.canvas, run.recipe.canvas, 3, dtype=torch.uint8)
    for chatty in ("torch.onnx", "onnx_ir"):
        logging.getLogger(chatty).setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):  # Deprecations between the exporter's parts.
        torch.onnx.export(run.graph, (example,), file, external_data=False, verbose=False)
    return file


def _load_bundle(file: Path, threads: int) -> Model:
    executorch.use_threads(threads)
    return executorch.load(open_bundle(file))


def _load_program(file: Path, threads: int) -> Model:
    executorch.use_threads(threads)
    return executorch.PteProgram(file.read_bytes())


def _load_eager(weights: Path, threads: int) -> Model:
    torch.set_num_threads(threads)
    return eager_graph(load_run(weights.parent))


def _load_onnx(file: Path, threads: int) -> Model:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    # Its idle threads would otherwise spin through the next contender's turn.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    session = onnxruntime.InferenceSession(file, options, ["CPUExecutionProvider"])
    name = session.get_inputs()[0].name
    return lambda canvas: session.run(None, {name: canvas[None]})


LOADERS = {"bundle": _load_bundle, "pte": _load_program, "run": _load_eager, "onnx": _load_onnx}
"""Each takes a file and the number of threads."""

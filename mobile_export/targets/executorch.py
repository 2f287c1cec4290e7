"""ExecuTorch with XNNPACK kernels: the target for Android."""

import json
import warnings
from importlib.metadata import version
from weakref import WeakSet

import torch
from torch import Tensor, nn

from mobile_export.bundle import Bundle, BundleError
from mobile_export.manifest import Manifest
from toolkit.pictures.decode import Pixels
from toolkit.screening.graph import ScreeningGraph, as_arrays
from toolkit.screening.signature import Floats, Outputs

with warnings.catch_warnings(action="ignore"):  # It calls itself experimental on every import.
    from executorch.extension.pybindings import portable_lib
    from executorch.runtime import Runtime

MODEL_FILE = "model.pte"
RUNTIME_VERSION = version("executorch").partition("+")[0]
TOLERANCE = 1e-4


class Program:
    """A loaded `.pte` file."""

    def __init__(self, content: bytes) -> None:
        self._program = Runtime.get().load_program(content)
        self._forward = self._program.load_method("forward")
        _open_programs.add(self)

    def __call__(self, canvas: Pixels) -> list[Tensor]:
        # The runtime takes a strided tensor without complaint, and reads it as if it were not.
        return list(self._forward.execute([torch.from_numpy(canvas[None].copy(order="C"))]))


_open_programs: WeakSet[Program] = WeakSet()


def use_threads(count: int) -> None:
    """Size the one thread pool that all programs of this process share."""
    if count == portable_lib._threadpool_get_thread_count():
        return
    if _open_programs:
        raise RuntimeError("An open ExecuTorch program would be left with a freed thread pool.")
    portable_lib._unsafe_reset_threadpool(count)


def lower(graph: ScreeningGraph, manifest: Manifest) -> dict[str, bytes]:
    # These methods let a bare .pte explain itself.
    facts = {
        "model": manifest.model,
        "labels": json.dumps([label.label for label in manifest.labels]),
        "outputs": json.dumps(manifest.outputs),
        "entropy_threshold": manifest.thresholds["entropy"],
    }
    return {MODEL_FILE: lower_module(graph, manifest.signature.canvas, facts)}


def lower_module(module: nn.Module, canvas: int, facts: dict[str, object] | None = None) -> bytes:
    """Return the `.pte` of a module that takes one uint8 canvas [1, canvas, canvas, 3]."""
    with warnings.catch_warnings(action="ignore"):  # Deprecations between its own parts.
        from executorch.backends.xnnpack.partition.xnnpack_partitioner import XnnpackPartitioner
        from executorch.exir import to_edge_transform_and_lower

        example = torch.zeros(1, canvas, canvas, 3, dtype=torch.uint8)
        edge = to_edge_transform_and_lower(
            torch.export.export(module, (example,)),
            partitioner=[XnnpackPartitioner()],
            constant_methods=facts,
        )
        return bytes(edge.to_executorch().buffer)


def load(bundle: Bundle) -> "LoadedGraph":
    return LoadedGraph(bundle)


class LoadedGraph:
    """A bundle's screening graph on the ExecuTorch runtime."""

    def __init__(self, bundle: Bundle) -> None:
        side = bundle.manifest.signature.canvas
        try:
            self._program = Program(bundle.read(bundle.manifest.model_file))
            # A model that belies its manifest is refused here, and not at the first photo.
            self(torch.zeros(side, side, 3, dtype=torch.uint8).numpy())
        except (RuntimeError, TypeError) as error:
            raise BundleError(
                f"The model in {bundle.path} was made for ExecuTorch "
                f"{bundle.manifest.runtime_version}, and does not run on {RUNTIME_VERSION} "
                f"({error}). Export it again with this release."
            ) from error

    def __call__(self, canvas: Pixels) -> Outputs[Floats]:
        return as_arrays(Outputs(*self._program(canvas)))

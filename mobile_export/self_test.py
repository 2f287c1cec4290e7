"""Generated pictures and their expected outputs, by which any device can check itself."""

import hashlib
import io
import itertools
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image
from pydantic import Field
from torch import Tensor

from mobile_export.bundle import Bundle
from mobile_export.manifest import Lenient, Manifest
from mobile_export.targets import Graph
from toolkit.data.synthetic import draw_lesion
from toolkit.models.network import Head
from toolkit.pictures.decode import Pixels, decode
from toolkit.pictures.resize import area_resize
from toolkit.screening.graph import ScreeningGraph
from toolkit.screening.signature import Floats, Outputs

CASES = "self_test/cases.json"

_KINDS = ("nv", "mel", "bcc", "stripes")
_TRIES = 12
# Nearer than this to a threshold or a tie, another processor may decide otherwise.
_MARGIN = 1e-3
SCORE_TOLERANCE = 1e-3
"""Between two sets of kernels. Scores are logs, which magnify a small probability's rounding."""


class SelfTestCase(Lenient):
    picture: str
    canvas_sha256: str
    outputs: dict[str, tuple[float, ...]]


class SelfTest(Lenient):
    tolerance: float = Field(gt=0)
    cases: tuple[SelfTestCase, ...] = Field(min_length=1)

    def departure(
        self, case: SelfTestCase, canvas_sha256: str, outputs: Outputs[Floats], manifest: Manifest
    ) -> str | None:
        """Return the first way in which a device's answer departs from `case`, if it does."""
        if canvas_sha256 != case.canvas_sha256:
            return f"{case.picture} gives other pixels"
        for name in manifest.outputs:
            gap = difference(getattr(outputs, name), case.outputs.get(name, ()))
            if gap > self.tolerance:
                return f"{case.picture} gives {name} {gap:.2g} off, over {self.tolerance:g}"
        return None


def difference(actual: ArrayLike, expected: ArrayLike, *, relative: bool = True) -> float:
    """Return the largest difference. If `relative`, it is scaled by expected values beyond 1.

    It is infinite if the sizes differ or a value is not finite.
    """
    got, wanted = np.ravel(actual).astype(float), np.ravel(expected).astype(float)
    if len(got) != len(wanted) or not np.isfinite([got, wanted]).all():
        return float("inf")
    scale = np.maximum(1, np.abs(wanted)) if relative else 1
    return float((np.abs(got - wanted) / scale).max(initial=0))


def digest(pixels: Pixels) -> str:
    """Return the SHA-256 of the RGB bytes, row by row."""
    return hashlib.sha256(np.ascontiguousarray(pixels).data).hexdigest()


def flattened(outputs: Outputs[Floats]) -> dict[str, tuple[float, ...]]:
    return {name: tuple(value.ravel().tolist()) for name, value in outputs._asdict().items()}


def make_self_test(
    pictures: Sequence[Pixels], graph: Graph, canvas: int, tolerance: float
) -> Mapping[str, bytes]:
    """Return the members of a self-test that expects of `pictures` what `graph` makes of them."""
    members, cases = {}, []
    for index, picture in enumerate(pictures):
        name, file = f"self_test/{index}.png", io.BytesIO()
        Image.fromarray(picture).save(file, "PNG")
        members[name] = file.getvalue()
        pixels = area_resize(picture, canvas, canvas)
        outputs = flattened(graph(pixels))
        cases.append(SelfTestCase(picture=name, canvas_sha256=digest(pixels), outputs=outputs))
    self_test = SelfTest(tolerance=tolerance, cases=tuple(cases))
    return {CASES: self_test.model_dump_json().encode(), **members}


def self_test_departures(bundle: Bundle, graph: Graph) -> list[str]:
    """Return what `graph` gets wrong in the bundle's self-test."""
    self_test, side = bundle.parse(CASES, SelfTest), bundle.manifest.signature.canvas
    departures = []
    for case in self_test.cases:
        canvas = area_resize(decode(io.BytesIO(bundle.read(case.picture))), side, side)
        departures.append(self_test.departure(case, digest(canvas), graph(canvas), bundle.manifest))
    return list(filter(None, departures))


def desktop_departures(
    pictures: Sequence[Pixels], file: Graph, desktop: ScreeningGraph, canvas: int, tolerance: float
) -> list[str]:
    """Return the first output of each picture that the exported `file` gets wrong, if any."""
    departures = []
    for index, picture in enumerate(pictures):
        pixels = area_resize(picture, canvas, canvas)
        pairs = zip(Outputs._fields, file(pixels), desktop.screen([pixels]), strict=True)
        for name, got, wanted in pairs:
            limit = max(tolerance, SCORE_TOLERANCE) if name == "scores" else tolerance
            if (gap := difference(got, wanted)) > limit:
                departures.append(f"picture {index} gives {name} {gap:.2g} off, over {limit:g}")
                break
    return departures


def steady_pictures(graph: ScreeningGraph, canvas: int, tolerance: float = 0) -> list[Pixels]:
    """Return a generated picture of each kind, whose answer no rounding error can change."""
    pictures = []
    for kind in _KINDS:
        margins = []
        for picture in itertools.islice(_drawings(kind, canvas), _TRIES):
            margins.append((_margin(graph, area_resize(picture, canvas, canvas)), picture))
            if margins[-1][0] > max(_MARGIN, tolerance):
                break
        pictures.append(max(margins, key=lambda pair: pair[0])[1])
    return pictures


def _drawings(kind: str, canvas: int) -> Iterator[Pixels]:
    """Yield pictures that share no side with the canvas, so that they test the resize too."""
    long, short = canvas + 37, canvas + 5
    rows, columns = np.mgrid[:long, :short]
    for seed in itertools.count():
        if kind == "stripes":
            stripes = 200 * ((rows + 2 * columns) // (5 + seed) % 2)
            yield np.dstack([255 * rows // long, stripes, 255 * columns // short]).astype(np.uint8)
        else:
            yield draw_lesion(kind, seed, long, short)[0]


def _margin(graph: ScreeningGraph, canvas: Pixels) -> float:
    """Return the distance to the nearest point at which an output jumps."""
    # The heatmap jumps where a hidden unit switches on.
    units: list[Tensor] = []
    hooks = [
        head.hidden.register_forward_hook(lambda _, __, output: units.append(output))
        for head in graph.modules()
        if isinstance(head, Head) and head.hidden
    ]
    try:
        outputs = graph.screen([canvas])
    finally:
        for hook in hooks:
            hook.remove()
    runner_up, top = np.sort(outputs.probabilities[0])[-2:]
    to_threshold = np.abs(outputs.scores - outputs.thresholds).min()
    return float(min(top - runner_up, to_threshold, *(x.abs().min().item() for x in units)))

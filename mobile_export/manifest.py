"""What a bundle says about its model. docs/bundle-format.md describes each key."""

from typing import Self

from pydantic import ConfigDict, Field, model_validator

from toolkit.frozen import Frozen
from toolkit.labels import Label
from toolkit.screening.result import GRAPH_REASONS, Decision
from toolkit.screening.signature import Outputs, Signature

FORMAT_VERSION = 1

_NAMES = {"outputs": Outputs._fields, "decisions": tuple(Decision), "reasons": GRAPH_REASONS}


class Lenient(Frozen):
    """A value in a bundle, whose readers ignore keys they don't know."""

    model_config = ConfigDict(extra="ignore")


class Canvas(Lenient):
    width: int = Field(ge=1, le=2048)
    height: int = Field(ge=1, le=2048)


class ManifestMetric(Lenient):
    """A figure on the test split, with its 95% interval."""

    value: float
    low: float
    high: float


class Manifest(Lenient):
    """All of `manifest.json` but the hashes, which are the bundle's business."""

    format_version: int = FORMAT_VERSION
    model: str
    source_model: str | None = None
    """In a lossy bundle, whose calibration is its own: the run's model."""
    target: str
    precision: str
    runtime_version: str
    model_file: str
    labels: tuple[Label, ...] = Field(min_length=1)
    canvas: Canvas
    min_side: int
    outputs: tuple[str, ...] = _NAMES["outputs"]
    decisions: tuple[str, ...] = _NAMES["decisions"]
    reasons: tuple[str, ...] = _NAMES["reasons"]
    thresholds: dict[str, float]
    metrics: dict[str, ManifestMetric]
    synthetic: bool
    licence: str

    @model_validator(mode="after")
    def _describes_the_screening_graph(self) -> Self:
        for key, names in _NAMES.items():
            if getattr(self, key) != names:
                raise ValueError(f"its {key} are not {', '.join(names)}")
        if self.canvas.width != self.canvas.height:
            raise ValueError("its canvas is not square")
        if len({label.label for label in self.labels}) < len(self.labels):
            raise ValueError("it repeats a label")
        return self

    @property
    def run_model(self) -> str:
        """The model of the run that the bundle was made from."""
        return self.source_model or self.model

    @property
    def signature(self) -> Signature:
        return Signature(
            model=self.model, labels=self.labels, canvas=self.canvas.width, min_side=self.min_side
        )

"""What a run's `run.json` says."""

import math
from collections.abc import Iterable
from enum import StrEnum
from fractions import Fraction

from toolkit.data.dataset import DataSource
from toolkit.frozen import Frozen
from toolkit.labels import Label
from toolkit.recipe import Method, Recipe
from toolkit.screening.thresholds import Scaling, Thresholds

FORMAT_VERSION = 2


class Epoch(Frozen):
    """One line of a run's training history."""

    number: int
    side: int
    """The pictures' size in this epoch, in pixels."""
    loss: float
    validation_loss: float
    validation_macro_f1: float
    seconds: float


class Basis(StrEnum):
    """What the bound on a serious class's cleared share rests on."""

    OWN = "own"
    """Its own lesions: the bound holds for this class."""
    INHERITED = "inherited"
    """Too few of its own: it keeps an ancestor's thresholds, and that one's bound."""
    POOLED = "pooled"
    """Too few of its own: the bound holds for the serious classes together."""
    NONE = "none"
    """Too few serious lesions in all. If no class has a bound, nothing is cleared."""


class InheritedBound(Frozen):
    """The bound that the ancestor `model` had for a class, from `lesions` of its `data`."""

    model: str
    data: str
    lesions: int
    miss_rate: float
    pooled: bool
    approximate: bool


class Guarantee(Frozen):
    label: str
    lesions: int
    """Of this class, in the run's own validation split."""
    groups: int
    """Those lesions with each patient's counted as one, as the bound counts them."""
    basis: Basis
    sources: tuple[str, ...] = ()
    """Those with enough lesions for the bound to hold within each, if there are several."""
    inherited: InheritedBound | None = None
    """Set if an ancestor's thresholds are kept for it, even if they fall short of `miss_rate`."""


def lesions_needed(error_rate: float) -> int:
    """Return the fewest calibration lesions that can bound an error at `error_rate`."""
    return math.ceil(1 / Fraction(str(error_rate))) - 1


def can_clear(guarantees: Iterable[Guarantee]) -> bool:
    """Whether there were enough serious lesions to rule any out."""
    return any(guarantee.basis is not Basis.NONE for guarantee in guarantees)


class Shared(StrEnum):
    """How much of a parent is unchanged, and so which of its thresholds mean the same."""

    NETWORK = "network"
    """All of them."""
    BACKBONE = "backbone"
    """The gates."""
    CANVAS = "canvas"
    """The picture checks, moved onto the new network."""


class Inherited(Frozen):
    """The protections that a run keeps of its parent's."""

    shared: Shared
    scaling: Scaling
    thresholds: Thresholds
    min_side: int
    bounds: dict[str, InheritedBound]
    veto: bool
    """Whether ancestors' heads are part of the predictor, and have a say."""
    binding: bool = False
    """Whether the bounds stay however many lesions there are, since those are no fair sample."""


class OperatingPoint(Frozen):
    """The thresholds on the serious classes that another `miss_rate` would give."""

    miss_rate: float
    any_serious: float
    serious: dict[str, float]


class Referral(Frozen):
    """The entropy threshold that refers `rate` of the validation images."""

    rate: float
    threshold: float


class Calibration(Frozen):
    """All that was fitted on the validation split."""

    scaling: Scaling
    thresholds: Thresholds
    min_side: int
    """A photo with a shorter side, in pixels, is too small."""
    guarantees: tuple[Guarantee, ...]
    """One for each serious class."""
    priors: tuple[float, ...]
    """Each label's share of the images, with one added to every count."""
    trade_off: tuple[Referral, ...]
    operating_points: tuple[OperatingPoint, ...] = ()
    images: int

    @property
    def can_clear(self) -> bool:
        return can_clear(self.guarantees)


class Provenance(Frozen):
    """Where a run's split and weights come from."""

    source: DataSource | None
    """None in the shipped model, which can't know where the data lies."""
    data: str
    """Its name."""
    data_hash: str
    layout: str
    has_ids: bool
    """Without lesion or patient ids, a leak between the splits can't be ruled out."""
    synthetic: bool
    licences: tuple[str, ...]
    credits: tuple[str, ...]
    """These three are inherited from the parents too."""
    parents: tuple[str, ...]
    """The model hashes of the runs that this one was made from."""
    teacher: str | None
    """The one among them that it was distilled from."""
    validation_chose_weights: bool
    """If so, the bound on cleared cases is approximate."""
    earlier_data: tuple[str, ...] = ()
    """The names of the data that its ancestors were made from."""
    mostly_referred: bool = False
    """Whether the data is a programme's, with outcomes for few of the lesions that it cleared."""
    cross_fitted: bool = False
    """Whether it has no test split, and is judged on its validation split by cross-fitting."""
    calibrated_before: int = 0
    """Images of its report that also set thresholds which it inherits."""


class MemberInfo(Frozen):
    """One network of an ensemble. The figures are from validation."""

    model: str
    recipe: Recipe
    auroc: float
    """Its own macro AUROC."""
    shapley: float
    """Its share of the ensemble's macro AUROC above chance."""


class EnsembleInfo(Frozen):
    """What an ensemble is made of."""

    method: Method
    members: tuple[MemberInfo, ...]
    fitted_on: str | None
    """The data hash of the cases that its vote learnt from, if it learns."""


class FitResult(Frozen):
    history: tuple[Epoch, ...]
    calibration: Calibration


class Record(Frozen):
    format_version: int = FORMAT_VERSION
    labels: tuple[Label, ...]
    provenance: Provenance
    versions: dict[str, str]
    ensemble: EnsembleInfo | None = None
    inherited: Inherited | None = None
    outcome: FitResult | None = None
    """Written last: a run is finished once it has one."""

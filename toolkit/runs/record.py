"""What a run's `run.json` says."""

from enum import StrEnum

from toolkit.data.dataset import DataSource
from toolkit.frozen import Frozen
from toolkit.labels import Label
from toolkit.recipe import Method, Recipe
from toolkit.screening.thresholds import Scaling, Thresholds

FORMAT_VERSION = 1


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
    POOLED = "pooled"
    """Too few of its own: the bound holds for the serious classes together."""
    NONE = "none"
    """Too few serious lesions in all: nothing is cleared."""


class Guarantee(Frozen):
    label: str
    lesions: int
    basis: Basis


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
    images: int

    @property
    def can_clear(self) -> bool:
        """Whether there were enough serious lesions to rule them out."""
        return any(guarantee.basis is not Basis.NONE for guarantee in self.guarantees)


class Provenance(Frozen):
    """Where a run's split and weights come from."""

    source: DataSource | None
    """None in the shipped model, which can't know where the data lies."""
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
    panel: EnsembleInfo | None = None
    outcome: FitResult | None = None
    """Written last: a run is finished once it has one."""

"""What a new run keeps of its parent's protections."""

from toolkit.data.loading import LabelledData
from toolkit.data.records import labelled
from toolkit.runs.leakage import calibrates_again
from toolkit.runs.own_data import OwnData, is_own
from toolkit.runs.record import Basis, Inherited, InheritedBound, Shared, lesions_needed
from toolkit.runs.run import Run
from toolkit.screening.predictor import Predictor
from toolkit.screening.veto import Veto


def inherit(parent: Run, own: OwnData, miss_rate: float) -> Inherited | None:
    """Return the protections that a run on `own` keeps, if it has the network of `parent`.

    The lesions that `parent` was calibrated on speak for themselves if they are all calibrated on
    again, and still suffice at `miss_rate`. Then only what `parent` inherited is left to keep.
    """
    calibration, earlier = parent.calibration, parent.inherited
    whole = Inherited(
        shared=Shared.NETWORK,
        scaling=calibration.scaling,
        thresholds=calibration.thresholds,
        min_side=calibration.min_side,
        bounds=_bounds(parent),
        veto=calibration.thresholds.veto is not None,
        binding=is_mostly_referred(own.data),
    )
    counts = [x.groups for x in calibration.guarantees if x.basis is Basis.OWN]
    if any(n < lesions_needed(miss_rate) for n in counts) or not calibrates_again(parent, own):
        return whole
    if is_own(parent, own.data):
        return earlier
    if whole.binding:
        return whole
    if earlier and earlier.shared is not Shared.CANVAS:
        return earlier
    return whole.model_copy(update={"bounds": earlier.bounds if earlier else {}})


def is_mostly_referred(data: LabelledData) -> bool:
    """Whether `data` is a programme's. It then lacks most of the cancers that a model missed."""
    return labelled.LAYOUT in data.dataset.layout


def vetoes_of(predictor: Predictor, run: Run, inherited: Inherited) -> list[Veto]:
    """Return the heads that keep the bounds of `inherited` beside a new head, or a vote."""
    vetoes = list(predictor.vetoes) if inherited.veto else []
    if inherited.shared is Shared.NETWORK:
        head, masks = predictor.network.head, predictor.masks
        vetoes.append(Veto.of(head, masks, run.labels, inherited.scaling, inherited.thresholds))
    return vetoes


def _bounds(run: Run) -> dict[str, InheritedBound]:
    bounds, known = {}, {label.label for label in run.labels}
    for x in run.calibration.guarantees:
        if x.label in known and x.basis in (Basis.OWN, Basis.POOLED):
            bounds[x.label] = InheritedBound(
                model=run.signature.model,
                data=run.provenance.data,
                lesions=x.lesions,
                miss_rate=run.recipe.miss_rate,
                pooled=x.basis is Basis.POOLED,
                approximate=run.provenance.validation_chose_weights,
            )
        # A pooled bound says nothing of one class, so an ancestor's own goes before it.
        if x.inherited:
            bounds[x.label] = x.inherited
    return bounds

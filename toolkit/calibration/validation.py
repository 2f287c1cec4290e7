"""The raw outputs of validation cases, as thresholds may be fitted on them."""

from collections.abc import Callable, Sequence

from torch import Tensor

from toolkit.data.cases import Case, data_hash
from toolkit.ensembles.ensemble import Ensemble, member_probabilities
from toolkit.ensembles.folds import fit_folds, out_of_fold
from toolkit.labels import Label
from toolkit.recipe import Policy
from toolkit.runs.label_matching import class_indices
from toolkit.screening.inference import accelerated, infer, merged
from toolkit.screening.predictor import Predictor, RawOutputs


def infer_validation(
    predictor: Predictor | Ensemble,
    cases: Sequence[Case],
    labels: Sequence[Label],
    policy: Policy,
    simulate: Callable[[Predictor], Callable[[Tensor], RawOutputs]] = accelerated,
) -> RawOutputs:
    """Return the outputs for `cases`. A vote that learnt from them gives its own out of fold.

    `simulate` gives a stand-in for each network's predictor, such as one at a lower precision.
    """
    member_outputs = [infer(simulate(member), cases, "Calibrating") for member in predictor.members]
    if isinstance(predictor, Ensemble) and predictor.fitted_on == data_hash(cases):
        targets = class_indices(cases, labels, policy.risks)
        folds = fit_folds(predictor.method, member_probabilities(member_outputs), targets, cases)
        return out_of_fold(member_outputs, folds)
    return merged(predictor.merge, member_outputs)

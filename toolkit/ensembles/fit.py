"""Fitting an ensemble's vote, from its members' probabilities [N, M, C] and true classes [N].

A case of the class -1, which the members have no single label for, is passed over.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import torch
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC
from torch import Tensor, nn

from toolkit.ensembles import votes
from toolkit.recipe import Method
from toolkit.screening.uncertainty import safe_log

MOST_WEIGHTED = 7
"""The grid grows sixfold with each member."""
_GRID = torch.linspace(0, 0.5, 6)
_TREES, _DEPTH = 100, 6


def fit_vote(method: Method, probabilities: Tensor, targets: Tensor) -> nn.Module:
    """Return the vote of `method`, fitted if it learns anything."""
    if not method.learns:
        return votes.VOTES[method]()
    # One made-up case for each class, on which all members agree, so that none can be absent.
    _, members, classes = probabilities.shape
    unanimous = torch.eye(classes).unsqueeze(1).expand(-1, members, -1)
    return _FITS[method](
        torch.cat([probabilities[targets >= 0], unanimous]),
        torch.cat([targets[targets >= 0], torch.arange(classes)]),
    )


def _weighted(probabilities: Tensor, targets: Tensor) -> votes.WeightedVote:
    """Search the grid by log loss, which unlike accuracy doesn't hang on a few cases."""
    members = probabilities.shape[1]
    grid = torch.cartesian_prod(*[_GRID] * members)[1:]
    grid /= grid.sum(1, keepdim=True)
    of_truth = probabilities[torch.arange(len(targets)), :, targets]
    fits = torch.cat([safe_log(of_truth @ part.T).sum(0) for part in grid.split(256)])
    return votes.WeightedVote(grid[fits.argmax()].clone())


def _logistic(probabilities: Tensor, targets: Tensor) -> votes.LogisticStacker:
    model = LogisticRegression(max_iter=1000).fit(_features(probabilities), targets)
    weight, bias = _tensor(model.coef_), _tensor(model.intercept_)
    if len(bias) == 1:  # Of two classes, scikit-learn gives only the second's odds.
        weight, bias = torch.cat([0 * weight, weight]), torch.cat([0 * bias, bias])
    return votes.LogisticStacker(weight, bias)


def _forest(probabilities: Tensor, targets: Tensor) -> votes.ForestStacker:
    features = _features(probabilities)
    forest = RandomForestClassifier(_TREES, max_depth=_DEPTH, random_state=0).fit(features, targets)
    asks, thresholds, leaves = [], [], []
    for tree in (estimator.tree_ for estimator in forest.estimators_):
        levels = [np.array([0])]
        for _ in range(_DEPTH):
            # An early leaf is both of its own children.
            children = (tree.children_left[levels[-1]], tree.children_right[levels[-1]])
            levels.append(np.concatenate([np.where(c < 0, levels[-1], c) for c in children]))
        nodes = np.concatenate(levels[:-1])
        asks.append(tree.feature[nodes, None] == np.arange(features.shape[1]))
        thresholds.append(tree.threshold[nodes])
        leaves.append(tree.value[levels[-1], 0])
    return votes.ForestStacker(_tensor(asks), _tensor(thresholds), _tensor(leaves))


def _svm(probabilities: Tensor, targets: Tensor) -> votes.SvmStacker:
    features, classes = _features(probabilities), probabilities.shape[2]
    gamma = 1 / (features.shape[1] * features.var())
    weight, bias = np.zeros((classes, len(features))), np.zeros(classes)
    for label in range(classes):
        machine = SVC(gamma=gamma).fit(features, targets == label)
        weight[label, machine.support_], bias[label] = machine.dual_coef_[0], machine.intercept_[0]
    used = weight.any(0)
    return votes.SvmStacker(*map(_tensor, (features[used], [gamma], weight[:, used], bias)))


def _features(probabilities: Tensor) -> Any:  # noqa: ANN401 - for scikit-learn, which is untyped
    return votes.stacking_features(probabilities).double().numpy()


def _tensor(values: object) -> Tensor:
    return torch.from_numpy(np.ascontiguousarray(values, np.float32))


_FITS: Mapping[Method, Callable[[Tensor, Tensor], nn.Module]] = {
    Method.WEIGHTED: _weighted,
    Method.LOGISTIC: _logistic,
    Method.FOREST: _forest,
    Method.SVM: _svm,
}

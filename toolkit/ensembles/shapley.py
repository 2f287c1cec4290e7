"""What each member adds to an ensemble."""

import itertools
import math
from collections.abc import Callable, Sequence

import torch
from sklearn.metrics import roc_auc_score
from torch import Tensor
from torch.nn import functional

from toolkit.calibration.validation import Fold
from toolkit.ensembles.ensemble import consensus

_CHANCE = 0.5


def contributions(probabilities: Tensor, targets: Tensor, folds: Sequence[Fold]) -> list[float]:
    """Return the members' shares of the out-of-fold macro AUROC above chance.

    A member that is left out says the same of every case: the mean of its `probabilities`.
    """
    members, rows = probabilities.shape[1], torch.cat([fold.rows for fold in folds])

    def worth(present: frozenset[int]) -> float:
        if not present:
            return _CHANCE
        heard = torch.tensor([[member in present] for member in range(members)])
        said = torch.where(heard, probabilities, probabilities.mean(0))
        voted = torch.cat([consensus(said[fold.rows], fold.vote) for fold in folds])
        return macro_auroc(voted, targets[rows])

    return shapley_values(members, worth)


def shapley_values(players: int, worth: Callable[[frozenset[int]], float]) -> list[float]:
    """Return what each player adds to `worth`, on average over the orders in which they join."""
    sizes = range(players + 1)
    teams = (frozenset(x) for size in sizes for x in itertools.combinations(range(players), size))
    worths = {processes: worth(processes) for processes in teams}
    return [
        sum(
            (worths[processes | {player}] - value)
            / (players * math.comb(players - 1, len(processes)))
            for processes, value in worths.items()
            if player not in processes
        )
        for player in range(players)
    ]


def macro_auroc(probabilities: Tensor, targets: Tensor) -> float:
    """Return the mean AUROC of each class that occurs, against the rest."""
    occurring = targets.unique()
    truth = functional.one_hot(targets)[:, occurring]
    return float(roc_auc_score(truth, probabilities[:, occurring]))

"""Train, calibrate and evaluate a screening model for dermoscopy images.

>>> import toolkit
>>> model = toolkit.load("pretrained")
>>> model.predict("photo.jpg").decision

Each name is imported on first use, so that `import toolkit` does not wait for torch.
"""

import pkgutil
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from toolkit.data.cache import clear_cache
    from toolkit.data.dataset import Columns, DataSource
    from toolkit.data.download import download
    from toolkit.errors import CheckError, InputError
    from toolkit.metrics.schema import Metrics
    from toolkit.recipe import Recipe, load_recipe
    from toolkit.runs.run import Run
    from toolkit.runs.run import load_run as load
    from toolkit.screening.result import Result, Results, Unreadable
    from toolkit.workflows.calibrate import calibrate
    from toolkit.workflows.compare import compare
    from toolkit.workflows.ensemble import ensemble
    from toolkit.workflows.evaluate import evaluate
    from toolkit.workflows.inspect import inspect
    from toolkit.workflows.predict import predict
    from toolkit.workflows.prune import prune
    from toolkit.workflows.train import cross_validate, distill, resume, train

__all__ = [
    "CheckError",
    "Columns",
    "DataSource",
    "InputError",
    "Metrics",
    "Recipe",
    "Result",
    "Results",
    "Run",
    "Unreadable",
    "calibrate",
    "clear_cache",
    "compare",
    "cross_validate",
    "distill",
    "download",
    "ensemble",
    "evaluate",
    "inspect",
    "load",
    "load_recipe",
    "predict",
    "prune",
    "resume",
    "train",
]

_HOMES = {
    "CheckError": "errors:CheckError",
    "Columns": "data.dataset:Columns",
    "DataSource": "data.dataset:DataSource",
    "InputError": "errors:InputError",
    "Metrics": "metrics.schema:Metrics",
    "Recipe": "recipe:Recipe",
    "Result": "screening.result:Result",
    "Results": "screening.result:Results",
    "Run": "runs.run:Run",
    "Unreadable": "screening.result:Unreadable",
    "calibrate": "workflows.calibrate:calibrate",
    "clear_cache": "data.cache:clear_cache",
    "compare": "workflows.compare:compare",
    "cross_validate": "workflows.train:cross_validate",
    "distill": "workflows.train:distill",
    "download": "data.download:download",
    "ensemble": "workflows.ensemble:ensemble",
    "evaluate": "workflows.evaluate:evaluate",
    "inspect": "workflows.inspect:inspect",
    "load": "runs.run:load_run",
    "load_recipe": "recipe:load_recipe",
    "predict": "workflows.predict:predict",
    "prune": "workflows.prune:prune",
    "resume": "workflows.train:resume",
    "train": "workflows.train:train",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'toolkit' has no attribute {name!r}")
    return pkgutil.resolve_name(f"toolkit.{_HOMES[name]}")


def __dir__() -> list[str]:
    return __all__

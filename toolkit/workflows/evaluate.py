"""Judge a finished run, on its test split or on outside data."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from toolkit.data.dataset import DataSource
from toolkit.errors import InputError
from toolkit.evaluation.metrics import Metrics
from toolkit.evaluation.report import write_report
from toolkit.progress import say
from toolkit.runs.held_out import hold_out
from toolkit.runs.run import Run, load_run
from toolkit.storage import require_vacant

REPORTS = Path("reports")


@dataclass(frozen=True)
class Evaluation:
    folder: Path
    metrics: Metrics


def evaluate(
    run: Run | str | Path,
    data: DataSource | None = None,
    out: Path | None = None,
    *,
    stress: int = 200,
    pictures: bool = True,
    isic: bool = False,
) -> Evaluation:
    """Write a report into `out`, or a new folder under `reports/`. The run stays as it is.

    Of `data`, only the lesions that the run was not fitted on are judged. `write_report`
    explains the other arguments.
    """
    model = run if isinstance(run, Run) else load_run(run)
    folder = out or REPORTS / f"{datetime.now():%Y-%m-%d-%H%M%S}-{model.signature.model}"
    if folder.resolve().is_relative_to(model.folder.path.resolve()):
        raise InputError(
            f"{folder} lies in the run {model.folder.path}, and a finished run never changes. "
            "Choose another --out."
        )
    require_vacant(folder)
    found = hold_out(model, data)
    say(f"Evaluating on {len(found.unseen)} images")
    metrics = write_report(model, found, folder, stress=stress, pictures=pictures, isic=isic)
    return Evaluation(folder, metrics)

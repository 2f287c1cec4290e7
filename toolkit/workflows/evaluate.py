"""Judge a finished run, on its test split or on outside data."""

from dataclasses import dataclass
from pathlib import Path

from toolkit.data.dataset import DataSource
from toolkit.evaluation.metrics import Metrics
from toolkit.evaluation.report import vacant_report, write_report
from toolkit.progress import say
from toolkit.runs.held_out import hold_out
from toolkit.runs.run import Run, load_run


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
    folder = vacant_report(out, model.signature.model, [model])
    found = hold_out(model, data)
    say(f"Evaluating on {len(found.unseen)} images")
    metrics = write_report(model, found, folder, stress=stress, pictures=pictures, isic=isic)
    return Evaluation(folder, metrics)

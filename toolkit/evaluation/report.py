"""Judging a run, and writing the folder that says how it did."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from toolkit.errors import InputError
from toolkit.evaluation import tables
from toolkit.evaluation.measure import measure
from toolkit.evaluation.page.render import render
from toolkit.evaluation.screened import ScreenedCases
from toolkit.metrics.schema import Metrics
from toolkit.runs.leakage import HeldOut
from toolkit.runs.run import Run
from toolkit.storage import PathLike, private_folder, require_vacant, unused, write_bytes

# Each costs over thirty more passes, and training must not wait long for its report.
_FEW_STRESSED = 16
USUAL_PREVALENCE = 0.02


def vacant_report(out: PathLike | None, name: str, runs: Sequence[Run]) -> Path:
    """Return `out`, or a new folder under `reports/`, having checked that it replaces nothing."""
    folder = Path(out or unused(Path("reports", f"{datetime.now():%Y-%m-%d-%H%M%S}-{name}")))
    for run in runs:
        if folder.resolve().is_relative_to(run.folder.path.resolve()):
            raise InputError(
                f"{folder} lies in the run {run.folder.path}, and a finished run never changes. "
                "Choose another --out."
            )
    require_vacant(folder)
    return folder


def write_report(
    run: Run,
    held_out: HeldOut,
    folder: Path,
    *,
    stress: int = _FEW_STRESSED,
    pictures: bool = True,
    isic: bool = False,
    prevalence: float = USUAL_PREVALENCE,
) -> Metrics:
    """Judge `run` on `held_out`, and write the report into `folder`, which must be vacant.

    `stress` caps the images that are screened again, perturbed and corrupted. Without `pictures`,
    the page shows no patient's image or id. `isic` adds a submission file.
    """
    columns = tables.isic_columns(run.labels, held_out.data.dataset.layout) if isic else None
    screened = ScreenedCases.of(
        run, held_out.cases, cross_fit=held_out.own and run.provenance.cross_fitted
    )
    metrics, predictions = measure(screened, held_out, stress, prevalence), screened.predictions
    files = {
        "report.html": render(metrics, screened, held_out.data.dataset, pictures=pictures),
        "predictions.csv": tables.predictions_csv(predictions),
        "metrics.json": metrics.model_dump_json(indent=1) + "\n",
    }
    if columns:
        priors = run.calibration.priors
        files["isic_submission.csv"] = tables.isic_submission(predictions, priors, columns)
    publish(files, folder)
    return metrics


def publish(files: Mapping[str, str], folder: Path) -> None:
    """Make `folder` appear in one step, with all its files."""
    require_vacant(folder)
    # An empty folder may be a mount point or the working directory, and can't be swapped.
    if folder.exists():
        _fill(folder, files)
        return
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".report-", dir=folder.parent) as scratch:
        _fill(Path(scratch, "draft"), files).rename(folder)


def _fill(folder: Path, files: Mapping[str, str]) -> Path:
    private_folder(folder)
    for name, text in files.items():
        write_bytes(folder / name, text.encode())
    return folder

"""Put runs side by side: quality, size and latency, with paired differences."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from toolkit.data.dataset import DataSource, Split
from toolkit.errors import InputError
from toolkit.evaluation.comparison.entries import gather
from toolkit.evaluation.comparison.result import Comparison, measure
from toolkit.evaluation.comparison.sitting import sit
from toolkit.evaluation.page.comparison import render_comparison
from toolkit.evaluation.report import publish
from toolkit.storage import require_vacant
from toolkit.workflows.evaluate import REPORTS

_PAGE = "comparison.html"


@dataclass(frozen=True)
class Compared:
    page: Path
    comparison: Comparison


def compare(
    runs: Sequence[str | Path],
    data: DataSource | None = None,
    out: Path | None = None,
    *,
    validation: bool = False,
) -> Compared:
    """Write a page and `comparison.json` into `out`, or a new folder under `reports/`.

    Each of `runs` is a run or a folder of folds, and the first is what the others are set
    against. They are judged on their test or `validation` split, or else on the lesions of
    `data` that none of them was fitted on.
    """
    entries = gather(runs)
    folder = out or REPORTS / f"{datetime.now():%Y-%m-%d-%H%M%S}-comparison"
    for run in (run for entry in entries for run in entry.runs):
        if folder.resolve().is_relative_to(run.folder.path.resolve()):
            raise InputError(
                f"{folder} lies in the run {run.folder.path}, and a finished run never changes. "
                "Choose another --out."
            )
    require_vacant(folder)
    comparison = measure(
        entries, sit(entries, data, Split.VALIDATION if validation else Split.TEST)
    )
    files = {
        _PAGE: render_comparison(comparison),
        "comparison.json": comparison.model_dump_json(indent=1) + "\n",
    }
    publish(files, folder)
    return Compared(folder / _PAGE, comparison)

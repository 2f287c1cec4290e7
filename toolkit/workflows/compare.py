"""Put runs side by side: quality, size and latency, with paired differences."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from toolkit.data.dataset import Split
from toolkit.data.loading import DataLike
from toolkit.evaluation.comparison.entries import gather
from toolkit.evaluation.comparison.paired_predictions import pair
from toolkit.evaluation.comparison.result import Comparison, measure
from toolkit.evaluation.page.comparison import render_comparison
from toolkit.evaluation.report import publish, vacant_report
from toolkit.runs.run import RunLike
from toolkit.storage import PathLike, as_list

_PAGE = "comparison.html"


@dataclass(frozen=True)
class Compared:
    page: Path
    comparison: Comparison


def compare(
    runs: RunLike | Sequence[RunLike],
    data: DataLike | None = None,
    out: PathLike | None = None,
    *,
    validation: bool = False,
) -> Compared:
    """Write a page and `comparison.json` into `out`, or a new folder under `reports/`.

    Each of `runs` is a run or a folder of folds, and the first is what the others are set
    against. They are judged on their test or `validation` split, or else on the lesions of
    `data` that none of them was fitted on. An old and a retrained model need no `data`, nor the
    same labels.
    """
    entries = gather(as_list(runs))
    folder = vacant_report(out, "comparison", [run for entry in entries for run in entry.runs])
    comparison = measure(
        entries, pair(entries, data, Split.VALIDATION if validation else Split.TEST)
    )
    files = {
        _PAGE: render_comparison(comparison),
        "comparison.json": comparison.model_dump_json(indent=1) + "\n",
    }
    publish(files, folder)
    return Compared(folder / _PAGE, comparison)

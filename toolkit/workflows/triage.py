"""Turn a day's photos, or the app's cases, into a worklist for the specialist."""

import datetime
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from toolkit.data.records.app_export import is_export
from toolkit.data.records.lesions import LesionRecord, distinct
from toolkit.data.records.sources import (
    TRIAGE_FILE,
    WORKLIST_TABLE,
    TriageFile,
    distinct_paths,
    is_triage_folder,
    read_records,
)
from toolkit.errors import InputError
from toolkit.evaluation.report import publish, vacant_report
from toolkit.pictures.files import is_picture, visible_files
from toolkit.programme.answers import LesionScreener
from toolkit.programme.dates import DateOrder, no_lesions, read_date
from toolkit.programme.intake import ROLES, Intake, list_lesions
from toolkit.programme.pages import render_worklist
from toolkit.programme.thumbnails import thumbnails
from toolkit.programme.worklist import most_urgent_first, shown_photos, worklist_csv
from toolkit.progress import say, say_synthetic
from toolkit.runs.folder import PRETRAINED
from toolkit.runs.run import RunLike, load_run
from toolkit.storage import PathLike, as_list

_PAGE = "worklist.html"


@dataclass(frozen=True)
class Triaged:
    page: Path
    table: Path
    lesions: Sequence[LesionRecord]
    """Most urgent first."""
    errors: Sequence[str]
    """One for each photo that could not be read."""


def triage(
    sources: PathLike | Iterable[PathLike],
    model: RunLike | None = None,
    out: PathLike | None = None,
    *,
    audit: float = 0.1,
    seed: int = 0,
    since: datetime.date | str | None = None,
    clinic: str | None = None,
    date: datetime.date | str | None = None,
    date_order: DateOrder | None = None,
    columns: Mapping[str, str] | None = None,
    image_folder: PathLike | None = None,
) -> Triaged:
    """Write a worklist into `out`, or a new folder under `reports/`.

    Each of `sources` is a folder with a subfolder for each lesion, a table of photos, or the app's
    export. Photos are screened by `model`, or else the shipped one. The app's cases keep the
    phone's answers, to which a `model` can only add referrals.

    The share `audit` of cleared lesions is drawn for audit. Lesions from before `since` are left
    out. `clinic` and `date` are for the lesions that have none. `columns` gives a table's header
    for any of image, lesion, patient, date, clinic and worker.
    """
    if not 0 <= audit <= 1:
        raise InputError(f"--audit is a share from 0 to 1, such as 0.1, and not {audit}.")
    if strays := set(columns or ()) - set(ROLES):
        raise InputError(f"A column can hold the {', '.join(ROLES)}, but not the {strays.pop()}.")
    first = read_date(since, "--since", date_order) or datetime.date.min
    images = Path(image_folder) if image_folder else None
    intake = Intake(
        columns or {}, images, date_order, clinic, read_date(date, "--date", date_order)
    )
    exports, others = _sorted_out(sources)
    run = load_run(model or PRETRAINED)
    folder = vacant_report(out, "worklist", [run])
    new = [x for x in list_lesions(others, intake) if (x.details.date or first) >= first]
    cases = [case for case in read_records(exports) if (case.date or first) >= first]
    if not new and not cases:
        raise no_lesions(first if since else None)

    screener = LesionScreener(run)
    if cases and model:
        cases = screener.with_second_opinion(cases)
    cases = [case.with_bound(run.signature.model, run.recipe.miss_rate) for case in cases]
    screened = [*screener.screen(new), *cases]
    lesions = most_urgent_first(lesion.drawn(audit, seed) for lesion in distinct(screened))
    _say_choices(lesions, repeats=len(screened) - len(lesions))
    shown = [photo for lesion in lesions for photo in shown_photos(lesion)]
    screener.trace(shown)
    record = TriageFile(written=datetime.datetime.now().astimezone(), lesions=tuple(lesions))
    files = {
        _PAGE: render_worklist(lesions, thumbnails(shown, screener.found), audit),
        WORKLIST_TABLE: worklist_csv(lesions),
        TRIAGE_FILE: record.to_json(),
    }
    publish(files, folder)
    return Triaged(folder / _PAGE, folder / WORKLIST_TABLE, lesions, screener.errors)


def _sorted_out(sources: PathLike | Iterable[PathLike]) -> tuple[list[Path], list[Path]]:
    """Return the app's exports among `sources`, and the rest, each once."""
    exports: list[Path] = []
    others = []
    for path in distinct_paths(as_list(sources)):
        if is_triage_folder(path):
            raise InputError(f"{path} is a worklist already. Name the photos or the app's export.")
        files = list(visible_files(path)) if path.is_dir() else [path]
        if any(map(is_export, files)) and not any(map(is_picture, files)):
            exports += filter(is_export, files)
        else:
            others.append(path)
    return exports, others


def _say_choices(lesions: Sequence[LesionRecord], repeats: int) -> None:
    if any(lesion.synthetic for lesion in lesions):
        say_synthetic()
    if repeats:
        say(f"{repeats} lesion(s) came more than once, and are listed once.")
    if undated := sum(lesion.date is None for lesion in lesions):
        say(f"{undated} lesion(s) have no date, so `toolkit monitor` will count them as today's.")
    for code, count in Counter(lesion.code for lesion in lesions).items():
        if count > 1:
            say(
                f"{count} lesions have the code {code}. Give their outcomes with patient or clinic."
            )

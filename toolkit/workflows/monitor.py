"""Watch a screening programme: what has changed, and how many cancers are missed."""

import datetime
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from toolkit.data.dataset import NONE
from toolkit.data.records.lesions import LesionRecord
from toolkit.data.records.outcomes import join_outcomes
from toolkit.data.records.sources import distinct_paths, find_records, read_records, worklist_tables
from toolkit.evaluation.report import publish, vacant_report
from toolkit.labels import Risk, fold, risk_of
from toolkit.programme.dates import no_lesions, read_date
from toolkit.programme.groups import day
from toolkit.programme.pages import render_monitor
from toolkit.programme.review import Review, review
from toolkit.progress import say, say_synthetic
from toolkit.recipe import Policy
from toolkit.runs.folder import PRETRAINED
from toolkit.runs.run import load_run
from toolkit.storage import PathLike, as_list
from toolkit.text import printable

_PAGE = "monitor.html"


@dataclass(frozen=True)
class Monitored:
    page: Path
    review: Review


def monitor(
    sources: PathLike | Iterable[PathLike],
    outcomes: PathLike | Iterable[PathLike] | None = None,
    out: PathLike | None = None,
    *,
    since: datetime.date | str | None = None,
    label_map: Mapping[str, str] | None = None,
) -> Monitored:
    """Write a page and `monitor.json` into `out`, or a new folder under `reports/`.

    Each of `sources` is a folder that `triage` wrote, the app's export, or a folder of those.
    Tables of `outcomes` add to those that were typed into the worklists, and overrule them.
    `label_map` says what an unusual outcome means. Lesions from before `since` are left out.
    """
    folder = vacant_report(out, "monitor", [])
    first = read_date(since, "--since") or datetime.date.min
    found = find_records(as_list(sources))
    every = read_records(found)
    if not (lesions := [lesion for lesion in every if day(lesion) >= first]):
        raise no_lesions(first if since else None)
    joined = join_outcomes(distinct_paths(as_list(outcomes or ())), every, worklist_tables(found))
    mapped = {fold(old): new for old, new in (label_map or {}).items()}
    typed = {x.id: joined.by_lesion[x.id].text for x in lesions if x.id in joined.by_lesion}
    meant = {key: mapped.get(fold(text), text) for key, text in typed.items()}
    risks = {key: risk_of(text) for key, text in meant.items() if text.casefold() != NONE}
    unknown = sorted({typed[key] for key, risk in risks.items() if risk is Risk.UNKNOWN})
    if risks and not all(lesion.miss_rate for lesion in lesions):
        shipped = load_run(PRETRAINED)
        lesions = [x.with_bound(shipped.signature.model, shipped.recipe.miss_rate) for x in lesions]
    notes = [*joined.notes, *(_cautions(lesions, risks, unknown) if risks else ())]
    for note in notes:
        say(note)
    done = review(lesions, typed, risks, notes)
    if done.synthetic:
        say_synthetic()
    files = {_PAGE: render_monitor(done), "monitor.json": done.model_dump_json(indent=1) + "\n"}
    publish(files, folder)
    return Monitored(folder / _PAGE, done)


def _cautions(
    lesions: Sequence[LesionRecord], risks: Mapping[str, Risk], unknown: Sequence[str]
) -> Iterator[str]:
    if unknown:
        yield printable(
            f"The risk of {', '.join(map(repr, unknown[:10]))} is unknown. It counts as a cancer "
            "if cleared, and as none if referred. Say what it means, as in "
            f"--map-label {shlex.quote(f'{unknown[0]}=benign')}."
        )
    if not all(lesion.miss_rate for lesion in lesions):
        yield (
            f"An export doesn't hold its model's bound, so the default of {Policy().miss_rate:.0%} "
            "is assumed. `toolkit triage --model RUN` records that of RUN."
        )
    if waiting := sum(lesion.audit and lesion.id not in risks for lesion in lesions):
        yield (
            f"{waiting} lesion(s) that were drawn for audit have no outcome yet. If they await a "
            "biopsy they are likelier to be cancers, and the estimate of missed cancers is too low."
        )
    if undrawn := sum(lesion.cleared and not lesion.audit_rate for lesion in lesions):
        yield (
            f"{undrawn} cleared lesion(s) had no chance to be drawn for audit, and are taken to be "
            "like those that had. Give the folders that `toolkit triage` wrote for them."
        )

"""The first and last steps of making a run, which training and calibrating share."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from importlib.metadata import version
from pathlib import Path

from toolkit.calibration.fit import fit_calibration
from toolkit.calibration.promise import promise
from toolkit.data.cases import Case, data_hash
from toolkit.data.dataset import Dataset, DataSource
from toolkit.data.split import Partition
from toolkit.errors import InputError
from toolkit.evaluation.report import write_report
from toolkit.labels import Label
from toolkit.progress import say
from toolkit.recipe import Recipe
from toolkit.runs.folder import RUNS, RunFolder
from toolkit.runs.held_out import HeldOut, identities
from toolkit.runs.record import Epoch, Outcome, Provenance, Record
from toolkit.runs.run import Run
from toolkit.screening.observe import observe
from toolkit.screening.observer import Observer
from toolkit.storage import is_private, locked, private_folder, require_vacant
from toolkit.training.checkpoint import Checkpoint


def vacant_folder(out: Path | None) -> RunFolder:
    """Return `out`, or a new name under `runs/`, having checked that no work lies there."""
    folder = RunFolder(out or RUNS / f"{datetime.now():%Y-%m-%d-%H%M%S}")
    if folder.record.exists():
        unfinished = folder.read_record().outcome is None
        raise InputError(
            f"{folder.path} already holds a run. Choose another --out"
            + (", or continue it with `toolkit train --resume`." if unfinished else ".")
        )
    # A command killed before it wrote the record leaves these, which are worth nothing.
    leftovers = {folder.recipe, folder.split, folder.memory, folder.checkpoint}
    if not (is_private(folder.path) and set(folder.path.glob("[!.]*")) <= leftovers):
        require_vacant(folder.path)
    return folder


@contextmanager
def writing(folder: RunFolder) -> Iterator[None]:
    """Make `folder` private, keep other commands out, and drop the drafts of a killed one."""
    with locked(private_folder(folder.path)):
        for draft in folder.path.glob(".*.draft"):
            draft.unlink()
        yield


def provenance(
    source: DataSource, dataset: Dataset, cases: Sequence[Case], parent: Run | None, *, chose: bool
) -> Provenance:
    """Describe a run's data, with what it inherits from `parent`."""
    licences, credits = [dataset.licence], [dataset.credit]
    if parent:
        licences += parent.provenance.licences
        credits += parent.provenance.credits
    return Provenance(
        source=source.model_copy(update={"paths": tuple(p.resolve() for p in source.paths)}),
        data_hash=data_hash(cases),
        layout=dataset.layout,
        has_ids=all(case.sample.lesion or case.sample.patient for case in cases),
        synthetic=dataset.synthetic or bool(parent and parent.provenance.synthetic),
        licences=tuple(dict.fromkeys(filter(None, licences))),
        credits=tuple(dict.fromkeys(filter(None, credits))),
        parent=parent.signature.model if parent else None,
        validation_chose_weights=chose,
    )


def begin(
    folder: RunFolder,
    recipe: Recipe,
    labels: Sequence[Label],
    origin: Provenance,
    partition: Partition,
    parent: Run | None,
    start: Checkpoint | None = None,
) -> None:
    """Write what is settled before anything is fitted. The record comes last."""
    # Another command may have taken the folder since it was first checked.
    vacant_folder(folder.path)
    if start:
        start.save(folder.checkpoint)
    folder.write_recipe(recipe)
    folder.write_split(partition)
    folder.write_memory(identities(partition).union(parent.folder.read_memory() if parent else ()))
    versions = {name: version(name) for name in ("dermscreen", "torch", "timm")}
    folder.write_record(Record(labels=tuple(labels), provenance=origin, versions=versions))


def finish(folder: RunFolder, observer: Observer, history: Sequence[Epoch], data: HeldOut) -> Run:
    """Calibrate on the validation split, report on the test split, and mark the run finished."""
    assert data.own, "a run is finished on its own split"
    record, recipe, validation = folder.read_record(), folder.read_recipe(), data.own.validation
    say(f"Calibrating on {len(validation)} images")
    observation = observe(observer, validation, "Calibrating")
    calibration = fit_calibration(observation, validation, record.labels, recipe)
    outcome = Outcome(history=tuple(history), calibration=calibration)
    run = Run(
        folder, recipe, record.labels, record.provenance, outcome.history, calibration, observer
    )
    for line in promise(run):
        say(line)

    say(f"Evaluating on {len(data.unseen)} images")
    # A killed command may have left a report, or the draft of one.
    for stale in (*folder.path.glob(folder.report.name), *folder.path.glob(".report-*")):
        shutil.rmtree(stale)
    write_report(run, data, folder.report)
    folder.write_weights(observer)
    folder.write_record(record.model_copy(update={"outcome": outcome}))
    folder.checkpoint.unlink(missing_ok=True)
    return run

"""The first and last steps of making a run, which every command that makes one shares."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from importlib.metadata import version
from pathlib import Path

from toolkit.calibration.fit import fit_calibration
from toolkit.calibration.guarantee import describe_guarantees
from toolkit.calibration.validation import infer_validation
from toolkit.data.loading import LabelledData
from toolkit.data.split import Partition
from toolkit.ensembles.ensemble import Ensemble
from toolkit.errors import InputError
from toolkit.evaluation.report import write_report
from toolkit.labels import Label
from toolkit.progress import say
from toolkit.recipe import Recipe
from toolkit.runs.folder import RUNS, RunFolder
from toolkit.runs.leakage import HeldOut, fitted_ids
from toolkit.runs.own_data import OwnData
from toolkit.runs.record import EnsembleInfo, Epoch, FitResult, Provenance, Record
from toolkit.runs.run import Run
from toolkit.screening.predictor import Predictor, RawOutputs
from toolkit.storage import PathLike, is_private, locked, private_folder, require_vacant, unused
from toolkit.training.checkpoint import Checkpoint


def vacant_folder(out: PathLike | None) -> RunFolder:
    """Return `out`, or a new name under `runs/`, having checked that no work lies there."""
    folder = RunFolder(Path(out or unused(RUNS / f"{datetime.now():%Y-%m-%d-%H%M%S}")))
    if folder.record.exists():
        unfinished = folder.read_record().outcome is None
        raise InputError(
            f"{folder.path} already holds a run. Choose another --out"
            + (", or add --resume to the command that began it." if unfinished else ".")
        )
    # A command killed before it wrote the record leaves these, which are worth nothing.
    leftovers = {folder.recipe, folder.split, folder.fitted_ids, folder.checkpoint}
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


def new_record(
    labels: Sequence[Label],
    data: LabelledData,
    parents: Sequence[Run],
    *,
    chose: bool = False,
    teacher: Run | None = None,
    panel: EnsembleInfo | None = None,
) -> Record:
    """Describe an unfinished run on `data`, with what it inherits from `parents`.

    `chose` says that its own weights depend on the validation split.
    """
    own, dataset = data.hash, data.dataset
    earlier = [parent.provenance for parent in parents]
    licences = (dataset.licence, *(licence for x in earlier for licence in x.licences))
    credits = (dataset.credit, *(credit for x in earlier for credit in x.credits))
    provenance = Provenance(
        source=data.source,
        data_hash=own,
        layout=dataset.layout,
        has_ids=all(case.sample.lesion or case.sample.patient for case in data.cases),
        synthetic=dataset.synthetic or any(x.synthetic for x in earlier),
        licences=tuple(dict.fromkeys(filter(None, licences))),
        credits=tuple(dict.fromkeys(filter(None, credits))),
        parents=tuple(dict.fromkeys(parent.signature.model for parent in parents)),
        teacher=teacher.signature.model if teacher else None,
        validation_chose_weights=chose
        or any(x.validation_chose_weights and x.data_hash == own for x in earlier),
    )
    versions = {name: version(name) for name in ("dermscreen", "torch", "timm")}
    return Record(labels=tuple(labels), provenance=provenance, versions=versions, panel=panel)


def begin(
    folder: RunFolder,
    recipe: Recipe,
    record: Record,
    partition: Partition,
    parents: Sequence[Run],
    start: Checkpoint | None = None,
) -> None:
    """Write what is settled before anything is fitted. The record comes last."""
    # Another command may have taken the folder since it was first checked.
    vacant_folder(folder.path)
    if start:
        start.save(folder.checkpoint)
    folder.write_recipe(recipe)
    folder.write_split(partition)
    folder.write_fitted_ids(fitted_ids(partition, parents))
    folder.write_record(record)


def finish(
    folder: RunFolder,
    predictor: Predictor | Ensemble,
    history: Sequence[Epoch],
    own: OwnData,
    raw: RawOutputs | None = None,
) -> Run:
    """Calibrate on the validation split, report on the test split, and mark the run finished.

    `raw` are the outputs for the validation split, where the caller has them already.
    """
    record, recipe, validation = (
        folder.read_record(),
        folder.read_recipe(),
        own.partition.validation,
    )
    say(f"Calibrating on {len(validation)} images")
    raw = raw or infer_validation(predictor, validation, record.labels, recipe)
    calibration = fit_calibration(raw, validation, record.labels, recipe)
    outcome = FitResult(history=tuple(history), calibration=calibration)
    # A run may have been resumed on data that had moved.
    provenance = record.provenance.model_copy(update={"source": own.data.source})
    record = record.model_copy(update={"outcome": outcome, "provenance": provenance})
    run = Run.of(folder, recipe, record, predictor)
    for line in describe_guarantees(run):
        say(line)

    say(f"Evaluating on {len(own.partition.test)} images")
    # A killed command may have left a report, or the draft of one.
    for stale in (*folder.path.glob(folder.report.name), *folder.path.glob(".report-*")):
        shutil.rmtree(stale)
    write_report(run, HeldOut(own.data, own.partition.test, own=True), folder.report)
    folder.write_weights(predictor)
    folder.write_record(record)
    folder.checkpoint.unlink(missing_ok=True)
    return run

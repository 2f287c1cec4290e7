"""From a finished run to a bundle that has passed its own self-test."""

from dataclasses import replace
from pathlib import Path

from mobile_export.bundle import MODEL_CARD, SUFFIX, Bundle, open_bundle, write_bundle
from mobile_export.manifest import Canvas, Manifest
from mobile_export.model_card import estimates, licence, model_card
from mobile_export.self_test import make_self_test, self_test_departures, steady_pictures
from mobile_export.targets import TARGETS, find_target
from toolkit.errors import CheckError, InputError, bullets
from toolkit.progress import say
from toolkit.runs.folder import PRETRAINED, newest_run
from toolkit.runs.run import Run, load_run
from toolkit.storage import replacing


def default_run() -> str | Path:
    """Return the newest finished run under `runs/`, or else the shipped model."""
    return newest_run(finished=True) or PRETRAINED


def export(
    model: Run | str | Path,
    target: str = "executorch",
    out: Path | None = None,
    *,
    precision: str = "fp32",
    overwrite: bool = False,
) -> Bundle:
    """Write the bundle of a run to `out`. Nothing appears there unless it passes its self-test."""
    run = model if isinstance(model, Run) else load_run(model)
    lowering = find_target(target)
    if precision not in TARGETS[target]:
        raise InputError(f"{target} has no {precision}. It offers: {', '.join(TARGETS[target])}.")
    out = out or Path(f"{run.folder.path.resolve().name}-{target}-{precision}{SUFFIX}")
    _require_writable(out, overwrite=overwrite)

    canvas = run.recipe.canvas
    manifest = describe(run, target, precision)
    card = model_card(run, manifest, run.metrics()["images"])
    self_test = make_self_test(
        steady_pictures(run.graph, canvas),
        lambda pixels: run.graph.screen([pixels]),
        canvas,
        lowering.TOLERANCE,
    )
    say(f"Lowering model {manifest.model} to {target} in {precision}, which may take a minute")
    members = {**lowering.lower(run.graph, manifest), MODEL_CARD: card.encode(), **self_test}

    with replacing(out) as draft:
        write_bundle(draft, manifest, members)
        written = replace(open_bundle(draft), path=out)
        if departures := self_test_departures(written, lowering.load(written)):
            raise CheckError(
                f"The exported model does not give the desktop's answers, so {out} was not "
                f"written:\n{bullets(departures)}\nTry another backbone or target."
            )
        # Another export may have finished in the meantime.
        _require_writable(out, overwrite=overwrite)
    return written


def describe(run: Run, target: str, precision: str) -> Manifest:
    """Return the manifest of `run` for a target."""
    lowering, signature = find_target(target), run.signature
    return Manifest(
        model=signature.model,
        target=target,
        precision=precision,
        runtime_version=lowering.RUNTIME_VERSION,
        model_file=lowering.MODEL_FILE,
        labels=signature.labels,
        canvas=Canvas(width=signature.canvas, height=signature.canvas),
        min_side=signature.min_side,
        thresholds=run.calibration.thresholds.named(),
        metrics=estimates(run.metrics()),
        synthetic=run.provenance.synthetic,
        licence=licence(run.provenance),
    )


def _require_writable(out: Path, *, overwrite: bool) -> None:
    if out.is_dir():
        raise InputError(f"{out} is a folder. Name a file, such as {out / f'model{SUFFIX}'}.")
    if out.exists() and not overwrite:
        raise InputError(f"{out} already exists. Choose another --out, or add --overwrite.")
    out.parent.mkdir(parents=True, exist_ok=True)

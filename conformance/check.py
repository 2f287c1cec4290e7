"""`conformance run`: the same image files through the desktop model and each runtime."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from conformance.desktop import (
    Paths,
    eager_graph,
    evenly_spaced,
    find_run,
    path_list,
    screen_on_desktop,
)
from conformance.generated import AnswerKind, drawings, pictures_reaching
from conformance.lossy import LabelLimit, WholeGate, own_reference
from conformance.reference import Expected, Reference, by_content, content_hash
from conformance.report import Latency, Report, read_baseline
from conformance.runtime_check import NamedImage, RuntimeCheck
from conformance.runtimes import default_runtime, find_runtime
from conformance.runtimes.protocol import Runtime, Setup
from mobile_export.bundle import Bundle, open_bundle
from mobile_export.self_test import CASES, SelfTest
from mobile_export.targets import Graph, find_target
from toolkit.data.cases import Case
from toolkit.errors import InputError
from toolkit.progress import say
from toolkit.runs.own_data import own_data
from toolkit.runs.run import Run, RunLike
from toolkit.screening.photos import image_files
from toolkit.screening.result import Decision, Unreadable
from toolkit.storage import PathLike
from toolkit.text import printable

TEST_IMAGES = 200
DRAWINGS = 20

_ONLY_DRAWINGS = (
    "No images were at hand, so generated pictures were compared. "
    "Name a folder of your own photos with --images to compare those too."
)


@dataclass(frozen=True)
class _Expectation:
    """The right answers, and what came up while getting them."""

    against: Literal["desktop", "baseline", "nothing"]
    reference: Reference
    latency: Latency | None = None
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    limits: LabelLimit | WholeGate | None = None


def check(
    bundle: Bundle | PathLike,
    model: RunLike | None = None,
    *,
    baseline: PathLike | None = None,
    images: Paths = (),
    count: int | None = None,
    runtimes: str | Sequence[str] | Mapping[str, Runtime] = (),
    setup: Setup | None = None,
    budget_ms: float | None = None,
    name_images: bool = False,
) -> Report:
    """Compare each runtime with the run `model`, or with the `baseline` JSON of an earlier report.

    With neither, the bundle's run is looked for. Without `images`, which are files and folders,
    200 of the run's test images are used, or `count`, or else generated pictures. A lossy bundle
    takes all the test images, on which the export gate can be judged again. A picture is added for
    each decision that no image reaches. `runtimes` are names, or runtimes by name.
    """
    if model and baseline:
        raise InputError("Give --model or --baseline, not both.")
    if budget_ms is not None and not 0 < budget_ms < math.inf:
        raise InputError(f"A budget of {budget_ms} ms can't be judged. Give a number above 0.")
    bundle = bundle if isinstance(bundle, Bundle) else open_bundle(bundle)
    manifest, setup, images = bundle.manifest, setup or Setup(), path_list(images)
    chosen = _runtimes([runtimes] if isinstance(runtimes, str) else runtimes, manifest.target)
    run = None if baseline else find_run(bundle, model)
    test = _test_split(run) if manifest.source_model and run and not (images or count) else []
    paths = [str(case.sample.path) for case in test] or _files(images, run, count)

    with TemporaryDirectory() as scratch:
        given = _named(paths, by_path=name_images)
        none_at_hand = run and not (images or paths)
        drawn = _written(drawings(count or DRAWINGS), Path(scratch)) if none_at_hand else {}
        if run:
            expectation = _from_desktop(run, given | drawn, setup.threads)
            expectation = _with_missing_answers(expectation, run, Path(scratch))
        else:
            expectation = _from_baseline(baseline, bundle, given)
        added = _written(expectation.reference.added, Path(scratch))
        reference_graph = (
            eager_graph(run) if run and not manifest.source_model else _own_graph(bundle)
        )
        tolerance = find_target(manifest.target).TOLERANCE
        if manifest.source_model:
            gate = WholeGate(run, test, expectation.reference) if run and test else None
            expectation = _for_lossy(expectation, bundle, given, drawn | added, gate)
            tolerance = bundle.parse(CASES, SelfTest).tolerance
        reference = expectation.reference
        compared = {key: x for key, x in (given | drawn).items() if key in reference.images}
        runtime_check = RuntimeCheck(
            bundle,
            reference,
            compared,
            added,
            reference_graph,
            tolerance,
            setup,
            budget_ms,
            expectation.latency,
            expectation.limits,
        )
        reports = tuple(runtime_check.run(name, runtime) for name, runtime in chosen.items())

    reached = Counter(reference.result(key).decision for key in compared | added)
    notes = [_ONLY_DRAWINGS] if drawn else []
    notes += [_untested(x, expectation) for x in Decision if compared and not reached[x]]
    nothing = [] if compared else [f"No image was compared. {_advice(expectation, bool(given))}"]
    return Report(
        model=manifest.model,
        target=manifest.target,
        precision=manifest.precision,
        synthetic=manifest.synthetic,
        against=expectation.against,
        tolerance=tolerance,
        threads=setup.threads,
        budget_ms=budget_ms,
        images=len(compared),
        added=len(added),
        decisions={decision.value: reached[decision] for decision in Decision},
        problems=(*nothing, *expectation.problems),
        notes=(*notes, *expectation.notes),
        desktop_latency=expectation.latency,
        runtimes=reports,
        reference=reference if reference.images else None,
    )


def _runtimes(asked: Sequence[str] | Mapping[str, Runtime], target: str) -> Mapping[str, Runtime]:
    if asked and isinstance(asked, Mapping):
        return asked
    return {name: find_runtime(name, target) for name in asked or [default_runtime(target)]}


def _files(images: Sequence[PathLike], run: Run | None, count: int | None) -> Sequence[str]:
    if missing := [path for path in images if not Path(path).exists()]:
        raise InputError(f"There is no {missing[0]}. Name a folder of pictures with --images.")
    if run and not images:
        return evenly_spaced(
            [str(case.sample.path) for case in _test_split(run)], count or TEST_IMAGES
        )
    try:
        return evenly_spaced(image_files(images), count)
    except InputError as error:  # An empty folder is no usage error: the self-test still runs.
        say(printable(str(error)))
        return []


def _test_split(run: Run) -> Sequence[Case]:
    with suppress(InputError):  # Generated pictures stand in for absent data.
        return own_data(run).partition.reported
    return []


def _named(paths: Iterable[str], *, by_path: bool) -> dict[str, NamedImage]:
    files = by_content(paths).items()
    return {key: NamedImage(path, printable(path) if by_path else key) for key, path in files}


def _written(pictures: Mapping[str, bytes], folder: Path) -> dict[str, NamedImage]:
    """Write generated `pictures` into `folder`, and return them by content hash."""
    images = []
    for name, content in pictures.items():
        # A baseline's names are not trusted as paths.
        path = folder / sha256(content).hexdigest()
        path.write_bytes(content)
        images.append(NamedImage(str(path), f"generated {printable(name)}"))
    return {content_hash(image.path): image for image in images}


def _from_desktop(run: Run, images: Mapping[str, NamedImage], threads: int) -> _Expectation:
    answers = screen_on_desktop(run, [image.path for image in images.values()], threads)
    expected, seconds, problems = {}, [], []
    for (key, image), answer in zip(images.items(), answers, strict=True):
        if isinstance(answer, Unreadable):
            say(printable(answer.error))
            problems.append(image.renamed_in(answer.error))
        else:
            expected[key] = Expected.of(answer)
            seconds += [timing.total for timing in answer.timings]
    reference = Reference(signature=run.signature, images=expected)
    latency = Latency.of(seconds) if seconds else None
    return _Expectation("desktop", reference, latency, problems)


def _with_missing_answers(expectation: _Expectation, run: Run, folder: Path) -> _Expectation:
    """Add a generated picture for each kind of answer that the desktop has not given yet."""
    reference = expectation.reference
    if not reference.images:
        return expectation
    reached = {AnswerKind.of(reference.result(key)) for key in reference.images}
    added = pictures_reaching(run, set(AnswerKind) - reached)
    answers = _from_desktop(run, _written(added, folder), threads=1).reference.images
    update = {"images": reference.images | answers, "added": added}
    return replace(expectation, reference=reference.model_copy(update=update))


def _from_baseline(
    path: PathLike | None, bundle: Bundle, images: Mapping[str, NamedImage]
) -> _Expectation:
    if path is None:
        return _Expectation("nothing", Reference(signature=bundle.manifest.signature, images={}))
    reference, notes = read_baseline(path), []
    if strays := len(images.keys() - reference.images.keys()):
        notes.append(f"{strays} of the images are not in the baseline, and were not compared.")
    if absent := len(reference.images.keys() - images.keys()) - len(reference.added):
        notes.append(f"{absent} of the baseline's images were not given.")
    return _Expectation("baseline", reference, notes=notes)


def _own_graph(bundle: Bundle) -> Graph:
    """Return the bundle as this machine runs it, to judge a device's own pixels.

    It is loaded for each canvas, since an open model would fix the next runtime's threads.
    """
    return lambda canvas: find_target(bundle.manifest.target).load(bundle)(canvas)


def _for_lossy(
    expectation: _Expectation,
    bundle: Bundle,
    given: Mapping[str, NamedImage],
    generated: Mapping[str, NamedImage],
    gate: WholeGate | None,
) -> _Expectation:
    """Make the file's own answers the reference, and keep the desktop's for the gate's limits."""
    reference, notes = expectation.reference, [*expectation.notes]
    if reference.signature.model == bundle.manifest.source_model:
        files = {key: image.path for key, image in {**given, **generated}.items()}
        reference = own_reference(reference, bundle, files)
        notes.append("Lossy: single values are compared with this file as this machine runs it.")
    if reference.desktop_labels is None:  # Another model's answers, which the manifest will fail.
        return expectation
    if not gate:
        notes.append("AUROC and cleared cancers are judged only on the run's whole test split.")
    # Rounding may change a generated picture's label far more often than a photo's.
    limits = (gate or LabelLimit(reference.desktop_labels)) if given else None
    return replace(expectation, reference=reference, notes=notes, limits=limits)


def _advice(expectation: _Expectation, has_files: bool) -> str:
    if expectation.against == "nothing":
        return "The bundle's run was not found: give --model RUN or --baseline FILE."
    if expectation.against == "baseline":
        return "Give the files that the baseline was recorded on, with --images DIR."
    if has_files:
        return "None of the files is a readable picture."
    return "Name a folder that holds pictures with --images, or put the run's data back in place."


def _untested(decision: Decision, expectation: _Expectation) -> str:
    cause = (
        "Record the baseline again, which adds a picture for each decision."
        if expectation.against == "baseline"
        else "The model could not be brought to make it, even on a picture generated for it."
    )
    return f"No picture reached {decision}, so that decision is untested. {cause}"

"""Make one run of several."""

from collections.abc import Sequence

from toolkit.data.cases import data_hash
from toolkit.data.loading import DataLike
from toolkit.ensembles.ensemble import Ensemble, member_probabilities
from toolkit.ensembles.fit import MOST_WEIGHTED, fit_vote
from toolkit.ensembles.folds import fit_folds, out_of_fold
from toolkit.ensembles.shapley import contributions, macro_auroc
from toolkit.errors import InputError
from toolkit.recipe import Method, Settings, with_policy
from toolkit.runs.label_matching import class_indices, describe_all
from toolkit.runs.own_data import own_data, own_source
from toolkit.runs.record import EnsembleInfo, MemberInfo
from toolkit.runs.run import Run, RunLike, listed, load_run
from toolkit.screening.inference import infer
from toolkit.screening.predictor import Predictor
from toolkit.storage import PathLike
from toolkit.workflows.new_run import begin, finish, new_record, vacant_folder, writing

# Shapley values take twice as long with each further member.
_MOST_MEMBERS = 12


def ensemble(
    runs: Sequence[RunLike],
    method: Method | str = Method.SOFT,
    data: DataLike | None = None,
    out: PathLike | None = None,
    settings: Settings = (),
    **policy: object,
) -> Run:
    """Return a run in which `runs` vote. It has the first one's policy, changed by `policy`.

    `data` is needed only if their data has moved.
    """
    runs = listed(runs)
    if method not in list(Method):
        raise InputError(f"There is no method {method}. These are: {', '.join(Method)}.")
    method = Method(method)
    most = MOST_WEIGHTED if method is Method.WEIGHTED else _MOST_MEMBERS
    if not 2 <= len(runs) <= most:
        raise InputError(f"A {method.in_words} takes 2 to {most} runs, not {len(runs)}.")
    folder, parents = vacant_folder(out), [load_run(run) for run in runs]
    _require_alike(parents)
    widest = max(parents, key=lambda run: run.recipe.canvas)
    recipe = with_policy(widest.recipe, parents[0].recipe, settings, policy)
    labels = describe_all([label.label for label in widest.labels], recipe.risks)
    # The shipped model doesn't know where its data lies, but another member may.
    placed = next((run for run in parents if run.provenance.source), widest)
    own = own_data(
        widest,
        own_source(placed) if data is None else data,
        otherwise="Make the ensemble on that, then fit it to a new site with `toolkit calibrate`.",
    )
    cases = own.partition.validation
    members = [run.predictor.members[0].resampled(recipe.samples) for run in parents]
    member_outputs = [infer(member, cases, "Asking a member") for member in members]
    said, targets = member_probabilities(member_outputs), class_indices(cases, labels, recipe.risks)
    folds = fit_folds(method, said, targets, cases)
    shares = contributions(said, targets, folds)
    panel = EnsembleInfo(
        method=method,
        fitted_on=data_hash(cases) if method.learns else None,
        members=tuple(
            MemberInfo(
                model=run.signature.model,
                recipe=run.recipe,
                auroc=macro_auroc(said[:, index], targets),
                shapley=shares[index],
            )
            for index, run in enumerate(parents)
        ),
    )
    predictor = Ensemble(members, method, fit_vote(method, said, targets), panel.fitted_on)
    record = new_record(labels, own.data, parents, chose=method.learns, panel=panel)
    with writing(folder):
        begin(folder, recipe, record, own.partition, parents)
        return finish(folder, predictor, (), own, out_of_fold(member_outputs, folds))


def _require_alike(runs: Sequence[Run]) -> None:
    first, seen = runs[0], set()
    for run in runs:
        pair = f"{first.folder.path} and {run.folder.path}"
        if not isinstance(run.predictor, Predictor):
            raise InputError(f"{run.folder.path} is an ensemble already. Name its members instead.")
        if run.signature.model in seen:
            raise InputError(f"The model in {run.folder.path} is named twice. Name each once.")
        seen.add(run.signature.model)
        if run.labels != first.labels:
            lists = (", ".join(f"{x.label} ({x.risk})" for x in r.labels) for r in (first, run))
            raise InputError(f"{pair} have different labels: {'; against '.join(lists)}.")
        same_data = run.provenance.data_hash == first.provenance.data_hash
        if not same_data or run.folder.read_split() != first.folder.read_split():
            raise InputError(
                f"{pair} have different {'splits' if same_data else 'data'}, so one may have been "
                "trained on the other's test lesions. Train all members on the same data, with "
                "the same split_seed and fold."
            )

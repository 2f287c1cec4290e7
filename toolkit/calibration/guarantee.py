"""Which bound on cleared lesions each serious class can have. It takes counting, and no model."""

from collections import Counter
from collections.abc import Sequence

from toolkit.data.cases import Case
from toolkit.data.dataset import Trait
from toolkit.labels import Label, describe
from toolkit.recipe import Policy
from toolkit.runs.label_matching import match, true_labels
from toolkit.runs.record import Basis, Guarantee, Inherited, InheritedBound, lesions_needed

_LOOSEST_IN_SOURCE = 0.05


def source_of(case: Case) -> str:
    return case.sample.traits.get(Trait.SOURCE, "")


def lesions_needed_in_source(miss_rate: float) -> int:
    """Return the fewest lesions for which a source gets a bound of its own.

    A looser bound lets no smaller source in. Its hardest lesion would set the threshold, and
    the looser bound would clear fewer lesions than a strict one.
    """
    return lesions_needed(min(miss_rate, _LOOSEST_IN_SOURCE))


def plan_guarantees(
    cases: Sequence[Case], labels: Sequence[Label], policy: Policy, inherited: Inherited | None
) -> tuple[Guarantee, ...]:
    """Return what calibrating on `cases` gives each serious class: of the model, data or parent."""
    truths = true_labels(cases, labels, policy.risks)
    classes = list(dict.fromkeys([*labels, *truths]))
    bounds = {
        describe(x, {}): bound for x, bound in (inherited.bounds if inherited else {}).items()
    }
    forgotten = [label for label in bounds if not match(label.label, classes)]
    serious = [(case, x) for case, x in zip(cases, truths, strict=True) if x.risk.serious]
    needed, pool = lesions_needed(policy.miss_rate), len({case.group for case, _ in serious})
    within = lesions_needed_in_source(policy.miss_rate)

    def plan(label: Label) -> Guarantee:
        own = [case for case, truth in serious if truth == label]
        groups = len({case.group for case in own})
        sources: list[str] = []
        same = match(label.label, list(bounds))
        kept: InheritedBound | None = bounds[same] if same else None
        if label in labels and groups >= needed:
            by_source = Counter(source for source, _ in {(source_of(x), x.group) for x in own})
            sources = sorted(x for x, n in by_source.items() if x and within <= n < groups)
            basis, kept = Basis.OWN, kept if inherited and inherited.binding else None
        elif kept and kept.miss_rate <= policy.miss_rate:
            basis = Basis.INHERITED
        else:
            basis = Basis.POOLED if groups and pool >= needed else Basis.NONE
        lesions = len({case.lesion for case in own})
        return Guarantee(
            label=label.label,
            lesions=lesions,
            groups=groups,
            basis=basis,
            sources=tuple(sources),
            inherited=kept,
        )

    return tuple(map(plan, [*(label for label in classes if label.risk.serious), *forgotten]))

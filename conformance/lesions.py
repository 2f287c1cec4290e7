"""Checking that a runtime gives a lesion the desktop's answer, given the same photos' results."""

from collections.abc import Mapping, Sequence
from itertools import product

from conformance.stages import Finding, Stage, judged
from mobile_export.generated import AnswerKind
from toolkit.screening.lesions import MOST_UNUSABLE, LesionResult, decide_lesion
from toolkit.screening.result import Result


def trial_lesions(results: Mapping[str, Result]) -> list[tuple[str, ...]]:
    """Return every sequence of up to three of some images, as if each showed one lesion.

    For each kind of answer, those images are the two with the least and the most concern.
    """
    chosen: list[str] = []
    for kind in AnswerKind:
        images = [image for image, result in results.items() if AnswerKind.of(result) is kind]
        images.sort(key=lambda image: results[image].concern)
        chosen += dict.fromkeys(images[:1] + images[-1:])
    return [x for count in range(1, MOST_UNUSABLE + 1) for x in product(chosen, repeat=count)]


def compare_lesion(photos: Sequence[Result], got: LesionResult) -> Finding:
    """Judge the answer that a runtime `got` from its own results for `photos`."""
    wanted = decide_lesion(photos)
    wrong = [f"{key} {getattr(got, key)}, not {x}" for key, x in wanted if getattr(got, key) != x]
    kinds = ", ".join(map(AnswerKind.of, photos))
    return judged(
        Stage.LESION, f"photos that say {kinds} give {'; '.join(wrong)}" if wrong else None
    )

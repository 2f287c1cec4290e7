"""One answer for a lesion, from the answers for its photos. The SDK has the same rule."""

from collections.abc import Sequence

from toolkit.frozen import Frozen
from toolkit.labels import Risk
from toolkit.screening.result import Decision, Result

MOST_UNUSABLE = 3
"""The first photo and two failed retakes. Then a specialist must look."""
URGENT_CONCERN = 0.2


class LesionResult(Frozen):
    decision: Decision
    cleared: bool
    """Whether it has a usable photo, and every usable photo is cleared."""
    concern: float
    """The highest of its usable photos, or of all its photos if none is usable."""
    urgent: bool


def decide_lesion(photos: Sequence[Result]) -> LesionResult:
    """Return the answer for the lesion in `photos`, of which there is at least one.

    Another try can never clear a lesion that a usable photo did not clear.
    """
    usable = [photo for photo in photos if photo.decision is not Decision.RETAKE]
    if not usable:
        decision = Decision.REFER if len(photos) >= MOST_UNUSABLE else Decision.RETAKE
    elif any(photo.decision is Decision.REFER for photo in usable):
        decision = Decision.REFER
    else:
        decision = Decision.ACCEPT
    cleared = bool(usable) and all(photo.cleared for photo in usable)
    concern = max(photo.concern for photo in usable or photos)
    cancer = any(x.decision is Decision.ACCEPT and x.risk is Risk.MALIGNANT for x in usable)
    urgent = bool(usable) and not cleared and (concern >= URGENT_CONCERN or cancer)
    return LesionResult(decision=decision, cleared=cleared, concern=concern, urgent=urgent)

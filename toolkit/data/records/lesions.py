"""A screened lesion, the same whether the app or `toolkit triage` screened it."""

import datetime
import hashlib
import math
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal, TypeAlias

from pydantic import Field
from scipy.cluster.hierarchy import DisjointSet

from toolkit.frozen import Frozen

DecisionName: TypeAlias = Literal["accept", "refer", "retake"]
Probability: TypeAlias = Annotated[float, Field(ge=0, le=1)]

_ANSWER = {"decision", "cleared", "concern", "urgent", "second_opinion"}


class PhotoRecord(Frozen):
    """One photo, and what screening said of it."""

    id: str
    """The app's id for it, or else a hash of its file."""
    image: str
    """What to call it."""
    file: str | None
    """The absolute path of its file or of the export that holds it, if it was kept."""
    member: str | None = None
    """Its name in that export."""
    decision: DecisionName | None = None
    reasons: tuple[str, ...] = ()
    most_likely: str | None = None
    """The name of the top class."""
    concern: float | None = None
    model: str | None = None
    error: str | None = None
    """Why it could not be read. It then has no decision."""

    @property
    def usable(self) -> bool:
        return self.decision in ("accept", "refer")


def file_id(path: Path) -> str | None:
    """Return the id of the photo in a file, if that can be read."""
    try:
        if not path.is_file():  # Reading a pipe may never end.
            return None
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:32]
    except OSError:
        return None


class Details(Frozen):
    """What people noted about a lesion, as they typed it."""

    lesion: str | None = None
    patient: str | None = None
    clinic: str | None = None
    health_worker: str | None = None
    body_site: str | None = None
    date: datetime.date | None = None


class LesionRecord(Details):
    """A lesion's photos, oldest first, and its answer."""

    id: str
    revision: int = 0
    """The app's count of changes to it."""
    code: str
    earlier_codes: tuple[str, ...] = ()
    """Those that other worklists gave it, when it had other photos."""
    photos: tuple[PhotoRecord, ...] = Field(min_length=1)
    decision: DecisionName
    cleared: bool
    concern: float | None
    urgent: bool
    second_opinion: str | None = None
    """The model whose referral this is, if that is not the phone's."""
    audit_draws: dict[int, Probability] = Field(default_factory=dict)
    """Each random 48-bit number that it drew, and the share of cleared lesions to be audited."""
    miss_rate: Probability | None = None
    """The bound of the model that screened it, if that is known."""
    synthetic: bool = False
    """Whether that model learnt from generated pictures."""

    @property
    def name(self) -> str:
        return self.lesion or Path(self.photos[0].image).name

    @property
    def referred(self) -> bool:
        """Whether a specialist must see it, for a doubt or for a serious label."""
        return not self.cleared and self.decision != "retake"

    @property
    def audit(self) -> bool:
        """Whether a specialist should see it although it was cleared."""
        return self.cleared and any(x < rate * 2**48 for x, rate in self.audit_draws.items())

    @property
    def audit_rate(self) -> float:
        """Its chance of being drawn for audit, if cleared."""
        return 1 - math.prod(1 - rate for rate in self.audit_draws.values())

    def drawn(self, rate: float, seed: int) -> "LesionRecord":
        """Return it with a draw for audit that depends on nothing but its id and `seed`."""
        number = int.from_bytes(hashlib.sha256(f"{seed} {self.id}".encode()).digest()[:6])
        return self.model_copy(update={"audit_draws": {number: rate}})

    def with_bound(self, model: str, miss_rate: float) -> "LesionRecord":
        """Return it with the bound `miss_rate`, if `model` screened all its photos."""
        own = all(photo.model == model for photo in self.photos)
        return self.model_copy(update={"miss_rate": miss_rate}) if own else self

    def updated(self, later: "LesionRecord") -> "LesionRecord":
        """Return a `later` copy, with all that only this one knows.

        Another try never undoes a referral that rested on a usable photo.
        """
        stands = self.referred and any(photo.usable for photo in self.photos)
        answer = self if stands and self.urgency > later.urgency else later
        photos = {photo.id: photo for photo in self.photos if not photo.error}
        draws = sorted([*self.audit_draws.items(), *later.audit_draws.items()])
        codes = {self.code, *self.earlier_codes, *later.earlier_codes} - {later.code}
        return later.model_copy(
            update={
                **answer.model_dump(include=_ANSWER),
                "photos": tuple((photos | {photo.id: photo for photo in later.photos}).values()),
                "date": later.date or self.date,
                "earlier_codes": tuple(sorted(codes)),
                "audit_draws": dict(draws),
                "miss_rate": later.miss_rate or self.miss_rate,
            }
        )

    @property
    def urgency(self) -> tuple[bool, bool, bool, float]:
        """Higher for a referral than a retake than a cleared lesion, and then by concern."""
        concern = 1 if self.concern is None else self.concern
        return self.referred, not self.cleared, self.urgent, concern


def distinct(copies: Iterable[LesionRecord]) -> list[LesionRecord]:
    """Return each lesion once, from `copies` in the order in which they were written.

    Two are of one lesion if they have one id, or share a photo under the same names.
    """
    ordered = sorted(copies, key=lambda copy: copy.revision)
    same = DisjointSet(copy.id for copy in ordered)
    first: dict[tuple[str | None, ...], str] = {}
    for copy in ordered:
        for photo in copy.photos:
            key = (copy.clinic, copy.patient, copy.name, photo.id)
            same.merge(copy.id, first.setdefault(key, copy.id))
    lesions: dict[str, LesionRecord] = {}
    for copy in ordered:
        root = same[copy.id]
        lesions[root] = lesions[root].updated(copy) if root in lesions else copy
    return list(lesions.values())

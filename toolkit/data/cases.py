"""Cases: labelled images that decode, grouped so that no lesion can cross a split."""

import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple

from scipy.cluster.hierarchy import DisjointSet

from toolkit.data.cache import CachedPicture, PictureCache
from toolkit.data.dataset import Dataset, Sample
from toolkit.data.known_pairs import SAME_LESION_PAIRS
from toolkit.errors import InputError, bullets
from toolkit.pictures.decode import UnreadablePictureError
from toolkit.progress import say, track

_ISIC_ID = re.compile(r"ISIC_\d{7}", re.IGNORECASE)
_FIRST_OF_PAIR = {second: first for first, second in SAME_LESION_PAIRS}
# Each thread holds one decoded photo, which may be 600 MB.
_MOST_THREADS = 4


@dataclass(frozen=True)
class Case:
    """A labelled image, ready for the network."""

    sample: Sample
    picture: CachedPicture
    group: str
    """Shared by all images connected through a patient, a lesion or an identical picture."""

    @property
    def label(self) -> str:
        return self.sample.label

    @property
    def identities(self) -> frozenset[str]:
        """Hashes of all that would give this case away in another data set."""
        return _identities(self.sample, self.picture)


class Checked(NamedTuple):
    """The images that decode, sorted by id, and what their pictures showed."""

    cases: list[Case]
    problems: tuple[str, ...]
    notes: tuple[str, ...]


def load_cases(dataset: Dataset, canvas: int) -> list[Case]:
    """Return every image of `dataset` as a case, or refuse with the problems found."""
    checked = (
        Checked([], dataset.problems, ()) if dataset.problems else check_cases(dataset, canvas)
    )
    if checked.problems:
        raise InputError(
            f"The data has problems:\n{bullets(checked.problems)}\n"
            "Mend or remove these. `toolkit inspect` lists them all."
        )
    for note in checked.notes:
        say(note)
    return checked.cases


def check_cases(dataset: Dataset, canvas: int) -> Checked:
    """Decode every image of `dataset`.

    A picture that a public data set gives two labels is left out, for no user can tell which holds.
    """
    cache = PictureCache(canvas)
    samples = sorted(dataset.samples, key=lambda sample: sample.image)
    readable: list[tuple[Sample, CachedPicture]] = []
    problems: list[str] = []
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS))
    try:
        jobs = [(sample, pool.submit(cache.fetch, sample.path)) for sample in samples]
        for sample, job in track(jobs, "Reading images"):
            try:
                readable.append((sample, job.result()))
            except UnreadablePictureError as error:
                problems.append(str(error))
    finally:
        pool.shutdown(cancel_futures=True)
    cases = _grouped(readable)
    disputed: dict[str, str] = {}
    for digest, copies in _contradictions(cases).items():
        cited = ", ".join(f"{sample.path} is {sample.label}" for sample in copies)
        if all(sample.published for sample in copies):
            disputed[digest] = (
                f"One picture was published with two labels, and is left out: {cited}"
            )
        else:
            problems.append(f"One picture has different labels: {cited}")
    cases = [case for case in cases if case.picture.digest not in disputed]
    return Checked(cases, (*problems, *_leaks(cases)), tuple(disputed.values()))


def data_hash(cases: Iterable[Case]) -> str:
    """Return a hash of the ids, pictures, labels and groups, wherever the files lie."""
    lines = sorted(f"{c.sample.image}\t{c.picture.digest}\t{c.label}\t{c.group}" for c in cases)
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()


def _identities(sample: Sample, picture: CachedPicture) -> frozenset[str]:
    names = [f"picture {picture.digest}", *sample.ties]
    # An ISIC id names one image the world over, however it was encoded. `IMG_0001` does not.
    if match := _ISIC_ID.search(sample.path.name):
        isic_id = match.group().upper()
        names.append(f"image {_FIRST_OF_PAIR.get(isic_id, isic_id)}")
    return frozenset(hashlib.sha256(name.encode()).hexdigest()[:16] for name in names)


def _grouped(readable: Sequence[tuple[Sample, CachedPicture]]) -> list[Case]:
    """Connect the images that share an identity. A group is named after its first image."""
    connected = DisjointSet(range(len(readable)))
    first_holder: dict[str, int] = {}
    for index, (sample, picture) in enumerate(readable):
        for identity in _identities(sample, picture):
            connected.merge(index, first_holder.setdefault(identity, index))
    names: dict[int, str] = {}
    return [
        Case(sample, picture, names.setdefault(connected[index], sample.image))
        for index, (sample, picture) in enumerate(readable)
    ]


def _contradictions(cases: Iterable[Case]) -> dict[str, list[Sample]]:
    """Return the copies of each picture that has different labels, by its digest."""
    copies: dict[str, list[Sample]] = defaultdict(list)
    for case in cases:
        copies[case.picture.digest].append(case.sample)
    return {digest: same for digest, same in copies.items() if len({s.label for s in same}) > 1}


def _leaks(cases: Iterable[Case]) -> list[str]:
    first: dict[str, Sample] = {}
    return [
        f"The data's own split leaks: {other.path} ({other.split}) and {case.sample.path} "
        f"({case.sample.split}) show one patient, lesion or picture. Put them into one split."
        for case in cases
        if case.sample.split
        and (other := first.setdefault(case.group, case.sample)).split is not case.sample.split
    ]

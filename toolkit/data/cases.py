"""Cases: labelled images that decode, grouped so that no lesion can cross a split."""

import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple

from scipy.cluster.hierarchy import DisjointSet

from toolkit.data.cache import CachedPicture, PictureCache
from toolkit.data.dataset import Dataset, Sample
from toolkit.data.public_ids import SAME_LESION_PAIRS
from toolkit.errors import InputError, bullets
from toolkit.pictures.decode import UnreadablePictureError
from toolkit.progress import track
from toolkit.text import printable

_ISIC_ID = re.compile(r"ISIC_\d{7}", re.IGNORECASE)
_PAD_UFES_20_IMAGE = re.compile(r"PAT_\d+_\d+_\d+", re.IGNORECASE)
_PUBLIC_TIE = re.compile(r"\w+ ((HAM|HAMTEST|BCN|MSK\d?|IL|IP|ISIC)_\d{7}|PAT_\d+(/\d+)?)")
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
    first_of_lesion: str | None = None
    """The id of its lesion's first image."""
    first_of_exact_group: str | None = None

    @property
    def exact_group(self) -> str:
        """The part of `group` that ids and identical pixels connect. Stored splits go by it."""
        return self.first_of_exact_group or self.group

    @property
    def lesion(self) -> str:
        """Shared by the photos of one lesion, and never by two lesions of a patient."""
        return self.first_of_lesion or self.sample.lesion or self.sample.image

    @property
    def label(self) -> str:
        return self.sample.label

    @property
    def identities(self) -> frozenset[str]:
        """Hashes of all that would give this case away in another data set."""
        return _hashed(_names(self.sample, self.picture))

    @property
    def private_identities(self) -> frozenset[str]:
        """Those of `identities` that come from an id that no public data set has published."""
        name, ties = self.sample.path.name, self.sample.ties
        public = _ISIC_ID.search(name) or (self.sample.published and _PAD_UFES_20_IMAGE.match(name))
        return _hashed(tie for tie in ties if not (public and _PUBLIC_TIE.fullmatch(tie)))


class Checked(NamedTuple):
    """The images that decode, sorted by id, and what their pictures showed."""

    cases: list[Case]
    problems: tuple[str, ...]
    notes: tuple[str, ...]


def load_cases(dataset: Dataset, canvas: int) -> list[Case]:
    """Return every image of `dataset` as a case, or refuse with the problems found."""
    return sound_cases(dataset, canvas).cases


def sound_cases(dataset: Dataset, canvas: int) -> Checked:
    """As `load_cases`, with the notes on the pictures."""
    checked = (
        Checked([], dataset.problems, ()) if dataset.problems else check_cases(dataset, canvas)
    )
    if checked.problems:
        raise InputError(
            f"The data has problems:\n{bullets(checked.problems)}\n"
            "Mend or remove these. `toolkit inspect` lists them all."
        )
    if not checked.cases:
        raise InputError("No image of the data has a diagnosis. Add some, or see --map-label.")
    return checked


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
    problems += _leaks(cases)
    return Checked(cases, tuple(map(printable, problems)), tuple(disputed.values()))


def data_hash(cases: Iterable[Case]) -> str:
    """Return a hash of the ids, pictures, labels and groups, wherever the files lie."""
    lines = sorted(
        f"{c.sample.image}\t{c.picture.digest}\t{c.label}\t{c.exact_group}" for c in cases
    )
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()


def _names(sample: Sample, picture: CachedPicture) -> list[str]:
    """Return names that another image shares if it shows the same patient, lesion or picture."""
    names = [f"picture {picture.digest}", *sample.ties]
    # An ISIC id names one image the world over, however it was encoded. `IMG_0001` does not.
    if match := _ISIC_ID.search(sample.path.name):
        isic_id = match.group().upper()
        names.append(f"image {_FIRST_OF_PAIR.get(isic_id, isic_id)}")
    return names


def _hashed(names: Iterable[str]) -> frozenset[str]:
    return frozenset(hashlib.sha256(name.encode()).hexdigest()[:16] for name in names)


def _grouped(readable: Sequence[tuple[Sample, CachedPicture]]) -> list[Case]:
    names = {sample.image: _names(sample, picture) for sample, picture in readable}
    groups = _connected(names)
    lesions = _connected(
        {image: [x for x in own if not x.startswith("patient ")] for image, own in names.items()}
    )
    return [Case(s, picture, groups[s.image], lesions[s.image]) for s, picture in readable]


def _connected(names: Mapping[str, Iterable[str]]) -> dict[str, str]:
    """Return, for each image, the first of the images that shared names connect it to."""
    connected = DisjointSet(names)
    first_holder: dict[str, str] = {}
    for image, own in names.items():
        for name in own:
            connected.merge(image, first_holder.setdefault(name, image))
    first: dict[str, str] = {}
    return {image: first.setdefault(connected[image], image) for image in names}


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

"""Connecting the images that no split may divide."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from scipy.cluster.hierarchy import DisjointSet

from toolkit.data.cache import CachedPicture, copies_among
from toolkit.data.dataset import Sample
from toolkit.data.identities import exact_names

Pair = tuple[str, str]

_ROBOFLOW_COPY = re.compile(r"(.+)\.rf\.\w+\.\w+")


class Groups(NamedTuple):
    """For each image's id, the id of the first image that it is connected to."""

    whole: dict[str, str]
    """Through a patient, a lesion, identical pixels or a copy."""
    lesion: dict[str, str]
    exact: dict[str, str]
    """As `whole`, without the copies."""
    copies: list[Pair]
    """The pairs of copies that nothing else connects."""


def connect(images: Sequence[tuple[Sample, CachedPicture]]) -> Groups:
    names = {sample.image: exact_names(sample, picture.digest) for sample, picture in images}
    shared = _sharing(names)
    exact = _connected(names, shared)
    copies = _copies(images)
    # Neighbouring lesions can be in one frame, so a copy never joins two lesions that have ids.
    identified = {sample.image for sample, _ in images if sample.lesion}
    of_lesion = chain(
        _sharing({x: [n for n in own if not n.startswith("patient ")] for x, own in names.items()}),
        (pair for pair in copies if not identified.issuperset(pair)),
    )
    return Groups(
        whole=_connected(names, chain(shared, copies)),
        lesion=_connected(names, of_lesion),
        exact=exact,
        copies=sorted({(one, other) for one, other in copies if exact[one] != exact[other]}),
    )


def augmented_from(sample: Sample) -> str | None:
    """Return the name of the photo that Roboflow made `sample` from, if it did."""
    match = _ROBOFLOW_COPY.fullmatch(sample.path.name)
    return match[1] if match else None


def _copies(images: Sequence[tuple[Sample, CachedPicture]]) -> list[Pair]:
    shown = {x.fingerprint: sample.image for sample, x in reversed(images) if x.fingerprint}
    # Different photos may have had one name, but hardly within one class.
    made_from = {x.image: [f"{x.label} {name}"] for x, _ in images if (name := augmented_from(x))}
    found = (sorted((shown[one], shown[other])) for one, other in copies_among(list(shown)))
    return [*((one, other) for one, other in found), *_sharing(made_from)]


def _sharing(names: Mapping[str, Iterable[str]]) -> list[Pair]:
    """Pair each image with the first one to have each of its names."""
    first: dict[str, str] = {}
    return [(first.setdefault(name, image), image) for image, own in names.items() for name in own]


def _connected(images: Iterable[str], pairs: Iterable[Pair]) -> dict[str, str]:
    connected = DisjointSet(images)
    for one, other in pairs:
        connected.merge(one, other)
    first: dict[str, str] = {}
    return {image: first.setdefault(connected[image], image) for image in connected}

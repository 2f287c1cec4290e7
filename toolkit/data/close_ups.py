"""Photos taken without a dermatoscope, which the picture checks learn to refuse."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from scipy.cluster.hierarchy import DisjointSet

from toolkit.data.cache import CachedPicture, PictureCache
from toolkit.data.dataset import NONE, Columns, Dataset, DataSource, Sample
from toolkit.data.identities import id_names, original_names
from toolkit.data.layouts.layout import Terms
from toolkit.data.listing.contents import open_set
from toolkit.data.listing.label_tables import choose_label_tables
from toolkit.data.listing.patients import with_patients
from toolkit.data.listing.samples import make_samples
from toolkit.data.loading import LabelledData
from toolkit.data.split import Partition
from toolkit.errors import InputError
from toolkit.pictures.decode import UnreadablePictureError
from toolkit.progress import say, track


def close_up_pictures(data: LabelledData, partition: Partition, most: int) -> list[CachedPicture]:
    """Return at most `most` of the data's close-ups and of those that its source names.

    None is of a lesion or patient in the validation or test split. The sample is always the same.
    """
    if data.dataset.clinical:
        say("The data holds clinical photos, so the picture checks won't learn to refuse those.")
        return []
    sets = [data.dataset, *map(_read_close_ups, data.source.close_ups)]
    if not (offered := list({x.path: x for one in sets for x in one.close_ups}.values())):
        return []
    others = (x for one in sets for x in (*one.samples, *one.undiagnosed))
    held_out = [case.sample for case in (*partition.validation, *partition.test)]
    allowed = sorted(_unrelated(offered, held_out, others), key=_turn)
    chosen = islice(_new_pictures(allowed, data), most)
    pictures = list(track(chosen, "Reading close-ups", min(most, len(allowed))))
    say(f"Chose {len(pictures)} of {len(offered)} clinical close-ups for the picture checks.")
    if barred := len(offered) - len(allowed):
        say(f"{barred} close-ups are left out, for showing a validation or test lesion or patient.")
    return pictures


def count_close_ups(data: LabelledData) -> int:
    """Return how many close-ups the data has, with those that its source names."""
    return sum(
        len(x.close_ups) for x in (data.dataset, *map(_read_close_ups, data.source.close_ups))
    )


def borrowed_terms(data: LabelledData) -> list[Terms]:
    """Return the terms of the other data sets whose close-ups a run on `data` learns from."""
    # A run that only keeps its parent's checks needs no close-ups, and has the parent's terms.
    paths = [] if data.dataset.clinical else filter(Path.exists, data.source.close_ups)
    return [
        Terms(x.licence, x.credit) for x in map(_read_close_ups, paths) if x.licence and x.credit
    ]


def _read_close_ups(path: Path) -> Dataset:
    """Read a data set for its close-ups. Where nothing gives a picture's type, each one counts."""
    if not path.exists():
        raise InputError(f"The close-ups in {path} are gone. Say where they are with --close-ups.")
    source = DataSource(paths=(path,), columns=Columns(label=NONE), image_type="all")
    folder, tables = open_set(path, source)
    if chosen := choose_label_tables(path, tables, folder, source.columns):
        dataset = make_samples(chosen, folder, source)
    else:
        files = (Sample(str(x.relative_to(folder.root)), x, "") for x in folder.images)
        dataset = Dataset("folder", tuple(files))
    if not any(table.image_type or table.terms for table in chosen) and not dataset.close_ups:
        dataset = replace(dataset, close_ups=dataset.samples)
    if not dataset.close_ups:
        raise InputError(
            f"{path} has no clinical close-ups. Give --close-ups a data set that has some, such as "
            "MILK10k, or a folder of photos that were taken without a dermatoscope."
        )
    return with_patients(dataset, folder)


def _unrelated(
    close_ups: Sequence[Sample], held_out: Sequence[Sample], others: Iterable[Sample]
) -> list[Sample]:
    """Return the `close_ups` that no chain of ids joins to one of `held_out`.

    A chain may pass through `others`, as when a close-up's dermoscopy is in two public data sets.
    """
    joined = DisjointSet()
    for sample in (*close_ups, *held_out, *others):
        joined.add(sample.path)
        for name in (*id_names(sample), *original_names(sample)):
            joined.add(name)
            joined.merge(sample.path, name)
    barred = {joined[sample.path] for sample in held_out}
    return [sample for sample in close_ups if joined[sample.path] not in barred]


def _turn(sample: Sample) -> bytes:
    return hashlib.sha256(os.fsencode(sample.image)).digest()


def _new_pictures(samples: Iterable[Sample], data: LabelledData) -> Iterator[CachedPicture]:
    """Yield each picture that decodes, once. One that `data` has as dermoscopy is no close-up."""
    cache = PictureCache(data.cases[0].picture.preprocessing)
    seen = {case.picture.digest for case in data.cases}
    for sample in samples:
        with suppress(UnreadablePictureError):
            if (picture := cache.fetch(sample.path)).digest not in seen:
                seen.add(picture.digest)
                yield picture

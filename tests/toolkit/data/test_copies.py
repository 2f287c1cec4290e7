from itertools import cycle

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageEnhance, ImageOps

from toolkit.data.cases import copies_of_cached, data_hash
from toolkit.data.loading import load_data
from toolkit.data.synthetic import draw_lesion
from toolkit.pictures.preprocessing import Preprocessing
from toolkit.workflows.inspect import inspect

KEEPING_THE_FRAME = {
    "saved": lambda photo: photo,
    "resized": lambda photo: photo.resize((160, 160)),
    "mirrored": ImageOps.mirror,
    "upright": lambda photo: photo.rotate(90, expand=True),
}
CHANGES = {
    **KEEPING_THE_FRAME,
    "turned": lambda photo: photo.rotate(20, Image.Resampling.BILINEAR),
    "recoloured": lambda photo: ImageEnhance.Color(photo.point(lambda x: 0.8 * x)).enhance(1.5),
    "cropped": lambda photo: photo.crop((30, 20, 230, 175)),
}


def photo(seed):
    return Image.fromarray(draw_lesion("mel", seed, 256, 192)[0])


def save(folder, pictures):
    for name, picture in pictures.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        picture.save(folder / name, quality=85)
    return folder


@pytest.fixture
def originals(tmp_path):
    named = {f"mel/{how}.png": photo(seed) for seed, how in enumerate(CHANGES)}
    return save(tmp_path / "originals", named)


@pytest.fixture
def copies(tmp_path):
    """A changed copy of each original, and as many other photos."""
    named = {f"mel/{how} copy.jpg": f(photo(n)) for n, (how, f) in enumerate(CHANGES.items())}
    others = {f"mel/other {seed}.jpg": photo(seed) for seed in range(100, 100 + len(CHANGES))}
    return save(tmp_path / "copies", named | others)


def test_each_copy_joins_its_original_and_nothing_else(originals, copies):
    found = inspect([originals, copies])
    assert found.near_copies == [[how, f"{how} copy"] for how in sorted(CHANGES)]
    assert (found.groups, found.duplicates) == (2 * len(CHANGES), [])


def test_groups_go_by_no_canvas_and_the_hash_by_no_copy(originals, copies, monkeypatch):
    cases = load_data([originals, copies], Preprocessing(8)).cases
    assert [c.group for c in load_data([originals, copies], Preprocessing(16)).cases] == [
        c.group for c in cases
    ]
    monkeypatch.setattr("toolkit.data.groups.copies_among", lambda _: [])
    unjoined = load_data([originals, copies], Preprocessing(8)).cases
    assert [case.group for case in unjoined] == [case.exact_group for case in cases]
    assert data_hash(unjoined) == data_hash(cases)


def test_copies_of_what_was_fitted_are_known_by_identity_or_through_the_cache(originals, copies):
    fitted = frozenset().union(
        *(case.identities for case in load_data(originals, Preprocessing(8)).cases)
    )
    cases = load_data(copies, Preprocessing(8)).cases
    by_identity = {case.group for case in cases if case.identities & fitted}
    assert by_identity >= {f"{how} copy" for how in KEEPING_THE_FRAME}
    found = {group for group, _ in copies_of_cached(cases, fitted.__contains__)}
    assert found == {f"{how} copy" for how in CHANGES} >= by_identity


def test_a_shared_ruler_and_dark_corners_join_no_lesions(tmp_path):
    pictures = {f"mel/{seed}.png": photo(seed) for seed in range(8)}
    for picture in pictures.values():
        pen = ImageDraw.Draw(picture)
        pen.ellipse((-50, -80, 306, 272), outline="black", width=40)
        for x, length in enumerate(np.random.default_rng(0).integers(5, 25, 12)):
            pen.line((60 + 12 * x, 10, 60 + 12 * x, 10 + length), fill="black", width=3)
    assert inspect(save(tmp_path, pictures)).groups == 8


@pytest.mark.parametrize("noise", [0, 3])
def test_plain_drawings_that_only_look_alike_stay_apart(tmp_path, noise):
    random, pictures = np.random.default_rng(0), {}
    for number in range(30):
        picture = Image.new("RGB", (200, 150), (220, 170, 150))
        box = np.array([60, 40, 140, 110]) + random.integers(-25, 25, 4)
        ImageDraw.Draw(picture).ellipse(box.tolist(), tuple(random.integers(40, 120, 3).tolist()))
        grainy = np.asarray(picture) + random.normal(0, noise, (150, 200, 3))
        pictures[f"mel/{number}.jpg"] = Image.fromarray(grainy.astype(np.uint8))
    assert inspect(save(tmp_path, pictures)).groups == 30


def test_a_given_split_that_copies_cross_is_mended(tmp_path):
    pictures = {
        "train/mel/a.jpg": photo(0),
        "test/mel/b.jpg": ImageOps.flip(photo(0)),
        "test/mel/c.jpg": photo(1),
        # Roboflow's names give a copy away, however much it was changed.
        "valid/mel/ISIC_0000001_jpg.rf.0a.jpg": photo(2),
        "test/mel/ISIC_0000001_jpg.rf.1b.jpg": photo(3),
        "train/mel/d_jpg.rf.2c.jpg": photo(4),
        "test/mel/d_jpg.rf.3d.jpg": photo(5),
    }
    found = inspect(save(tmp_path, pictures))
    assert (found.problems, found.splits) == ((), {"train": 4, "val": 2, "test": 1})
    assert "2 images are moved from test to train, to join their copies." in found.notes


def test_a_known_copy_in_milk10k_shares_an_identity_with_its_original(put, tmp_path):
    put("ham/nv/ISIC_0033214.jpg", "milk/nv/ISIC_0073863.jpg", "milk/nv/ISIC_0075884.jpg")
    (original,) = load_data(tmp_path / "ham", Preprocessing(4)).cases
    shared = [
        case.identities & original.identities
        for case in load_data(tmp_path / "milk", Preprocessing(4)).cases
    ]
    assert list(map(len, shared)) == [1, 0]


@pytest.mark.realdata
def test_changed_copies_of_real_photos_are_found(real_data, tmp_path):
    files = sorted((real_data / "ham10000").glob("*images*/*.jpg"))[:35]
    pictures = {}
    for number, (file, change) in enumerate(zip(files, cycle(CHANGES.values()))):
        original = Image.open(file).resize((256, 192))
        pictures |= {f"nv/{number:02}.png": original, f"nv/{number:02} copy.jpg": change(original)}
    found = inspect(save(tmp_path, pictures)).near_copies
    assert found == [[f"{number:02}", f"{number:02} copy"] for number in range(35)]

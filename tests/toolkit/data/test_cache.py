from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from toolkit.cli import main
from toolkit.data.cache import PictureCache, cache_folder
from toolkit.pictures.decode import UnreadablePictureError
from toolkit.pictures.preprocessing import Preprocessing

PIXELS = np.random.default_rng(0).integers(0, 256, (8, 8, 3), np.uint8)


@pytest.fixture
def photo(tmp_path, monkeypatch):
    """A picture whose canvas of 8 is `PIXELS`, and an empty cache."""
    monkeypatch.setenv("DERMSCREEN_CACHE", str(tmp_path))
    Image.fromarray(PIXELS.repeat(2, 0).repeat(3, 1)).save(tmp_path / "photo.png")
    return tmp_path / "photo.png"


def test_an_entry_holds_the_canvas_and_the_original_size(photo):
    picture = PictureCache(Preprocessing(8)).fetch(photo)
    assert np.array_equal(picture.pixels(), PIXELS)
    assert picture.crop.short_side == 16
    assert PictureCache(Preprocessing(4)).fetch(photo).pixels().shape == (4, 4, 3)


def test_a_moved_file_is_not_decoded_again(photo):
    written = PictureCache(Preprocessing(8)).fetch(photo).entry.stat().st_ino
    assert (
        PictureCache(Preprocessing(8)).fetch(photo.rename(photo.with_name("b"))).entry.stat().st_ino
        == written
    )


def test_a_changed_file_is_decoded_again(photo):
    PictureCache(Preprocessing(8)).fetch(photo)
    Image.fromarray(~PIXELS).save(photo)
    assert np.array_equal(PictureCache(Preprocessing(8)).fetch(photo).pixels(), ~PIXELS)


def test_one_picture_in_two_formats_has_one_digest(photo):
    Image.open(photo).save(photo.with_suffix(".bmp"))
    cache = PictureCache(Preprocessing(8))
    assert cache.fetch(photo).digest == cache.fetch(photo.with_suffix(".bmp")).digest


def test_a_short_entry_is_made_again(photo):
    PictureCache(Preprocessing(8)).fetch(photo).entry.write_bytes(b"half")
    assert np.array_equal(PictureCache(Preprocessing(8)).fetch(photo).pixels(), PIXELS)


def test_a_corrupt_file_leaves_no_entry(photo):
    photo.write_bytes(photo.read_bytes()[:100])
    with pytest.raises(UnreadablePictureError):
        PictureCache(Preprocessing(8)).fetch(photo)
    assert list(cache_folder().glob("*/*")) == []


def test_writers_can_share_a_new_cache(photo):
    with ThreadPoolExecutor(8) as pool:
        canvases = list(
            pool.map(lambda _: PictureCache(Preprocessing(8)).fetch(photo).pixels(), range(16))
        )
    assert all(np.array_equal(canvas, PIXELS) for canvas in canvases)
    assert len(list(cache_folder().glob("*/*"))) == 1


def test_only_the_owner_can_read_the_cache(photo):
    PictureCache(Preprocessing(8))
    assert cache_folder().stat().st_mode & 0o077 == 0


def test_one_command_clears_the_cache_and_nothing_beside_it(photo):
    PictureCache(Preprocessing(8)).fetch(photo)
    for _ in range(2):
        assert CliRunner().invoke(main, ["clear-cache"]).exit_code == 0
        assert list(photo.parent.iterdir()) == [photo]


def test_clearing_spares_the_users_own_images_in_the_caches_folder(photo):
    own = cache_folder() / "visits" / "a.png"
    own.parent.mkdir(parents=True)
    entry = PictureCache(Preprocessing(8)).fetch(photo.rename(own)).entry
    assert CliRunner().invoke(main, ["clear-cache"]).exit_code == 0
    assert (own.exists(), entry.exists()) == (True, False)

"""Enhanced pictures come from the cache with the graph's own pixels."""

from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from PIL import Image

from toolkit.data.cache import PictureCache, cache_folder, clear_cache
from toolkit.data.synthetic import draw_lesion
from toolkit.models.backbone import blank_backbone
from toolkit.models.network import Network, to_pictures
from toolkit.pictures.preprocessing import Preprocessing
from toolkit.recipe import Enhancement, load_recipe
from toolkit.training.prepared import PreparedPictures

CPU = torch.device("cpu")


@pytest.fixture
def picture(tmp_path, monkeypatch):
    monkeypatch.setenv("DERMSCREEN_CACHE", str(tmp_path / "cache"))
    Image.fromarray(draw_lesion("mel", 0, 128, 96)[0]).save(tmp_path / "a.png")
    return PictureCache(Preprocessing(96)).fetch(tmp_path / "a.png")


@pytest.fixture(scope="module")
def network(tiny_recipe):
    backbone = blank_backbone(load_recipe(tiny_recipe))
    return lambda **settings: Network(backbone, 2, load_recipe(tiny_recipe, settings))


def in_the_graph(network, picture):
    return network.prepare(to_pictures(torch.from_numpy(picture.pixels())[None]))


def test_each_recipe_gets_the_graphs_pixels_from_one_shared_cache(picture, network):
    chains = [[], *([step] for step in Enhancement), list(Enhancement), list(Enhancement)[::-1]]
    sizes = [(96, 1), (96, 2), (96, 3), (64, 2)]
    for own in (network(enhance=x, canvas=c, shrink=s) for x in chains for c, s in sizes):
        taken = PreparedPictures(own, CPU).take([picture])
        assert torch.equal(taken, in_the_graph(own, picture)), own.recipe


def test_a_picture_is_enhanced_once_and_again_if_its_file_is_cut_short(picture, network):
    own, calls = network(enhance=["clahe"], canvas=96), []
    own.enhance.register_forward_hook(lambda *_: calls.append(1))
    first, second = (PreparedPictures(own, CPU).take([picture]) for _ in range(2))
    assert (len(calls), torch.equal(first, second)) == (1, True)

    (stored,) = cache_folder().glob("*/enhanced-*/*")
    stored.write_bytes(b"half")
    assert torch.equal(PreparedPictures(own, CPU).take([picture]), first)


def test_workers_that_meet_on_one_picture_all_get_it_whole(picture, network):
    own = network(enhance=["contrast"], canvas=96)
    with ThreadPoolExecutor(4) as pool:
        taken = list(pool.map(lambda _: PreparedPictures(own, CPU).take([picture]), range(8)))
    assert torch.equal(torch.cat(taken), in_the_graph(own, picture).expand(8, -1, -1, -1))


def test_clearing_the_cache_removes_enhanced_pictures(picture, network):
    PreparedPictures(network(enhance=["clahe"]), CPU).take([picture])
    assert list(cache_folder().glob("*/enhanced-*/*"))
    assert not clear_cache().exists()

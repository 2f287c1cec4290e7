import pytest
from click.testing import CliRunner
from PIL import Image

from toolkit.cli import main
from toolkit.data.synthetic import draw_lesion


@pytest.fixture
def toolkit(tmp_path, monkeypatch):
    """Run the `toolkit` command in a folder of its own."""
    monkeypatch.chdir(tmp_path)
    return lambda *words: CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)


@pytest.fixture
def clinic(tmp_path):
    """A folder per class, of lesions that no other fixture has."""
    for label, folder in {"mel": "Melanoma", "nv": "Naevus", "bkl": "wart-like"}.items():
        (tmp_path / "clinic" / folder).mkdir(parents=True)
        for seed in range(5000, 5012):
            picture = Image.fromarray(draw_lesion(label, seed, 96, 72)[0])
            picture.save(tmp_path / "clinic" / folder / f"{label}{seed}.png")
    return tmp_path / "clinic"

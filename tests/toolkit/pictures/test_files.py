import pytest
from PIL import Image

from toolkit.errors import InputError
from toolkit.pictures.files import expand, pictures_in


def test_pictures_are_known_by_extension_or_content_and_system_files_skipped(tmp_path):
    wanted = ["a.JPG", "no extension", "sub/scan.dat", "痣 é.png"]
    for name in [*wanted, "._a.JPG", "__MACOSX/a.jpg", ".cache/a.jpg", "@eaDir/a.jpg", "Thumbs.db"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        Image.new("RGB", (2, 2)).save(tmp_path / name, "PNG")
    (tmp_path / "notes.txt").write_text("BMI was not recorded")
    assert pictures_in(tmp_path) == [tmp_path / name for name in wanted]


def test_linked_folders_are_followed_but_not_in_circles(tmp_path):
    (tmp_path / "store").mkdir()
    (tmp_path / "store/a.jpg").touch()
    (tmp_path / "data").mkdir()
    (tmp_path / "data/images").symlink_to(tmp_path / "store")
    (tmp_path / "data/again").symlink_to(tmp_path / "data")
    assert pictures_in(tmp_path / "data") == [tmp_path / "data/images/a.jpg"]


def test_a_folder_without_pictures_is_refused(tmp_path):
    with pytest.raises(InputError, match="holds no pictures"):
        expand([tmp_path])

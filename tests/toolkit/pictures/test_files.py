import os

import pytest
from PIL import Image

from toolkit.errors import InputError
from toolkit.pictures.files import expand, pictures_in
from toolkit.storage import private_folder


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


def test_no_picture_and_no_other_file_is_skipped_in_silence(tmp_path, capsys):
    (tmp_path / "IM0001").write_bytes(bytes(128) + b"DICM")
    for name in ("a.dcm", "b.cr3", "clip.mov", "DICOMDIR"):
        (tmp_path / name).touch()
    assert [path.name for path in pictures_in(tmp_path)] == ["IM0001", "a.dcm", "b.cr3"]
    assert "1 file(s) that are no pictures" in capsys.readouterr().err


def test_a_pipe_and_a_looping_link_stop_nothing(tmp_path):
    (tmp_path / "a.jpg").touch()
    os.mkfifo(tmp_path / "pipe.jpg")
    (tmp_path / "loop").symlink_to(tmp_path / "loop")
    assert pictures_in(tmp_path) == [tmp_path / "a.jpg"]


def test_folders_nested_past_the_limit_are_refused(tmp_path):
    tmp_path.joinpath(*"a" * 101).mkdir(parents=True)
    with pytest.raises(InputError, match="past the limit of 100"):
        pictures_in(tmp_path)


def test_our_own_output_is_listed_only_when_it_is_named(tmp_path):
    heatmap = private_folder(tmp_path / "heatmaps") / "a.png"
    heatmap.touch()
    assert (pictures_in(tmp_path), pictures_in(heatmap.parent)) == ([], [heatmap])

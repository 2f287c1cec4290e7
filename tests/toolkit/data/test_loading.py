from pathlib import Path

import pandas as pd
import pytest

from toolkit.data.dataset import DataSource
from toolkit.data.loading import load_data
from toolkit.errors import InputError
from toolkit.pictures.preprocessing import Preprocessing
from toolkit.workflows.inspect import inspect


def test_data_is_a_string_a_path_several_or_a_source(put, tmp_path):
    put("mel/a.jpg", "nv/b.jpg")
    forms = (str(tmp_path), tmp_path, [str(tmp_path)], DataSource(paths=[tmp_path]))
    assert len({load_data(form, Preprocessing(4)).hash for form in forms}) == 1
    assert [inspect(form).images for form in forms] == [2] * 4


def test_a_data_frame_names_images_anywhere_and_is_found_again(put, tmp_path, monkeypatch):
    put("here/a.jpg", "here/unlisted.jpg", "far/away/a.jpg", "far/c.jpg")
    monkeypatch.chdir(tmp_path / "here")
    images = ["a.jpg", tmp_path / "far/away/a.jpg", Path("../far/c.jpg")]
    frame = pd.DataFrame({"dx": ["mel", "nv", "nv"], "patient": [7654321, None, 7654321]}, images)
    data = load_data(frame.rename_axis("image"), Preprocessing(4))
    assert {(c.sample.path.resolve(), c.label, c.sample.patient) for c in data.cases} == {
        (tmp_path / "here/a.jpg", "mel", "7654321"),
        (tmp_path / "far/away/a.jpg", "nv", None),
        (tmp_path / "far/c.jpg", "nv", "7654321"),
    }
    stored = data.source.model_dump_json()
    monkeypatch.chdir(tmp_path)
    assert "7654321" not in stored
    assert load_data(DataSource.model_validate_json(stored), Preprocessing(4)).hash == data.hash


def test_a_data_frame_that_names_a_missing_image_is_refused():
    with pytest.raises(InputError, match=r"there is no image 'gone\.jpg'"):
        load_data(pd.DataFrame({"image": ["gone.jpg"], "dx": ["mel"]}), Preprocessing(4))


@pytest.mark.parametrize(("rank", "times"), [("0", 1), ("1", 0)])
def test_only_the_first_process_says_the_notes(put, tmp_path, monkeypatch, capsys, rank, times):
    put("mel/a.jpg", texts={"read me.doc": "Hello"})
    monkeypatch.setenv("RANK", rank)
    load_data(tmp_path, Preprocessing(4))
    assert capsys.readouterr().err.count("read me.doc") == times


def test_a_lesion_is_joined_by_its_id_or_picture_and_not_by_its_patient(put, tmp_path):
    table = "image,dx,lesion,patient\na,nv,1,P\nb,nv,1,P\nc,nv,,\nd,nv,2,P\ne,nv,,P\n"
    put("a.jpg", "d.jpg", "e.jpg", texts={"t.csv": table})
    put("b.jpg", "c.jpg", like="one picture")
    assert [case.lesion for case in load_data(tmp_path, Preprocessing(4)).cases] == list("aaade")


@pytest.mark.parametrize(
    ("image", "lesion", "patient", "private"),
    [
        ("ISIC_0000001", "HAM_0000118", "IP_1234567", 0),
        ("ISIC_0000001", "IL_0280787", "1234567", 1),
        ("IMG_0001", "IL_0280787", "PAT_12", 2),
    ],
)
def test_an_id_is_public_only_in_a_public_form_on_a_public_image(
    put, tmp_path, image, lesion, patient, private
):
    put(f"{image}.jpg", texts={"t.csv": f"image,dx,lesion,patient\n{image},nv,{lesion},{patient}"})
    (case,) = load_data(tmp_path, Preprocessing(4)).cases
    assert len(case.private_identities) == private
    assert case.private_identities < case.identities

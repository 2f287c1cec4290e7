"""Data whose folders and files give the classes, the splits or the patients."""

import pytest
from PIL import Image
from pydicom import Dataset, FileMetaDataset, uid

from toolkit.data.dataset import Columns
from toolkit.errors import InputError
from toolkit.storage import private_folder


def labels(dataset):
    assert dataset.problems == ()
    return {sample.image: sample.label for sample in dataset.samples}


@pytest.mark.parametrize("wrapper", ["", "images/"])
def test_class_folders_keep_their_names(put, read, wrapper):
    put(*(wrapper + name for name in ("Melanoma/1.jpg", "Melanoma in situ/1.jpg", "odd/x/2.jpg")))
    assert labels(read()) == {
        f"{wrapper}Melanoma/1.jpg": "Melanoma",
        f"{wrapper}Melanoma in situ/1.jpg": "Melanoma in situ",
        "2": "odd",
    }


def test_class_folders_under_splits(put, read):
    put("Train/mel/a.jpg", "Train/mel/b.jpg", "valid/MEL/c.jpg", "test/nv/d.jpg")
    assert {s.image: (s.label, s.split) for s in read().samples} == {
        "a": ("mel", "train"),
        "b": ("mel", "train"),
        "c": ("mel", "val"),
        "d": ("nv", "test"),
    }


@pytest.mark.parametrize(
    ("first", "second", "splits"),
    [
        ("train_dir", "val_dir", {"train", "val"}),
        ("skin_train", "skin_test", {"train", "test"}),
        ("1_train", "holdout2024", {"train", "test"}),
        ("Patch test", "Leeds", {None}),
        ("2023", "2024", {None}),
        ("Leeds/spring", "York", {None}),
        (".", "2024", {None}),
    ],
)
def test_folders_above_the_classes_are_passed_through(put, read, first, second, splits):
    put(f"{first}/melanoma/a.jpg", f"{first}/odd/b.jpg", f"{second}/nevus/P1/c.jpg")
    dataset = read()
    assert labels(dataset) == {"a": "melanoma", "b": "odd", "c": "nevus"}
    assert {sample.split for sample in dataset.samples} == splits


def test_a_folder_of_masks_is_told_from_photos_of_face_masks(put, read, tmp_path):
    put("melanoma/face masks/a.jpg", "nevus/a.jpg", "nevus/b.jpg", "cropped masks/b.png")
    Image.new("RGB", (8, 8), "white").save(tmp_path / "cropped masks/b.png")
    Image.effect_noise((8, 8), 50).convert("RGB").point([*range(256), *[0] * 512]).save(
        tmp_path / "melanoma/face masks/a.jpg"
    )
    assert [(s.label, bool(s.mask)) for s in read().samples] == [
        ("melanoma", False),
        ("nevus", False),
        ("nevus", True),
    ]


def test_each_patients_folder_may_reuse_file_names(put, read):
    texts = {
        "labels.csv": "image,dx\nP1/1.jpg,mel\nD:\\clinic\\P2\\1.jpg,nv\n",
        "ids.csv": "image,patient\nP1/1.jpg,A\nP2/1.jpg,B\n",
    }
    put("P1/1.jpg", "P2/1.jpg", texts=texts)
    assert [(s.image, s.patient) for s in read().samples] == [("P1/1.jpg", "A"), ("P2/1.jpg", "B")]


def write_dicom(path, patient):
    header = Dataset()
    header.file_meta = FileMetaDataset()
    header.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian
    header.SOPClassUID, header.SOPInstanceUID = uid.SecondaryCaptureImageStorage, "1.2"
    header.PatientID = patient
    path.parent.mkdir(exist_ok=True)
    header.save_as(path, enforce_file_format=True)


def test_dicom_files_give_their_patients(read, tmp_path):
    for name, patient in {"mel/a.dcm": "P1", "nv/IM0001": "P1", "nv/c.dcm": "Anonymous"}.items():
        write_dicom(tmp_path / name, patient)
    assert [sample.patient for sample in read().samples] == ["P1", "P1", None]
    assert {sample.patient for sample in read(columns=Columns(patient="none")).samples} == {None}


def test_an_image_that_comes_as_jpeg_and_as_dicom_counts_once(put, read, tmp_path):
    put("jpeg/a.jpg", texts={"t.csv": "image,dx\na,nv\n"})
    write_dicom(tmp_path / "dicom/a.dcm", "P1")
    assert (labels(read()), read().samples[0].path.suffix) == ({"a": "nv"}, ".jpg")


def test_class_folders_take_ids_from_a_table_without_labels(put, read):
    put("mel/a.jpg", "nv/b.jpg", texts={"ids.csv": "file,patient\na.jpg,P1\nb.jpg,P1\n"})
    assert [(s.label, s.patient) for s in read().samples] == [("mel", "P1"), ("nv", "P1")]


def test_an_image_beside_the_class_folders_is_a_problem(put, read):
    put("mel/a.jpg", "nv/b.jpg", "loose.jpg")
    (problem,) = read().problems
    assert "loose.jpg: it lies in no class folder" in problem


@pytest.mark.parametrize("inner", ["melanoma", "turned out melanoma", "possible BCC"])
def test_a_class_folder_inside_one_of_the_opposite_risk_is_a_problem(put, read, inner):
    put("benign/AK/a.jpg", f"benign/{inner}/b.jpg", "malignant/melanoma/c.jpg")
    (problem,) = read().problems
    assert "b.jpg: its folders name both" in problem


def test_a_run_inside_the_data_folder_is_not_data(put, read, tmp_path):
    put("mel/a.jpg", "runs/1/a.png", texts={"runs/1/split.csv": "image,label\na,nv\n"})
    private_folder(tmp_path / "runs/1")
    assert labels(read()) == {"a": "mel"}


def test_a_marker_file_makes_data_synthetic(put, read):
    put("mel/a.jpg")
    assert not read().synthetic
    put(texts={"SYNTHETIC.txt": "Generated."})
    assert read().synthetic


@pytest.mark.parametrize(
    ("pictures", "path", "cause"),
    [
        ((), "absent", "absent does not exist"),
        ((), ".", "holds no images"),
        (("a.jpg",), ".", "no table of labels"),
        (("images/a.jpg",), ".", "no table of labels"),
        (("a.jpg",), "a.jpg", "is no table"),
        (("HAM10000_images_part_1/a.jpg", "HAM10000_images_part_2/b.jpg"), ".", "no table of"),
    ],
)
def test_what_is_no_data_set_is_refused(put, read, pictures, path, cause):
    put(*pictures)
    with pytest.raises(InputError, match=cause):
        read(path)


def test_combined_sets_share_one_label_map(put, read):
    put("a/Melanoma/1.jpg", "a/mole/2.jpg", "b/mel/3.jpg", "b/nv/4.jpg")
    put("a/mole/5.jpg", "b/nv/copy.jpg", like="one picture")
    dataset = read("a", "b", label_map={"Mole": "nv"})
    assert labels(dataset) == {"1": "mel", "2": "nv", "3": "mel", "4": "nv", "5": "nv"}
    assert "different labels" in read("a", "b").problems[0]
    with pytest.raises(InputError, match="names moles, which the data lacks"):
        read("a", "b", label_map={"moles": "nv"})


def test_different_pictures_of_one_name_stay_two(put, read):
    put("a/mel/1.jpg", "b/mel/1.jpg")
    assert len(labels(read("a", "b"))) == 2


@pytest.mark.parametrize("inner", ["turned out MM", "was Bowen"])
def test_a_serious_diagnosis_in_a_nevus_folder_is_a_problem(put, read, inner):
    put("nevus/a.jpg", f"nevus/{inner}/b.jpg", "benign/AK/c.jpg")
    (problem,) = read().problems
    assert "b.jpg: its folders name both" in problem


def test_folders_of_patients_group_their_images(put, read):
    put("mel/P17/a.jpg", "nv/P17/b.jpg", "Patient 3/nv/c.jpg", "nv/arm/d.jpg")
    patients = {sample.image: sample.patient for sample in read().samples}
    assert patients == {"a": "P17", "b": "P17", "c": "Patient 3", "d": None}
    assert not any(sample.patient for sample in read(columns=Columns(patient="none")).samples)


def test_the_parts_of_a_download_are_no_patients(put, read):
    put(*(f"p{number % 2}/nv/{number}.jpg" for number in range(202)))
    assert not any(sample.patient for sample in read().samples)


def test_a_folder_named_for_the_subject_only_wraps_the_classes(put, read):
    put("Skin Cancer/train/nv/a.jpg", "Skin Cancer/train/mel/b.jpg")
    assert labels(read()) == {"a": "nv", "b": "mel"}

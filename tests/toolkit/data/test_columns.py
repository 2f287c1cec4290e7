"""Columns that only their cells give away, and tables with several columns for one role."""

import random

import pytest

from toolkit.data.dataset import Columns
from toolkit.errors import InputError

ROWS = 40
LABELS = ["melanoma", "nevus", "nevus", "nevus"] * 10


@pytest.fixture
def table(put):
    """Write a table of images and labels with these further columns."""

    def write(columns, label="Clinical diagnosis"):
        columns = {"image": [f"img{row}" for row in range(ROWS)], label: LABELS, **columns}
        lines = [";".join(map(str, row)) for row in [columns, *zip(*columns.values(), strict=True)]]
        put(*(f"{name}.jpg" for name in columns["image"]), texts={"t.csv": "\n".join(lines)})

    return write


def shuffled(values):
    return random.Random(0).sample(values, len(values))


@pytest.mark.parametrize("header", ["Biopsy", "Final histology", "Path result", "Histologie"])
@pytest.mark.parametrize("others", [LABELS[2:], ["not biopsied"] * 38, [""] * 38])
def test_a_second_column_of_diagnoses_stops_and_asks(table, read, header, others):
    table({header: ["melanoma", "Melanoma in situ", *others]})
    with pytest.raises(InputError, match=f"Clinical diagnosis, {header}.*row 3.*--label-column"):
        read()
    assert [s.label for s in read(columns=Columns(label=header)).samples[:2]] == ["mel", "mel"]


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Biopsy", ["no", "melanoma", *["no"] * 38]),
        ("Comment", ["itchy", "turned out MM", *["grew"] * 38]),
        ("Confirmation", ["", "melanoma", *[""] * 38]),
        ("Biopsy", ["M", "M", "B", "B"] + ["M", "B", "B", "B"] * 9),
        ("Malignant", [1, 1, 0, 0] + [1, 0, 0, 0] * 9),
        ("Code", ["C43.5", "C43.5", *["D22.5"] * 38]),
    ],
)
def test_one_cancer_beside_a_benign_label_stops_and_asks(table, read, header, cells):
    table({header: cells})
    with pytest.raises(InputError, match=f"row 3 has 'nevus', and '{cells[1]}' under {header}"):
        read()


def test_words_that_are_not_the_lesions_diagnosis_stop_nothing(table, read):
    table(
        {
            "Family history": ["none", "melanoma"] * 20,
            "Clinician": ["AK", "MM"] * 20,
            "Notes": ["scar nearby", "tattoo"] * 20,
            "Referral reason": ["changing", "?melanoma"] * 20,
            "Malignant": [1, 0, 0, 0] * 10,
            "lesion_id": [f"{label}_{row}" for row, label in enumerate(LABELS)],
        }
    )
    assert [sample.label for sample in read().samples] == ["mel", "nv", "nv", "nv"] * 10


@pytest.mark.parametrize("key", ["filename", "lesion_id"])
def test_a_second_table_is_joined_by_image_or_by_lesion(table, put, read, key):
    names = [f"img{row}" for row in range(ROWS)]
    table({"lesion_id": names})
    rows = "".join(f"{name},P{row // 2}\n" for row, name in enumerate(names))
    put(texts={"patients.csv": f"{key},patient_id\n{rows}"})
    assert [sample.patient for sample in read().samples] == [f"P{n // 2}" for n in range(ROWS)]
    put(texts={"lab.csv": f"{key},Befund\nimg1,Melanom\n"})
    with pytest.raises(InputError, match="'Melanom' under Befund"):
        read()


def test_a_column_of_diagnoses_beside_class_folders_stops_and_asks(put, read):
    put("mel/a.jpg", "nv/b.jpg", texts={"t.csv": "image,Befund\na,Melanom\nb,Melanom\n"})
    with pytest.raises(InputError, match="the folders' names, Befund"):
        read()


def test_columns_that_agree_with_the_label_or_are_no_diagnoses_stop_nothing(table, read):
    risks = ["malignant", "benign", "benign", "benign"] * 10
    table({"Risk": risks, "Short": ["MEL", "NV", "", "NV"] * 10, "Biopsy": ["yes", "no"] * 20})
    assert read().columns == {"image": ["image"], "label": ["Clinical diagnosis"]}


@pytest.mark.parametrize(
    ("header", "ids"),
    [
        ("Medical record number", [7000000 + row // 2 for row in range(ROWS)]),
        ("Paciente", [row // 10 for row in range(ROWS)]),
        ("Akte", shuffled([7000000 + 37 * (row // 4) for row in range(ROWS)])),
        ("Akte", shuffled([f"AB-{row // 2:03}" for row in range(ROWS)])),
        ("Akte", shuffled([row // 2 for row in range(ROWS)])),
        ("Akte", [row // 5 for row in range(ROWS)]),
        ("Akte", shuffled([f"MEL-{row // 2:03}" for row in range(ROWS)])),
        ("Akte", shuffled([f"{row // 2:02}ab-c3f9e" for row in range(ROWS)])),
        ("Akte", shuffled([f"{chr(65 + row // 2)}.S." for row in range(ROWS)])),
        ("Nombre del paciente", shuffled([f"ana {chr(97 + row // 5)}" for row in range(ROWS)])),
        ("Nom", shuffled([f"Ann {chr(65 + row // 2)}son" for row in range(ROWS)])),
    ],
)
def test_an_id_that_rows_share_is_taken_for_the_patient_and_named(table, read, header, ids):
    table({header: ids})
    dataset = read()
    assert [sample.patient for sample in dataset.samples] == list(map(str, ids))
    assert f"patient = {header}" in dataset.notes[0]
    assert {sample.patient for sample in read(columns=Columns(patient="none")).samples} == {None}


@pytest.mark.parametrize("same", ["", "\u201d"])
def test_a_patient_who_is_named_only_in_the_first_row_has_the_rows_below(table, read, same):
    table({"patient": [same if row % 4 else row // 4 for row in range(ROWS)]})
    assert [sample.patient for sample in read().samples] == [str(n // 4) for n in range(ROWS)]


def test_a_blank_among_patients_who_are_named_in_each_row_is_no_patient(table, read):
    table({"patient": [*(row // 2 for row in range(ROWS - 1)), ""]})
    assert read().samples[-1].patient is None


def test_two_such_ids_stop_and_ask(table, read):
    table(
        {"A": [10000 + row // 2 for row in range(ROWS)], "B": [f"X{n:02}" for n in range(20)] * 2}
    )
    with pytest.raises(InputError, match=r"A, B.*--patient-column"):
        read()


def test_a_case_number_or_an_empty_column_does_not_hide_the_patient(table, read):
    records = [7000000 + row // 2 for row in range(ROWS)]
    table({"Case no": range(ROWS), "Akte": records})
    with pytest.raises(InputError, match="Case no, Akte"):
        read()
    table({"patient_id": [""] * ROWS, "Akte": records})
    assert read().columns["patient"] == ["Akte"]


def test_measures_dates_categories_and_unshared_ids_are_no_patients(table, read):
    draw = random.Random(0)
    table(
        {
            "Diameter": [draw.randint(2, 20) for _ in range(ROWS)],
            "A": [f"2024-03-{row // 2 + 1:02}" for row in range(ROWS)],
            "B": [f"{draw.randint(1, 20) / 10}" for _ in range(ROWS)],
            "C": [draw.choice(["Dr Ann Lee", "Dr Bo Ng", "Dr Cy Day"]) for _ in range(ROWS)],
            "D": [draw.randint(0, 7) for _ in range(ROWS)],
            "E": [f"S24-{row:05}" for row in range(ROWS)],
            "Età": [draw.randint(20, 80) for _ in range(ROWS)],
            "ImageWidth": [600 + 100 * draw.randint(0, 11) for _ in range(ROWS)],
            "sex": ["F", "M"] * 20,
            "Ward": [5000 + row // 4 for row in range(ROWS)],
            "F": [2010 + row // 4 for row in range(ROWS)],
        }
    )
    assert "patient" not in read().columns


def test_any_column_can_be_named_as_a_trait(table, read):
    table({"fitzpatrick_scale": [4] * ROWS, "skin_tone": [7] * ROWS, "Camera": ["DL4"] * ROWS})
    traits = read(columns=Columns(traits=["camera"])).samples[0].traits
    assert traits == {"skin_type": "IV", "skin_tone": "7", "Camera": "DL4"}


@pytest.mark.parametrize(
    ("header", "types"),
    [
        ("Photo type", ["dermoscopy", "clinical"]),
        ("Bildtyp", ["Dermatoskopie", "klinisch"]),
        ("Modality", ["clinical dermoscopy", "non-dermoscopic"]),
    ],
)
def test_only_dermoscopy_is_read_whatever_its_column_is_called(table, read, header, types):
    table({header: types * 20})
    dataset = read()
    assert [sample.image for sample in dataset.samples] == [f"img{n}" for n in range(0, ROWS, 2)]
    assert dataset.samples[0].traits == {}


def test_a_german_spreadsheets_marks_are_read(put, read):
    text = "Bild;Melanom;Nävus\na;WAHR;FALSCH\nb;nein;ja\n"
    put("a.jpg", "b.jpg", texts={"t.csv": text})
    assert [sample.label for sample in read().samples] == ["mel", "nv"]


def test_marked_columns_are_the_classes_and_other_marks_are_not(put, read):
    text = "image,Melanoma,Naevus,Other,Biopsied\na,X,,,X\nb,,x,,X\nc,,,X,\nd,,,,\n"
    put("a.jpg", "b.jpg", "c.jpg", "d.jpg", texts={"t.csv": text})
    dataset = read()
    assert [sample.label for sample in dataset.samples] == ["mel", "nv", "Other"]
    assert [sample.image for sample in dataset.undiagnosed] == ["d"]


@pytest.mark.parametrize(
    ("headers", "named"),
    [("Photo 1,Photo 2,Photo 3", None), ("Near,Far,Side", ("Near", "Far", "Side"))],
)
def test_a_row_with_several_photos_is_one_lesion(put, read, headers, named):
    put(*(f"{x}.jpg" for x in "abcd"), texts={"t.csv": f"dx,{headers}\nmel,a,b,c\nnv,,d,\n"})
    dataset = read(columns=Columns(image=named))
    assert [sample.label for sample in dataset.samples] == ["mel", "mel", "mel", "nv"]
    first, second, third, other = (sample.lesion for sample in dataset.samples)
    assert first == second == third != other


def test_a_table_without_a_header_has_numbered_columns(put, read):
    put("a.jpg", "b.jpg", texts={"t.csv": "a.jpg,mel\nb.jpg,nv\n"})
    with pytest.raises(InputError, match="Column 1, Column 2"):
        read()
    assert len(read(columns=Columns(image="Column 1", label="Column 2")).samples) == 2

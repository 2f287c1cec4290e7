import openpyxl
import pytest

from toolkit.data.dataset import Columns
from toolkit.errors import InputError

CLEAN = "image,diagnosis,patient_id\n007,mel,01\n008,nv,01\nnée,NA,1\n"
EXPECTED = [("007", "mel", "01"), ("008", "nv", "01"), ("née", "NA", "1")]


@pytest.fixture(autouse=True)
def pictures(put):
    put("photos/007.jpg", "photos/008.JPG", "photos/née.png")


def rows(dataset):
    assert dataset.problems == ()
    return [(sample.image, sample.label, sample.patient) for sample in dataset.samples]


SAVED = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", " | "),
    "byte-order mark": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "title": "Lesions, by image, 2024, all sites\nExported,today\n\n" + CLEAN.replace(",", ";"),
    "separator hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty rows": CLEAN.replace("\n", "\n,,\n\n"),
    "empty columns": "," + CLEAN.replace("\n", ",,\n,"),
    "repeated header": CLEAN.replace("008,", "Image,diagnosis,patient_id\n008,"),
    "repeated row": CLEAN + "007.jpg,Melanoma,01\n",
    "headers": CLEAN.replace("image,diagnosis,patient_id", " File Name , DX,Patient No.\xa0"),
    "names": CLEAN.replace("mel", " MELANOMA ").replace("nv", "Melanocytic  nevi"),
    "extensions": CLEAN.replace("007", "007.jpg").replace("008", "008.jpg"),
    "paths": CLEAN.replace("007", r"C:\Users\x\photos\007.jpg").replace("008", "./photos/008"),
    "lost zeros": CLEAN.replace("007", "7"),
    "accents apart": CLEAN.replace("é", "e\u0301"),
}


@pytest.mark.parametrize("how", SAVED)
@pytest.mark.parametrize("path", [".", "labels.csv"])
def test_a_table_as_people_save_it_reads_like_the_clean_one(put, read, how, path):
    put(texts={"labels.csv": SAVED[how]})
    assert rows(read(path)) == EXPECTED


def test_a_workbook_reads_like_the_clean_table(read, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Lesions")
    for row in (["Audit"], [], ["Image", "Diagnosis", "Patient"], [7, "mel", "01"], ["008", "nv"]):
        sheet.append(row)
    sheet.append(["née", "NA", 1])
    sheet.merge_cells("C4:C5")
    book.save(tmp_path / "labels.xlsx")
    (tmp_path / "~$labels.xlsx").write_bytes(b"Excel's lock")
    assert rows(read()) == EXPECTED


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (CLEAN + "\n009,nv,2\n", "labels.csv row 6: there is no image '009'"),
        (CLEAN + "old/007.jpg,mel,01\n", "row 5: there is no image 'old/007.jpg'"),
        (CLEAN + ",nv,2\n", "row 5: no image is named"),
        (CLEAN.replace("008,nv,01\n", ""), "008.JPG: no row names this image"),
        (CLEAN.replace("nv", ""), "row 3: 008.JPG has no label"),
        (CLEAN.replace("nv", "nevus, or melanoma"), "row 3: it has more cells than the header"),
        (CLEAN + "007,nv,01\n", "007.jpg has different labels: mel in"),
        (CLEAN.replace("patient_id", "lesion_id"), "Lesion 01 has different labels"),
        ("image,dx,split\n007,mel,train\n008,nv,tset\nnée,nv,test\n", "row 3: the split is 'tset'"),
    ],
)
def test_a_bad_row_is_one_problem_that_names_it(put, read, text, problem):
    put(texts={"labels.csv": text})
    (found,) = read().problems
    assert problem in found


def test_a_name_that_fits_two_files_is_a_problem(put, read):
    put("other/007.jpg", texts={"labels.csv": CLEAN})
    assert "row 2: '007' could be" in read().problems[0]


def test_a_folder_that_contradicts_the_table_is_a_problem(put, read):
    put("melanoma/9.jpg", texts={"labels.csv": CLEAN + "9,nv,2\n"})
    assert "'nv' here, 'melanoma' by folder" in read().problems[0]


def test_unlisted_images_are_left_out_only_on_request(put, read):
    put("photos/extra.jpg", texts={"labels.csv": CLEAN})
    dataset = read(only_listed=True)
    assert rows(dataset) == EXPECTED
    assert "1 images" in dataset.notes[0]


def test_lesions_numbered_within_each_patient_are_told_apart(put, read):
    put(texts={"labels.csv": "image,dx,patient,lesion\n007,mel,A,1\n008,nv,B,1\nnée,nv,B,n/a\n"})
    assert [sample.lesion for sample in read().samples] == ["A/1", "B/1", None]


@pytest.mark.parametrize(
    ("header", "cause", "named"),
    [
        ("image,diagnosis,class", "several columns.*--label-column", Columns(label="Diagnosis")),
        ("image,Befund,patient", "--label-column", Columns(label="befund")),
        ("Bild,Befund,Akte", "--image-column and --label", Columns(image="Bild", label="Befund")),
    ],
)
def test_unclear_columns_are_refused_until_named(put, read, header, cause, named):
    put(texts={"labels.csv": CLEAN.replace("image,diagnosis,patient_id", header)})
    with pytest.raises(InputError, match=cause):
        read()
    assert [label for _, label, _ in rows(read(columns=named))] == ["mel", "nv", "NA"]


@pytest.mark.parametrize(
    "header", ["Biopsy result", "Histopathological diagnosis", "Pathology report", "Histo dx"]
)
def test_a_clinical_diagnosis_is_not_silently_preferred_to_the_histology(put, read, header):
    put(texts={"labels.csv": f"image,Clinical diagnosis,{header}\n007,nevus,melanoma\n"})
    with pytest.raises(InputError, match=r"several columns.*--label-column"):
        read()


def test_a_misspelt_column_option_is_refused(put, read):
    put(texts={"labels.csv": CLEAN})
    with pytest.raises(InputError, match="No table has the column 'pateint'"):
        read(columns=Columns(patient="pateint"))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.csv", CLEAN.encode("cp1252"), "not UTF-8"),
        ("labels.txt", CLEAN.encode("utf-16"), "not UTF-8"),
        ("t.csv", CLEAN.replace("nv", '"nv').encode(), "row 3 .* stray quotation mark"),
        ("t.csv", b"image,diagnosis\n", "has no rows"),
        ("t.csv", b"image,dx\n" + b"a,b\n" * 500_001, "past the limit"),
        ("t.xlsx", b"not a workbook", "can't be read as a workbook"),
    ],
    ids=["cp1252", "utf-16", "quote", "no rows", "too long", "no workbook"],
)
def test_an_unreadable_table_is_refused_with_the_cause(read, tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read(only_listed=True)


def test_a_table_of_too_many_bytes_is_refused(put, read, tmp_path):
    put(texts={"labels.csv": CLEAN * 9000})
    with (tmp_path / "labels.csv").open("ab") as file:
        file.truncate(65_000_000)
    with pytest.raises(InputError, match="64 MB"):
        read()


def test_a_workbook_with_a_far_cell_is_refused_before_it_is_loaded(read, tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "x"
    book.save(tmp_path / "labels.xlsx")
    with pytest.raises(InputError, match="past the limit"):
        read()


def test_a_backup_deeper_in_the_folder_adds_nothing(put, read):
    backup = "image,diagnosis,lesion\n007,nv,L1\n"
    put(texts={"labels.csv": CLEAN, "old/labels.csv": backup})
    dataset = read()
    assert rows(dataset) == EXPECTED
    assert dataset.samples[0].lesion is None
    assert dataset.notes[0].endswith("labels.csv is not used.")

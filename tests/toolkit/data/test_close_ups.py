import pytest
from click.testing import CliRunner

from toolkit.cli import main
from toolkit.data.cache import PictureCache
from toolkit.data.close_ups import close_up_pictures
from toolkit.data.dataset import DataSource
from toolkit.data.loading import load_data
from toolkit.data.public_ids import ham10000_originals
from toolkit.data.split import Partition
from toolkit.errors import InputError
from toolkit.pictures.preprocessing import Preprocessing
from toolkit.runs.run import load_run

TINY = Preprocessing(4)
CLINIC = """image,diagnosis,lesion,patient,image_type
d1,nv,L1,P1,dermoscopic
c1,nv,L1,,clinical: close-up
d2,mel,L2,P2,dermoscopic
c2,mel,L2,,clinical: close-up
c3,,L3,P2,clinical
c4,,L4,P4,macro
t1,nv,L1,P1,TBP tile: close-up
r1,nv,L1,P1,RCM: mosaic
"""


def put_clinic(put):
    names = [line.split(",")[0] for line in CLINIC.splitlines()[1:]]
    put(*(f"clinic/{name}.png" for name in names), texts={"clinic/labels.csv": CLINIC})


def put_milk10k(put, *dermoscopy):
    """Give each of these images a lesion, and a close-up whose id ends in the lesion's number."""
    truth = "lesion_id,AKIEC,BCC,BEN_OTH,BKL,DF,INF,MAL_OTH,MEL,NV,SCCKA,VASC\n"
    images = "lesion_id,image_type,isic_id\n"
    for n, image in enumerate(dermoscopy):
        truth += f"IL_{n},0,1,0,0,0,0,0,0,0,0,0\n"
        images += f"IL_{n},dermoscopic,{image}\nIL_{n},clinical: close-up,ISIC_900000{n}\n"
        put(f"milk/{image}.jpg", f"milk/ISIC_900000{n}.jpg")
    put(texts={"milk/MILK10k_GroundTruth.csv": truth, "milk/MILK10k_Metadata.csv": images})


@pytest.fixture
def chosen(tmp_path):
    """Give the names of the files that are chosen, when the images `held_out` are for testing."""

    def names(path, *close_ups, held_out=(), most=10, **options):
        others = [tmp_path / x for x in close_ups]
        data = load_data(DataSource(paths=[tmp_path / path], close_ups=others, **options), TINY)
        test = [case for case in data.cases if case.sample.image in held_out]
        partition = Partition([case for case in data.cases if case not in test], [], test)
        pictures, cache = close_up_pictures(data, partition, most), PictureCache(TINY)
        files = [x for x in tmp_path.rglob("*.*g") if x.stat().st_size]
        by_picture = {cache.fetch(file): file.stem for file in files}
        return sorted(by_picture[picture] for picture in pictures)

    return names


def test_a_tables_clinical_rows_are_its_close_ups(put, chosen, capsys):
    put_clinic(put)
    assert chosen("clinic") == ["c1", "c2", "c3", "c4"]
    assert chosen("clinic", held_out=["d2"]) == ["c1", "c4"]
    assert (
        "2 of 4 clinical close-ups for the picture checks.\n2 close-ups are left out"
        in capsys.readouterr().err
    )


def test_a_smaller_sample_is_part_of_a_larger_one(put, chosen):
    put_clinic(put)
    few, more = (set(chosen("clinic", most=most)) for most in (2, 3))
    assert (len(few), len(more), few < more) == (2, 3, True)


def test_derm7pt_has_a_close_up_in_each_row(put, chosen):
    table = "case_num,diagnosis,clinic,derm\n1,blue nevus,a.jpg,b.jpg\n2,melanoma,c.jpg,d.jpg\n"
    put("set/a.jpg", "set/b.jpg", "set/c.jpg", "set/d.jpg", texts={"set/meta.csv": table})
    assert chosen("set", held_out=["d"]) == ["a"]


def test_another_sets_close_ups_never_show_a_held_out_lesion(put, chosen):
    copy, original = next(iter(ham10000_originals().items()))
    put_milk10k(put, "ISIC_8000000", "ISIC_8000001", "ISIC_8000002", copy)
    table = f"image,diagnosis,lesion\nown,nv,IL_1\nISIC_8000002,mel,\n{original},nv,\nmore,nv,\n"
    put("set/own.png", "set/ISIC_8000002.png", f"set/{original}.png", "set/more.png")
    put(texts={"set/labels.csv": table})
    assert len(chosen("set", "milk")) == 4
    assert chosen("set", "milk", held_out=["own", "ISIC_8000002", original]) == ["ISIC_9000000"]


def test_a_plain_folder_gives_each_readable_picture_that_is_not_the_datas(put, chosen):
    put("set/nv/1.png", "set/mel/2.png", "photos/a.png", "photos/more/b.png")
    put("photos/dermoscopy.png", like="set/nv/1.png", texts={"photos/empty.png": ""})
    assert chosen("set", "photos") == ["a", "b"]


def test_a_set_without_close_ups_is_refused(put, chosen):
    put("set/nv/1.png", "set/mel/2.png", "ham/ISIC_0024306.jpg")
    put(texts={"ham/meta.csv": "image_id,lesion_id,dx\nISIC_0024306,HAM_1,nv\n"})
    with pytest.raises(InputError, match="ham has no clinical close-ups"):
        chosen("set", "ham")


def test_a_run_on_clinical_photos_has_none(put, chosen):
    put_clinic(put)
    table = "img_id,patient_id,lesion_id,diagnostic\nPAT_1_1_1.png,PAT_1,1,NEV\n"
    put("pad/PAT_1_1_1.png", texts={"pad/metadata.csv": table})
    assert chosen("clinic", "pad", image_type="close-up") == []
    assert chosen("pad", "clinic") == []
    assert "PAT_1_1_1" in chosen("clinic", "pad")


def test_a_run_credits_the_set_that_gave_its_close_ups(put, tiny_run, tiny_recipe, tmp_path):
    put_milk10k(put, "ISIC_8000000")
    options = ["--recipe", tiny_recipe, "--set", "epochs=1", "--close-ups", tmp_path / "milk"]
    command = ["distill", tiny_run.folder.path, *options, "--out", tmp_path / "run"]
    result = CliRunner().invoke(main, list(map(str, command)))
    assert result.exit_code == 0, result.output
    provenance = load_run(tmp_path / "run").provenance
    assert provenance.source.close_ups == (tmp_path / "milk",)
    assert (provenance.licences, "MILK" in provenance.credits[0]) == (("CC BY-NC",), True)

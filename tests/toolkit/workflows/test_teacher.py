"""A vision transformer, on data in which some labels name a set of classes."""

import pandas as pd
import pytest
import torch

import toolkit
from toolkit.training.checkpoint import Checkpoint

TINY = {"backbone": "test_vit", "weights": "random", "canvas": 64, "frozen_stages": 0}
SHORT = {"epochs": 2, "epoch_draws": 128, "backbone_rate": 1, "layer_decay": 0.9}


@pytest.fixture(scope="module")
def table(sample):
    rows = pd.read_csv(sample / "metadata.csv")
    rows["image_id"] = [str(sample / "images" / f"{x}.jpg") for x in rows.image_id]
    vague = rows.lesion_id.isin(rows.lesion_id.unique()[::5])
    rows.loc[vague, "dx"] = rows.dx.map({"nv": "benign", "bkl": "benign", "mel": "mel|bcc"})
    return rows.dropna(subset="dx")


@pytest.fixture(scope="module")
def teacher(table, tmp_path_factory):
    return toolkit.train(table, "teacher", tmp_path_factory.mktemp("runs") / "t", **TINY, **SHORT)


def test_a_set_is_no_class_but_counts_in_the_shares_cleared(teacher):
    classes = teacher.metrics().classes
    assert [label.label for label in teacher.labels] == ["bcc", "bkl", "mel", "nv"]
    assert (classes["benign"].risk, classes["mel|bcc"].risk) == ("benign", "malignant")
    assert teacher.metrics().outcomes["benign"].images == sum(
        classes[label].images for label in ("benign", "bkl", "nv")
    )


def test_a_transformer_votes_and_teaches(teacher, table, tiny_recipe, tmp_path):
    student = toolkit.distill(teacher, tiny_recipe, out=tmp_path / "student", epochs=1)
    both = toolkit.ensemble([teacher, student], "logistic", out=tmp_path / "both")
    assert student.provenance.teacher == teacher.signature.model
    assert both.metrics().macro_auroc.value > 0.6


def test_a_stopped_run_keeps_its_average_of_the_weights(teacher, table, tmp_path, monkeypatch):
    save = Checkpoint.save

    def save_and_stop(state, path):
        save(state, path)
        if state.history:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Checkpoint, "save", save_and_stop)
        with pytest.raises(KeyboardInterrupt):
            toolkit.train(table, "teacher", tmp_path / "run", **TINY, **SHORT)
    state = Checkpoint.load(tmp_path / "run" / "checkpoint.safetensors")
    name = "head.output.weight"
    assert not torch.equal(state.weights[name], state.averaged_weights[name])
    assert toolkit.resume(tmp_path / "run").signature.model == teacher.signature.model

"""Conformance passes a right runtime, and names the stage at which a wrong one departs."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image, ImageCms

from conformance.check import check
from conformance.generated import pictures_reaching
from conformance.runtimes import executorch as real
from conformance.runtimes.protocol import RuntimeFailedError, Session, Timing, Trace
from conformance.screen import screen
from conformance.stages import Stage
from mobile_export.generated import AnswerKind, draw_disc
from mobile_export.self_test import digest
from mobile_export.targets import executorch
from toolkit.data.synthetic import draw_lesion
from toolkit.pictures.crop import Crop, find_field
from toolkit.pictures.decode import decode
from toolkit.pictures.resize import area_resize
from toolkit.screening.lesions import decide_lesion
from toolkit.screening.result import Decision, Unreadable


def device(decoder=lambda photo: photo, resize=area_resize, find=find_field, **facts):
    """Return a runtime with its own crop and resize, and its own decoder for JPEG files."""

    def run(job):
        graph, traces = executorch.load(job.bundle), []
        for image in job.images:
            photo = decode(Path(image))
            photo = decoder(photo) if image.endswith(".jpg") else photo
            crop = find(photo)
            canvas = resize(crop.cut(photo), 64, 64)
            stages = digest(photo), crop, digest(canvas), graph(canvas)
            traces.append(Trace(min(photo.shape[:2]), *stages, [Timing(0.1, 0.1, 0.1)], canvas))
        return Session("a test's runtime", "none", 1, traces, **facts)

    return run


def changing(change):
    """Return the real runtime, with `change` made to each answer after the self-test's four."""

    def run(job):
        session = real.run(job)
        changed = (change(trace, index) for index, trace in enumerate(session.answers[4:]))
        return replace(session, answers=[*session.answers[:4], *changed])

    return run


def tally(runtime, stage):
    return next(tally for tally in runtime.stages if tally.stage == stage)


@pytest.fixture
def examine(tiny_run, tiny_bundle, images):
    def examine(runtime=real.run, bundle=tiny_bundle, **options):
        options.setdefault("images", [images])
        report = check(bundle, tiny_run, runtimes={"tested": runtime}, **options)
        assert report.passed == report.runtimes[0].passed
        return report.runtimes[0]

    return examine


def test_the_real_runtime_passes_every_stage_on_the_runs_test_images(tiny_run, tiny_bundle):
    report = check(tiny_bundle, tiny_run)
    (runtime,) = report.runtimes
    assert report.passed
    assert report.images == tiny_run.metrics().images
    assert report.images + report.added == sum(report.decisions.values())
    not_asked_for = {Stage.RESULT, Stage.LESION, Stage.PRECISION, Stage.LATENCY}
    assert {x.stage for x in runtime.stages} == set(Stage) - not_asked_for
    assert 0 < tally(runtime, "probabilities").largest < 1e-4
    assert runtime.ratio_to_desktop == runtime.latency.median_ms / report.desktop_latency.median_ms


def test_swapped_red_and_blue_fail_at_the_pixels(examine):
    runtime = examine(device(resize=lambda photo, *size: area_resize(photo, *size)[..., ::-1]))
    assert runtime.first_difference == "pixels"
    assert tally(runtime, "self_test").different == 4


def test_resizing_by_sampling_fails_at_the_pixels(examine):
    def sample(photo, *size):
        return np.asarray(Image.fromarray(photo).resize(size, Image.Resampling.NEAREST))

    runtime = examine(device(resize=sample))
    assert runtime.first_difference == "pixels"
    assert tally(runtime, "self_test").different == 2


def documented_crop(photo, rank=64224, cap=40, third=3, fewest=16, area=9.0, **ways):
    """The rule of docs/bundle-format.md, whose constants and comparisons can be changed."""
    height, width = photo.shape[:2]
    xs, ys = ((2 * np.arange(256) + ways.get("offset", 1)) * n // 512 for n in (width, height))
    values = ways.get("value", np.max)(photo[ys][:, xs], axis=2)
    black = min(np.sort(values, axis=None)[rank] // third, cap)
    lit = ways.get("exceeds", np.greater)(values, black)
    edges = []
    for places, counts, length in ((xs, lit.sum(0), width), (ys, lit.sum(1), height)):
        lines = np.flatnonzero(counts >= fewest)
        if not len(lines):
            return Crop.whole(photo)
        first, last = lines[0], lines[-1]
        edges += [
            places[first - 1] + 1 if first else 0,
            length if last == 255 else places[last + 1],
        ]
    left, right, top, bottom = map(int, edges)
    covers = 10 * (right - left) * (bottom - top) >= area * width * height
    return Crop.whole(photo) if covers else Crop(left, top, right, bottom)


def test_a_crop_written_from_the_manual_passes(examine):
    assert examine(device(find=documented_crop), count=1).passed


@pytest.mark.parametrize(
    "slip",
    [
        *({"rank": x} for x in (64223, 64225)),
        *({"cap": x} for x in (39, 41)),
        *({"fewest": x} for x in (15, 17)),
        *({"area": x} for x in (8.95, 9.001)),
        {"third": 4},
        {"offset": 0},
        {"value": np.mean},
        {"exceeds": np.greater_equal},
    ],
    ids=lambda slip: ",".join(f"{k}={getattr(x, '__name__', x)}" for k, x in slip.items()),
)
def test_any_slip_in_the_crops_rule_fails(examine, slip):
    runtime = examine(device(find=lambda photo: documented_crop(photo, **slip)), count=1)
    assert runtime.first_difference == "crop"


def one_pixel_off(edge):
    def find(photo):
        crop = find_field(photo)
        if crop == Crop.whole(photo):
            return crop
        return crop._replace(**{edge: getattr(crop, edge) + (1 if edge in ("left", "top") else -1)})

    return find


@pytest.mark.parametrize("edge", Crop._fields)
def test_a_crop_that_is_one_pixel_off_fails_even_on_a_phone(examine, edge):
    runtime = examine(device(find=one_pixel_off(edge), phone=True), count=1)
    assert runtime.first_difference == "crop"
    assert tally(runtime, "self_test").different == 1


@pytest.mark.parametrize(("shift", "verdict"), [(2, "excused"), (3, "different")])
def test_other_decoded_pixels_excuse_one_line_of_the_crop(examine, tmp_path, shift, verdict):
    Image.fromarray(draw_disc((500, 300), (100, 0), 300, seed=0)).save(tmp_path / "a.jpg")
    left = find_field(decode(tmp_path / "a.jpg")).left

    def find(photo):
        crop = find_field(photo)
        return crop._replace(left=left + shift) if photo.shape[1] == 500 else crop

    runtime = examine(device(one_level_brighter, find=find, phone=True), images=[tmp_path])
    assert [x.verdict for x in runtime.differences if x.stage == "crop"] == [verdict]


def test_a_runtime_that_crops_for_a_bundle_of_format_1_fails(images):
    stored, cropping = Path(__file__).parents[1] / "formats/v1", {"cropping": device()}
    report = check(
        stored / "tiny.dermscreen", stored / "run", images=images, count=1, runtimes=cropping
    )
    assert report.runtimes[0].first_difference == "crop"


def test_reordered_labels_fail_in_the_manifest_and_in_the_graph(examine, corrupted, tiny_run):
    assert examine(bundle=corrupted(labels=tiny_run.labels[::-1])).first_difference == "manifest"
    weights = tiny_run.predictor.network.head.output.weight
    runtime = examine(bundle=corrupted(weights, weights.flip(0)))
    assert runtime.first_difference == "probabilities"
    assert tally(runtime, "label").different


@pytest.mark.parametrize("shift", [-0.3, 0.001])
def test_a_shifted_threshold_fails_even_if_no_decision_changes(examine, corrupted, tiny_run, shift):
    thresholds = tiny_run.graph.decision_rule.thresholds
    shifted = thresholds.clone()
    shifted[0, 0] += shift
    runtime = examine(bundle=corrupted(thresholds, shifted))
    assert runtime.first_difference == "thresholds"
    assert tally(runtime, "self_test").different == 4
    assert shift > 0 or tally(runtime, "reasons").different


def test_lost_dropout_fails(examine, corrupted, tiny_run):
    masks = tiny_run.predictor.masks
    runtime = examine(bundle=corrupted(masks, torch.ones_like(masks)))
    assert runtime.first_difference == "probabilities"
    assert tally(runtime, "epistemic").different


def one_level_brighter(photo):
    return np.minimum(photo, 254) + 1


def test_a_decoder_must_be_exact_on_a_plain_file_unless_it_is_a_phones(examine):
    assert examine(device(one_level_brighter)).first_difference == "decode"
    on_a_phone = examine(device(one_level_brighter, phone=True))
    assert on_a_phone.passed
    assert (tally(on_a_phone, "decode").excused, tally(on_a_phone, "decode").largest) == (24, 1)
    assert tally(on_a_phone, "probabilities").compared == tally(on_a_phone, "decode").compared
    assert examine(device(lambda photo: photo[..., ::-1], phone=True)).first_difference == "decode"


def test_a_phone_must_decode_a_lossless_file_exactly(examine, tmp_path):
    Image.fromarray(draw_lesion("nv", 0, 96, 72)[0]).save(tmp_path / "a.jpg", "PNG")
    runtime = examine(device(one_level_brighter, phone=True), images=[tmp_path])
    assert runtime.first_difference == "decode"


@pytest.fixture
def baseline(tiny_run, tiny_bundle, images, tmp_path):
    path = tmp_path / "baseline.json"
    path.write_text(check(tiny_bundle, tiny_run, images=[images]).model_dump_json())
    return path


def test_a_single_string_names_a_bundle_run_baseline_folder_or_runtime(
    tiny_run, tiny_bundle, images, baseline
):
    bundle, options = str(tiny_bundle.path), {"images": str(images), "runtimes": "executorch"}
    assert check(bundle, str(tiny_run.folder.path), **options).images == 24
    assert check(bundle, baseline=str(baseline), **options).images == 24
    photo = str(min(images.iterdir()))
    assert [result.image for result in screen(bundle, photo)] == [photo]


def test_an_excused_decoder_still_holds_the_bundle_to_the_baseline(
    tiny_run, tiny_bundle, corrupted, images, baseline
):
    def on_a_phone(bundle):
        phone = {"phone": device(one_level_brighter, phone=True)}
        return check(bundle, baseline=baseline, images=[images], runtimes=phone).runtimes[0]

    masks = tiny_run.predictor.masks
    assert on_a_phone(tiny_bundle).passed
    assert on_a_phone(corrupted(masks, torch.ones_like(masks))).first_difference == "probabilities"


def test_a_runtimes_refusal_names_no_file_however_its_path_was_spelt(examine, images):
    file = min(images.iterdir())
    refusal = Unreadable(image="", error=f"{file} is too large.")
    refusing = changing(lambda answer, index: answer if index else refusal)
    runtime = examine(refusing, images=[f"{images}/./{file.name}"])
    assert runtime.first_difference == "decode"
    assert file.name not in runtime.model_dump_json()


def test_an_empty_folder_among_others_fails_and_is_named(
    tiny_run, tiny_bundle, images, tmp_path, capsys
):
    assert not check(tiny_bundle, tiny_run, images=[images, tmp_path]).passed
    assert f"{tmp_path} holds no pictures" in capsys.readouterr().err


def test_a_colour_profile_excuses_one_grey_level_and_no_more(examine, tmp_path):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    Image.fromarray(draw_lesion("nv", 0, 96, 72)[0]).save(tmp_path / "a.jpg", icc_profile=profile)
    assert examine(device(one_level_brighter), images=[tmp_path]).passed
    twice = device(lambda photo: one_level_brighter(one_level_brighter(photo)))
    assert examine(twice, images=[tmp_path]).first_difference == "decode"


def test_a_file_that_only_the_desktop_reads_fails(examine):
    refusing = changing(lambda x, index: x if index else Unreadable(image="", error="No TIFF"))
    assert "only the desktop reads it: No TIFF" in examine(refusing).failure


@pytest.mark.parametrize(("count", "jump", "passes"), [(1, 0.01, 1), (2, 0.01, 0), (1, 0.2, 0)])
def test_only_a_rare_small_jump_of_the_heatmap_is_excused(examine, count, jump, passes):
    def change(trace, index):
        heatmap = trace.outputs.heatmap + jump * (index < count)
        return replace(trace, outputs=trace.outputs._replace(heatmap=heatmap))

    assert examine(changing(change)).passed == passes


@pytest.mark.parametrize(("wrong", "stage"), [({}, None), ({"label": "other"}, "result")])
def test_a_runtimes_own_reading_is_checked(examine, tiny_run, wrong, stage):
    def read(trace, _):
        result = tiny_run.signature.result(trace.outputs, 0, "", trace.crop)
        return replace(trace, result=result.model_copy(update=wrong))

    assert examine(changing(read)).first_difference == stage


@pytest.mark.parametrize(
    ("rule", "stage"), [(decide_lesion, None), (lambda x: decide_lesion(x[-1:]), "lesion")]
)
def test_a_runtimes_own_rule_for_lesions_is_checked(examine, tiny_run, rule, stage):
    def run(job):
        session = real.run(job)
        read = [tiny_run.signature.result(x.outputs, 0, "", x.crop) for x in session.answers]
        results = dict(zip(job.images, read, strict=True))
        return replace(
            session,
            answers=[replace(x, result=y) for x, y in zip(session.answers, read, strict=True)],
            lesions=[rule([results[image] for image in lesion]) for lesion in job.lesions],
        )

    assert examine(run).first_difference == stage


@pytest.mark.parametrize("decision", Decision)
def test_a_fault_in_any_decision_is_found_with_one_image(examine, images, decision):
    index = list(Decision).index(decision)

    def change(trace, _):
        wrong = np.where(trace.outputs.decision == index, (index + 1) % 3, trace.outputs.decision)
        return replace(trace, outputs=trace.outputs._replace(decision=wrong))

    assert examine(changing(change), images=min(images.iterdir())).first_difference == "decision"


def test_the_picture_for_a_retake_is_no_darker_than_it_must_be(tiny_run):
    (file,) = pictures_reaching(tiny_run, [AnswerKind.RETAKE]).values()
    assert tiny_run.predict(file).decision is Decision.RETAKE
    assert decode(file).mean() > 32


def test_a_baseline_carries_the_added_pictures(tiny_run, tiny_bundle, images, tmp_path):
    image, baseline = min(images.iterdir()), tmp_path / "baseline.json"
    baseline.write_text(check(tiny_bundle, tiny_run, images=image).model_dump_json())
    report = check(tiny_bundle, baseline=baseline, images=image)
    assert (report.passed, report.images, report.added, report.notes) == (True, 1, 3, ())
    assert all(report.decisions.values())


def test_a_bundle_and_a_baseline_of_format_1_get_their_concern_from_the_probabilities(
    images, tmp_path
):
    stored, image = Path(__file__).parents[1] / "formats/v1", min(images.iterdir())
    report = check(stored / "tiny.dermscreen", stored / "run", images=image)
    assert report.passed
    assert tally(report.runtimes[0], "concern").compared == 4

    old = report.model_dump(mode="json")
    key, expected = next(iter(old["reference"]["images"].items()))
    del expected["outputs"]["concern"], expected["outputs"]["lesion_mask"], expected["crop"]
    del old["reference"]["signature"]["field_crop"], old["reference"]["signature"]["reasons"]
    del old["reference"]["added"]
    old["reference"]["images"] = {key: expected}
    (tmp_path / "old.json").write_text(json.dumps(old))
    report = check(stored / "tiny.dermscreen", baseline=tmp_path / "old.json", images=image)
    assert report.passed
    assert "No picture reached retake" in " ".join(report.notes)


def test_the_budget_judges_all_but_an_emulator(examine):
    assert examine(device(), budget_ms=301).passed
    assert examine(device(), budget_ms=299).first_difference == "latency"
    emulated = examine(device(emulated=True), budget_ms=299)
    assert (emulated.passed, emulated.ratio_to_desktop) == (True, None)


def test_a_lesion_mask_on_its_side_fails(examine):
    def turn(trace, _):
        turned = trace.outputs.lesion_mask.swapaxes(1, 2)
        return replace(trace, outputs=trace.outputs._replace(lesion_mask=turned))

    assert examine(changing(turn), count=1).first_difference == "lesion_mask"


def test_a_runtime_that_cannot_run_fails(examine):
    def absent(job):
        raise RuntimeFailedError("No phone is attached.")

    runtime = examine(absent)
    assert (runtime.passed, runtime.failure) == (False, "No phone is attached.")


def test_the_bundle_of_another_model_fails(examine, corrupted):
    assert "the bundle is model other" in examine(bundle=corrupted(model="other")).failure

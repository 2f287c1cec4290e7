"""The driver, against a stand-in adb and a fixture APK. No phone takes part."""

import json
import os
import signal
import sys
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest

from conformance.runtimes import adb, android
from conformance.runtimes.protocol import Job, RuntimeFailedError, Setup
from toolkit.errors import InputError

pytestmark = pytest.mark.android

RUNNER = {"classes2.dex": "Lorg/dermscreen/conformance/DeviceJob;"}
KERNELS = {"lib/arm64-v8a/libexecutorch.so": ""}
SUMMARY = {"peak_bytes": 123, "lesions": []}
WIRELESS = "adb-B2-x7 (2)._adb-tls-connect._tcp"


@pytest.fixture
def phone(tmp_path, monkeypatch):
    """The folder of a stand-in phone, attached as A1."""
    folder = tmp_path / "phone"
    folder.mkdir()
    (folder / "devices").write_text("A1\tdevice\n")
    (folder / "fault").write_text("")
    script = Path(__file__).with_name("stand_in_adb.py").absolute()
    (folder / "adb").write_text(f'#!/bin/sh\nexec "{sys.executable}" -S "{script}" "$@"\n')
    (folder / "adb").chmod(0o755)
    monkeypatch.delenv("ANDROID_SERIAL", raising=False)
    monkeypatch.setenv("PHONE", str(folder))
    monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)
    return folder


@pytest.fixture
def screen(tiny_bundle, phone, tmp_path):
    def run(images=(), members=RUNNER | KERNELS, device=None):
        with ZipFile(tmp_path / "runner.apk", "w") as apk:
            for name, content in members.items():
                apk.writestr(name, content)
        setup = Setup(reference_app=tmp_path / "runner.apk", device=device)
        return android.run(Job(tiny_bundle, images, setup, repeats=3))

    return run


def replay(phone, *lines):
    (phone / "fault").write_text("replay")
    (phone / "answers.jsonl").write_text("\n".join(map(json.dumps, lines)))


def session_on(hardware):
    return {"device": "Acme 7", "hardware": hardware, "api_level": 34, "cold_start_nanos": 25e7}


def test_a_job_goes_through_the_runner_and_leaves_nothing_behind(
    reference_app, screen, phone, photos, on_desktop
):
    session = screen(photos)

    for actual, expected in zip(session.answers, on_desktop(photos), strict=True):
        assert actual.canvas_sha256 == expected.canvas_sha256
        np.testing.assert_allclose(
            actual.outputs.probabilities, expected.outputs.probabilities[0], atol=1e-4
        )
        assert len(actual.timings) == 3
    assert "not a phone" in session.description
    received = {file.name for file in (phone / "received").iterdir()}
    assert received == {"job.json", "bundle.dermscreen", "0.image", "1.image"}
    assert not (phone / "data").exists()


def test_the_bundle_arrives_unchanged_through_a_shell_that_reads_text(screen, phone, tiny_bundle):
    replay(phone, session_on("qcom"), SUMMARY)

    screen()

    assert (phone / "received/bundle.dermscreen").read_bytes() == tiny_bundle.path.read_bytes()


@pytest.mark.parametrize(("hardware", "is_phone"), [("qcom", True), ("ranchu", False)])
def test_the_devices_facts_are_recorded(screen, phone, hardware, is_phone):
    replay(phone, session_on(hardware), SUMMARY)

    session = screen()

    assert (session.device, session.load_seconds, session.peak_bytes) == ("Acme 7", 0.25, 123)
    assert (session.phone, session.emulated) == (is_phone, not is_phone)


@pytest.mark.parametrize(("option", "variable"), [(WIRELESS, "A1"), (None, WIRELESS)])
def test_one_of_several_devices_can_be_chosen(screen, phone, monkeypatch, option, variable):
    (phone / "devices").write_text(f"A1\tunauthorized\n{WIRELESS}\tdevice\n")
    replay(phone, session_on("qcom"), SUMMARY)
    monkeypatch.setenv("ANDROID_SERIAL", variable)

    screen(device=option)

    assert (phone / "chosen").read_text() == WIRELESS


def test_no_photo_goes_to_another_phone_than_android_serials(screen, phone, photos, monkeypatch):
    monkeypatch.setenv("ANDROID_SERIAL", "C3")

    with pytest.raises(RuntimeFailedError, match="C3 is not attached"):
        screen(photos)

    assert not (phone / "chosen").exists()


def test_a_second_job_leaves_the_first_ones_photos_alone(screen, phone):
    (phone / "data/no_backup").mkdir(parents=True)
    (phone / "data/no_backup/0.image").touch()

    with adb.find_device(None).reserved(), pytest.raises(InputError, match="to the device A1"):
        screen()

    assert (phone / "data/no_backup/0.image").exists()


def test_what_a_killed_run_left_is_removed_first(screen, phone):
    (phone / "data/no_backup").mkdir(parents=True)
    (phone / "data/no_backup/7.image").touch()
    replay(phone, session_on("qcom"), SUMMARY)

    screen()

    assert not (phone / "received/7.image").exists()


@pytest.mark.parametrize(
    ("devices", "choice", "message"),
    [
        ("", None, "No Android device is attached"),
        ("A1\tdevice\nB2\tdevice\n", None, "A1, B2. Choose one with --device"),
        ("A1\tdevice\n", "C3", "C3 is not attached. These are: A1"),
        ("A1\tunauthorized\n", None, "allow USB debugging"),
        ("A1\toffline\n", None, "'offline'. Plug it in again"),
        ("A1\tno permissions (user in plugdev group)\n", None, "udev rule"),
    ],
)
def test_no_usable_device_is_explained(screen, phone, devices, choice, message):
    (phone / "devices").write_text(devices)

    with pytest.raises(RuntimeFailedError, match=message):
        screen(device=choice)


def test_a_missing_adb_is_explained(screen, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("ANDROID_HOME", raising=False)

    with pytest.raises(RuntimeFailedError, match="needs adb"):
        screen()


@pytest.mark.parametrize(
    ("members", "message"),
    [(RUNNER, "lacks ExecuTorch's native library"), (KERNELS, "not the SDK's instrumentation")],
)
def test_an_apk_that_cannot_do_the_job_never_reaches_the_device(screen, phone, members, message):
    with pytest.raises(RuntimeFailedError, match=message):
        screen(members=members)

    assert not (phone / "chosen").exists()


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("32-bit", "NO_MATCHING_ABIS"),
        ("crash", "Process crashed"),
        ("exception", "FileNotFoundException"),
        ("hang", "Storing a file on A1 was stopped after 3 s"),
    ],
)
def test_a_failure_is_reported_and_the_device_is_left_clean(
    screen, phone, photos, monkeypatch, fault, message
):
    (phone / "fault").write_text(fault)
    if fault == "hang":
        monkeypatch.setattr(adb, "COMMAND_SECONDS", 3)

    with pytest.raises(RuntimeFailedError, match=message):
        screen(photos)

    assert not (phone / "data").exists()


def test_a_failed_self_test_on_the_device_is_a_failure(screen, phone):
    replay(phone, {"refusal": "bundle.dermscreen fails its self-test"})

    with pytest.raises(RuntimeFailedError, match="fails its self-test"):
        screen()


def test_a_model_that_fails_midway_is_a_failure(screen, phone, photos):
    replay(phone, session_on("qcom"), {"refusal": "ExecuTorch can't run this model"})

    with pytest.raises(RuntimeFailedError, match="can't run this model"):
        screen(photos)


@pytest.mark.parametrize("lines", [[], [session_on("qcom")], [session_on("qcom"), {"other": 1}]])
def test_answers_that_cannot_be_read_are_a_failure(screen, phone, photos, lines):
    replay(phone, *lines)

    with pytest.raises(RuntimeFailedError, match="cut short, or come from another release"):
        screen(photos)


@pytest.fixture
def default_signals():
    """As in a terminal. A job in the background inherits some as ignored."""
    handlers = {
        signal.SIGINT: signal.default_int_handler,
        signal.SIGTERM: signal.SIG_DFL,
        signal.SIGHUP: signal.SIG_DFL,
    }
    before = {number: signal.signal(number, handler) for number, handler in handlers.items()}
    yield handlers
    for number, handler in before.items():
        signal.signal(number, handler)


@pytest.mark.parametrize(
    ("name", "ending"),
    [("SIGINT", KeyboardInterrupt), ("SIGTERM", SystemExit), ("SIGHUP", SystemExit)],
)
def test_a_stopped_job_erases_its_photos(screen, phone, photos, default_signals, name, ending):
    (phone / "fault").write_text(name)

    with pytest.raises(ending):
        screen(photos)

    assert (phone / "received/1.image").exists()
    assert not (phone / "data").exists()
    assert {number: signal.getsignal(number) for number in default_signals} == default_signals


@pytest.mark.parametrize(
    ("faults", "ending", "cause"),
    [
        ("unplugged", RuntimeFailedError, "The Kotlin runner on A1 failed"),
        ("replay stuck", RuntimeFailedError, "DELETE_FAILED"),
        ("unplugged SIGINT", KeyboardInterrupt, None),
    ],
)
def test_the_user_is_told_when_photos_could_not_be_erased(
    screen, phone, photos, default_signals, capsys, faults, ending, cause
):
    replay(phone)
    (phone / "fault").write_text(faults)

    with pytest.raises(ending, match=cause):
        screen(photos)

    assert (
        "Erase them with `adb -s A1 uninstall org.dermscreen.sdk.test`" in capsys.readouterr().err
    )

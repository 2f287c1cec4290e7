"""One turn of a programme: from the app, through the desktop, and back to the app."""

import csv
import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec
from PIL import Image

import mobile_export.cli
import toolkit.cli
from conformance.runtimes import checkout
from conformance.runtimes.protocol import RuntimeFailedError
from mobile_export.signing import as_pem
from toolkit.data.synthetic import draw_lesion

pytestmark = pytest.mark.android


@pytest.fixture
def phone(tmp_path):
    """Do a job on a new phone, through the app's screens under Robolectric."""
    try:
        app = checkout.find_reference_app(None)
    except RuntimeFailedError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"The app was left out. {error}")
    checkout.make(app, "app-runner")

    def report(name, **job):
        (folder := tmp_path / name).mkdir()
        (folder / "job.json").write_text(json.dumps(job, default=str))
        options = f"-Ddermscreen.job={folder}", f"-Djava.io.tmpdir={folder}"
        command = [app / "scripts/robolectric", "org.dermscreen.app.ClinicJob", *options]
        done = subprocess.run([*command, "-XX:TieredStopAtLevel=1"], capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return json.loads((folder / "report.json").read_bytes())

    return report


def run(program, *words):
    done = CliRunner().invoke(program.main, list(map(str, words)), catch_exceptions=False)
    assert done.exit_code == 0, done.stderr
    return done.stdout


def write_keys(private, public):
    key = ec.generate_private_key(ec.SECP256R1())
    form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    private.write_bytes(key.private_bytes(*form, serialization.NoEncryption()))
    public.write_text(as_pem(key.public_key()))


def test_cases_and_their_biopsies_become_a_signed_model_on_the_phone(
    phone, tiny_run, tiny_bundle, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    truths = {f"P{number}": "mel" if number % 2 else "nv" for number in range(16)}
    cases = []
    for number, (patient, label) in enumerate(truths.items()):
        file = tmp_path / f"{patient}.png"
        Image.fromarray(draw_lesion(label, 6000 + number, 96, 72)[0]).save(file)
        time = f"2026-03-{1 + number:02}T09:41:07+03:00"
        cases.append({"photos": [file], "patient": patient, "health_worker": "Ana", "time": time})
    Image.new("RGB", (96, 72)).save("dark.png")
    cases[0]["photos"].insert(0, tmp_path / "dark.png")
    export, old = tmp_path / "cases.zip", tiny_bundle.path
    shared = phone("clinic", bundles=[old], clinic="Hill", cases=cases, export=export)["referrals"]

    model = tiny_run.folder.path
    words = "--model", model, "--audit", 1, "--out", "worklist", "--json"
    listed = list(map(json.loads, run(toolkit.cli, "triage", export, *words).splitlines()))
    assert {x["patient"] for x in listed} == set(truths)
    assert {x["action"] for x in listed} >= {"urgent", "audit"}

    # The laboratory quotes each referral's code, and the audit is typed into the worklist.
    patients = {x["code"]: x["patient"] for x in listed}
    codes = [re.search(r"\w{3}-\w{3}-\w{3}", text)[0] for text in shared]
    referred = [x["code"] for x in listed if not x["cleared"] and x["decision"] != "retake"]
    assert set(referred) <= set(codes)
    biopsies = [f"{code.lower()},{truths[patients[code]]}" for code in referred[1:]]
    Path("biopsies.csv").write_text("\n".join(["Case code,Histology", *biopsies]))
    with Path("worklist/worklist.csv").open(encoding="utf-8-sig", newline="") as file:
        audits = [row for row in csv.DictReader(file) if row["action"] == "audit"]
    with Path("audit.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, audits[0])
        writer.writeheader()
        writer.writerows(row | {"outcome": truths[row["patient"]]} for row in audits)
    outcomes = "--outcomes", "biopsies.csv", "--outcomes", "audit.csv"

    review = json.loads(run(toolkit.cli, "monitor", "worklist", export, *outcomes, "--json"))
    assert [review["programme"]["overall"][x] for x in ("lesions", "photos")] == [16, 17]
    assert [x["code"] for x in review["referrals_without_outcome"]] == referred[:1]
    missed = sum(truths[row["patient"]] == "mel" for row in audits)
    assert review["missed_cancers"]["estimate"] == missed

    run(toolkit.cli, "calibrate", model, "--data", export, *outcomes, "--out", "local")
    local = toolkit.load("local")
    assert local.metrics().images == len(biopsies) + len(audits)
    key, public, new = (tmp_path / name for name in ("key.pem", "public.pem", "new.dermscreen"))
    write_keys(key, public)
    words = "--target", "executorch", "--name", "Hill, spring", "--sign", key, "--out", new
    run(mobile_export.cli, "local", *words)

    imports = phone("roll-out", public_key=public, bundles=[old, new])["imports"]
    assert [x["accepted"] for x in imports] == [False, True]
    assert imports[1]["model"] == local.signature.model != tiny_run.signature.model

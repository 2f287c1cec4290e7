"""What the worklist shows of a photo, and what it and the monitor say of a retake."""

import base64
import io
import re
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

from toolkit.data.synthetic import draw_lesion
from toolkit.programme.pages import render_monitor
from toolkit.programme.retakes import describe_cause
from toolkit.programme.review import review
from toolkit.programme.thumbnails import GRID
from toolkit.screening.result import LEARNED_CHECKS, Reason
from toolkit.workflows.triage import triage

FORMAT_1_RUN = Path(__file__).parents[2] / "formats" / "v1" / "run"


def framed(pixels):
    """Return the file of `pixels` between black bars."""
    file = io.BytesIO()
    Image.fromarray(np.pad(pixels, ((60, 20), (0, 0), (0, 0)))).save(file, "PNG")
    return file.getvalue()


def shown(triaged):
    """Return the size of each picture on the page, and the points of each outline."""
    page = triaged.page.read_text(encoding="utf-8")
    files = map(base64.b64decode, re.findall(r'base64,([^"]+)', page))
    paths = re.findall(r"M([\d ]+)Z", page)
    lines = [np.array(path.split(), np.int32).reshape(-1, 2) for path in paths]
    return [Image.open(io.BytesIO(file)).size for file in files], lines


def test_the_worklist_shows_the_crop_and_outlines_the_lesion_in_it(tiny_run, tmp_path):
    pixels, mask = draw_lesion("nv", 7000, 96, 72)
    (tmp_path / "a.png").write_bytes(framed(pixels))

    sizes, lines = shown(triage(tmp_path / "a.png", tiny_run, tmp_path / "out", audit=1))

    drawn = cv2.fillPoly(np.zeros((GRID, GRID), np.uint8), lines, 1) > 0
    lesion = cv2.resize(mask, (GRID, GRID)) > 127
    assert sizes == [(96, 72)]
    assert (drawn & lesion).sum() / (drawn | lesion).sum() > 0.6


def test_a_run_of_format_1_shows_the_whole_photo_and_no_outline(tmp_path):
    (tmp_path / "a.png").write_bytes(framed(draw_lesion("nv", 7000, 96, 72)[0]))

    done = triage(tmp_path / "a.png", FORMAT_1_RUN, tmp_path / "out", audit=1)

    assert shown(done) == ([(96, 152)], [])
    assert "Show outlines" not in done.page.read_text(encoding="utf-8")


def test_the_apps_photo_keeps_the_phones_crop(case, export, jpegs, tiny_run, tmp_path, monkeypatch):
    monkeypatch.setitem(jpegs, "framed", [framed(draw_lesion("nv", 7000, 96, 72)[0])])

    done = triage(export("a.zip", [case(1, "refer")], "framed"), tiny_run, tmp_path / "out")

    assert shown(done)[0] == [(96, 152)]


def test_a_retake_gets_the_advice_for_its_last_photo_and_no_outline(
    case, export, tiny_run, tmp_path
):
    failed = case(1, "retake", "retake", decision="retake", urgent=False)
    failed["photos"][1]["result"]["reasons"] = ["high_entropy", "haze", "blank"]

    done = triage(export("a.zip", [failed]), tiny_run, tmp_path / "out")

    page = done.page.read_text(encoding="utf-8")
    assert re.findall("<li>(.*?)</li>", page) == [Reason.HAZE.advice]
    assert shown(done)[1] == []


@pytest.mark.parametrize("reason", [*LEARNED_CHECKS, Reason.TOO_SMALL])
def test_the_monitor_has_a_remedy_for_each_reason_to_retake(reason, lesion):
    random = np.random.default_rng(0)
    lesions = [lesion(random, day, "retake", (reason,)) for day in range(20)]

    done = review(lesions, {}, {}, [])

    (alarm,) = done.alarms
    cause = describe_cause(reason)
    assert alarm.advice == cause.remedy != describe_cause("unheard_of").remedy
    assert f"</i>{cause.name}</li>" in render_monitor(done)

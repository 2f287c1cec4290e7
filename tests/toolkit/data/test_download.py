import hashlib
import io
import random
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import toolkit
from toolkit.data import download as remote
from toolkit.data.download import RemoteFile, Server, download_files
from toolkit.errors import CheckError, InputError
from toolkit.storage import locked, private_folder

IMAGE = random.Random(0).randbytes(400_000)
TABLE = b"image,dx\na,nv\n"
REFUSALS = {
    "challenge": (202, b"<html><script>solve()</script><p>Are you\n a robot?\x1b</p></html>"),
    "login": (200, b"<p>Log in to the clinic's network</p>"),
    "empty": (204, b""),
    "guestbook": (400, b'{"status":"ERROR","message":"Sign the guestbook"}'),
}


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, body in members.items():
            archive.writestr(name, body)
    return content.getvalue()


class Handler(BaseHTTPRequestHandler):
    """Serves `server.files`, and spoils one answer for each of `server.faults`."""

    def do_GET(self):
        fault = self.server.faults.pop(0) if self.server.faults else None
        start = 0 if fault == "no ranges" else int(self.headers["Range"][6:-1])
        self.server.asked.append((self.path[1:], start))
        if self.headers["User-Agent"].startswith("python-requests"):  # As Dataverse has done.
            self.send_error(403)
            return
        if fault == "busy" or self.path[1:] not in self.server.files:
            self.send_error(503)
            return
        if fault in REFUSALS:
            status, body = REFUSALS[fault]
            self.send_response(status)
            if body.startswith(b"<"):
                self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            self.wfile.write(body)
            return
        body = self.server.files[self.path[1:]][start:]
        body = {"corrupt": body[:-200] + bytes(200), "endless": body * 2}.get(fault, body)
        self.send_response(206 if start else 200)
        if fault != "close quietly":
            self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:150_000] if fault in ("cut", "stall", "close quietly") else body)
        if fault == "stall":
            self.server.done.wait()

    def log_message(self, *_):
        pass


class Site(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.files = {"images.zip": zipped({"a.jpg": IMAGE, "__MACOSX/._a": b""}), "t.csv": TABLE}
        self.faults, self.asked, self.done = [], [], threading.Event()

    def download(self, folder, *others):
        files = [
            RemoteFile(name, name, len(body), hashlib.md5(body).hexdigest())
            for name, body in self.files.items()
            if name not in [other.name for other in others]
        ]
        server = Server(f"http://127.0.0.1:{self.server_port}", 0.5, pause_seconds=0, tries=3)
        download_files([*others, *files], folder, server)


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Site() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.done.set()
        server.shutdown()


def contents(folder):
    files = [p for p in folder.rglob("*") if p.is_file() and p.name not in (".gitignore", ".lock")]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


@pytest.mark.parametrize(
    "faults",
    [[], ["busy", "busy"], ["corrupt"], ["endless"], ["cut", "no ranges"], ["cut", "corrupt"]],
)
def test_the_files_arrive_whole_despite_faults(site, tmp_path, faults):
    site.faults = list(faults)
    site.download(tmp_path)
    assert contents(tmp_path) == {"images/a.jpg": IMAGE, "t.csv": TABLE}


@pytest.mark.parametrize("fault", ["cut", "stall", "close quietly"])
def test_a_broken_transfer_goes_on_where_it_stopped(site, tmp_path, fault):
    site.faults = [fault]
    site.download(tmp_path)
    assert 100_000 < site.asked[1][1] <= 150_000
    assert contents(tmp_path)["images/a.jpg"] == IMAGE


def test_a_later_call_resumes_and_a_finished_one_fetches_nothing(site, tmp_path):
    site.faults = ["cut", "busy", "busy", "busy"]
    with pytest.raises(CheckError, match="run the command again"):
        site.download(tmp_path)
    assert list(tmp_path.glob("[!.]*")) == []
    site.asked.clear()
    site.download(tmp_path)
    site.download(tmp_path)
    assert [(name, start > 0) for name, start in site.asked] == [("images.zip", 1), ("t.csv", 0)]
    assert contents(tmp_path) == {"images/a.jpg": IMAGE, "t.csv": TABLE}


@pytest.mark.parametrize(
    ("fault", "answer"),
    [
        ("challenge", r"202 Accepted \(Are you a robot\?\\x1b\)\."),
        ("login", "200 OK .Log in"),
        ("empty", r"204 No Content\."),
        ("guestbook", "400 Bad Request .*Sign the guestbook"),
    ],
)
def test_a_refusal_is_passed_on_and_keeps_what_has_arrived(site, tmp_path, fault, answer):
    site.faults = ["cut", fault, fault, fault]
    with pytest.raises(CheckError, match=f"the server answered {answer}") as refusal:
        site.download(tmp_path)
    assert "connection" not in str(refusal.value)
    site.download(tmp_path)
    assert site.asked[4][1] == site.asked[1][1] > 100_000
    assert contents(tmp_path)["images/a.jpg"] == IMAGE


def test_a_data_set_is_downloaded_by_name_with_its_credit(site, tmp_path, monkeypatch, capsys):
    table = RemoteFile("t.csv", "t.csv", len(TABLE), hashlib.md5(TABLE).hexdigest())
    monkeypatch.setattr(remote, "HAM10000", [table])
    mirror = f"http://127.0.0.1:{site.server_port}"
    assert toolkit.download("HAM10000", str(tmp_path), mirror) == tmp_path
    assert contents(tmp_path) == {"t.csv": TABLE}
    assert "Tschandl" in capsys.readouterr().err
    with pytest.raises(InputError, match="The only one is ham10000"):
        toolkit.download("other", tmp_path, mirror)


def test_a_file_that_stays_corrupt_is_refused_and_deleted(site, tmp_path):
    site.faults = ["corrupt", "corrupt"]
    with pytest.raises(CheckError, match=r"images\.zip .* checksum"):
        site.download(tmp_path)
    assert contents(tmp_path) == {}


@pytest.mark.parametrize("name", ["../../escaped", "..\\escaped", "{folder}/escaped"])
def test_a_member_cannot_leave_its_folder(site, tmp_path, name):
    site.files["images.zip"] = zipped({name.format(folder=tmp_path): b"x"})
    with pytest.raises(CheckError, match="leads out of its folder"):
        site.download(tmp_path / "data")
    assert contents(tmp_path) == {}


def test_an_optional_file_that_stays_corrupt_is_left_for_a_later_call(site, tmp_path, capsys):
    whole = zipped({"a.png": IMAGE})
    md5 = hashlib.md5(whole).hexdigest()
    masks = RemoteFile("masks.zip", "masks.zip", len(whole), md5, optional=True)
    site.files["masks.zip"] = whole[:1000] + bytes(10) + whole[1010:]
    site.download(tmp_path, masks)
    assert "can be used without it" in capsys.readouterr().err
    assert set(contents(tmp_path)) == {"images/a.jpg", "t.csv"}
    site.files["masks.zip"] = whole
    site.download(tmp_path, masks)
    assert contents(tmp_path)["masks/a.png"] == IMAGE


def test_a_folder_with_other_files_is_left_alone(site, tmp_path):
    (tmp_path / "thesis.txt").write_bytes(b"mine")
    with pytest.raises(InputError, match="not an empty folder"):
        site.download(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.txt"]


def test_a_second_download_into_one_folder_is_refused(site, tmp_path):
    with locked(private_folder(tmp_path)), pytest.raises(InputError, match="Another command"):
        site.download(tmp_path)

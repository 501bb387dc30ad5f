"""Downloads, from a server on loopback that offers the sample as if it were a release."""

import hashlib
import os
import signal
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import recdiv as rd
from recdiv.data import download
from recdiv.data.loading import SAMPLE
from recdiv.data.sources import RELEASES

ZIP = SAMPLE.read_bytes()
LOOSE = {"ratings.dat": b"1::007::9::5\n2::007::0::6\n", "movies.dat": b"007::Spy (1962)::Action\n"}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        fault = self.server.fault
        self.server.asked.append(self.path)
        self.send_response(404 if fault == "missing" else 200)
        body = LOOSE.get(self.path[1:], ZIP)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        half = ZIP[: len(ZIP) // 2]
        self.wfile.write({"cut": half, "stall": half, "altered": ZIP[::-1]}.get(fault, body))
        if fault == "stall":
            self.server.finished.wait()

    def log_message(self, *args):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch, no_real_downloads):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.fault, server.asked, server.finished = None, [], threading.Event()
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setattr(download, "GROUPLENS", f"http://127.0.0.1:{server.server_port}")
        for file, body in {"ml-1m.zip": ZIP, **LOOSE}.items():
            monkeypatch.setitem(download.CHECKSUMS, file, hashlib.sha256(body).hexdigest())
        monkeypatch.setitem(RELEASES, "ml-1m", 100_004)
        monkeypatch.setitem(RELEASES, "movietweetings", 2)
        monkeypatch.setenv("RECDIV_DATA", str(tmp_path))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server
        server.finished.set()
        server.shutdown()


def test_one_download_with_progress(server, capsys):
    assert [rd.load("ml-1m").name, len(rd.load("ml-1m"))] == ["ml-1m", 100_004]
    assert server.asked == ["/ml-1m.zip"]
    printed = capsys.readouterr()
    assert printed.out == ""
    assert "100%" in printed.err


@pytest.mark.parametrize("fault", ["cut", "missing"])
def test_a_failure_says_where_to_put_the_file(server, tmp_path, fault):
    server.fault = fault
    with pytest.raises(rd.RecdivError, match="the download of ml-1m failed") as error:
        rd.load("ml-1m")
    assert str(error.value).endswith(f"ml-1m.zip by hand and save it as {tmp_path / 'ml-1m.zip'}")
    assert not list(tmp_path.iterdir())
    (tmp_path / "ml-1m.zip").write_bytes(ZIP)
    assert len(rd.load("ml-1m")) == 100_004
    assert len(server.asked) == 1


def test_a_release_that_has_changed_upstream(server, tmp_path):
    server.fault = "altered"
    with pytest.raises(rd.RecdivError, match=r"changed upstream.*ml-1m\.zip by hand and give its"):
        rd.load("ml-1m")
    assert not list(tmp_path.iterdir())


def test_loose_files_are_fetched_only_where_missing(server, tmp_path):
    assert rd.load("movietweetings").to_frame()["item"].tolist() == ["007", "007"]
    (tmp_path / "movietweetings" / "movies.dat").unlink()
    assert len(rd.load("movietweetings")) == 2
    assert server.asked == ["/ratings.dat", "/movies.dat", "/movies.dat"]


def test_options_that_drop_ratings_suit_a_release(server):
    assert len(rd.load("ml-1m", min_ratings=10)) < 100_004


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX modes")
def test_others_can_read_a_download(server, tmp_path):
    rd.load("ml-1m")
    assert (tmp_path / "ml-1m.zip").stat().st_mode & 0o044 == 0o044


def test_nowhere_to_store_a_download(server, tmp_path, monkeypatch):
    def refuse(*args, **kwargs):
        raise PermissionError(13, "Permission denied")

    message = r"^cannot store ml-1m .*set RECDIV_DATA[^\n]*$"
    monkeypatch.setattr("tempfile.NamedTemporaryFile", refuse)  # a mode would not stop root
    with pytest.raises(rd.RecdivError, match=message):
        rd.load("ml-1m")
    (tmp_path / "ml-1m.zip").write_bytes(ZIP)
    assert len(rd.load("ml-1m")) == 100_004
    monkeypatch.setenv("RECDIV_DATA", "~/data")
    monkeypatch.setattr(os.path, "expanduser", lambda path: path)  # as with no home folder
    with pytest.raises(rd.RecdivError, match=message):
        rd.load("ml-1m")
    assert not server.asked


def test_half_a_zip_is_fetched_again(server, tmp_path):
    (tmp_path / "ml-1m.zip").write_bytes(ZIP[:1000])
    server.fault = "missing"
    with pytest.raises(rd.RecdivError, match=r"ml-1m\.zip is damaged"):
        rd.load("ml-1m")
    server.fault = None
    assert len(rd.load("ml-1m")) == 100_004


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("how", ["SIGINT", "SIGKILL"])
def test_an_interrupted_download_is_not_taken_for_data(server, tmp_path, how):
    server.fault = "stall"
    code = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler);"
        f"from recdiv.data import download; download.GROUPLENS = {download.GROUPLENS!r};"
        "download.fetch('ml-1m')"
    )
    with subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.DEVNULL) as process:
        while not (server.asked and any(file.stat().st_size for file in tmp_path.iterdir())):
            assert process.poll() is None
            time.sleep(0.01)
        process.send_signal(getattr(signal, how))
    assert process.returncode != 0
    assert not (tmp_path / "ml-1m.zip").exists()
    server.fault = None
    assert len(rd.load("ml-1m")) == 100_004
    assert len(server.asked) == 2

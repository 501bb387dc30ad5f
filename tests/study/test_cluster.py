"""A real Dask scheduler and two worker processes, on loopback."""

import json
import os
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from pandas.testing import assert_frame_equal

import recdiv as rd
from recdiv import cli
from recdiv.publish import build as building
from tiny_book import tiny_book, write_page

distributed = pytest.importorskip("distributed")
MODELS = [rd.PCF(), rd.PCF(0.5), rd.SVD(), rd.DiversityMatched()]


@pytest.fixture
def cluster(tmp_path):
    """Each worker has a cache of its own, as it would on another machine."""
    processes, file = [], tmp_path / "scheduler.json"

    def start(role, name, *options):
        command = [sys.executable, "-m", f"distributed.cli.dask_{role}", "--host", "127.0.0.1"]
        command += [
            "--no-dashboard",
            "--dashboard-address",
            "127.0.0.1:0",
            "--scheduler-file",
            file,
        ]
        environment = os.environ | {"RECDIV_CACHE": str(tmp_path / name), "RECDIV_THREADS": "1"}
        processes.append(
            subprocess.Popen([*command, *options], env=environment, stderr=subprocess.DEVNULL)
        )

    try:
        start("scheduler", "scheduler", "--port", "0")
        for name in ("first", "second"):
            start("worker", name, "--nthreads", "1", "--no-nanny", "--local-directory", tmp_path)
        with distributed.Client(scheduler_file=str(file), timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
        yield SimpleNamespace(
            address=json.loads(file.read_text())["address"],
            first=processes[1],
            done=lambda name: len(list((tmp_path / name).rglob("*.pickle"))),
        )
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.mark.parametrize("kill", [False, True])
def test_a_cluster_gives_the_local_numbers_even_if_a_worker_dies(
    cluster, kill, monkeypatch, tmp_path
):
    data = rd.load()
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(rd.evaluate, MODELS, data, scheduler=cluster.address)
        if kill:
            while not cluster.done("first") and not running.done():
                time.sleep(0.01)
            assert not running.done()
            cluster.first.kill()
        remote = running.result(timeout=300)
    assert cluster.done("first") > 0
    assert cluster.done("first") + cluster.done("second") >= 20 > cluster.done("first")
    monkeypatch.setenv("RECDIV_CACHE", str(tmp_path / "local"))
    assert_frame_equal(remote, rd.evaluate(MODELS, data), check_exact=True)


def build_on(address, folder, monkeypatch):
    """Run `recdiv build --scheduler` on a book with one experiment, and return the exit code."""
    root = tiny_book(folder / "source")
    experiment = "show.table(rd.evaluate([rd.GlobalRanking()], rd.load()), 'first', 'A caption')"
    write_page(root, "part/01-first", "import recdiv as rd", experiment)
    monkeypatch.setitem(building.build.__kwdefaults__, "root", root)
    options = ["--only", "first", "--out", str(folder / "out"), "--scheduler", address]
    monkeypatch.setattr(sys, "argv", ["recdiv", "build", *options])
    with pytest.raises(SystemExit) as stop:
        cli.main()
    return stop.value.code


def test_a_build_sends_its_folds_to_the_cluster(cluster, tmp_path, monkeypatch):
    assert not build_on(cluster.address, tmp_path, monkeypatch)
    assert cluster.done("first") + cluster.done("second") >= 5
    assert "GlobalRanking,precision," in (tmp_path / "out/html/results/first.csv").read_text()


def test_a_silent_address_is_refused_before_any_kernel(tmp_path, monkeypatch):
    monkeypatch.delattr(building, "execute")
    with socket.socket() as reserved:  # bound, so that nobody else listens there
        reserved.bind(("127.0.0.1", 0))
        address = "tcp://{}:{}".format(*reserved.getsockname())
        message = build_on(address, tmp_path, monkeypatch)
    assert message == f"Error: no Dask scheduler answers at {address!r}"
    assert not (tmp_path / "out").exists()

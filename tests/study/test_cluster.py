"""A real Dask scheduler and two worker processes, on loopback."""

import json
import os
import socket
import subprocess
import sys
from contextlib import suppress

import pytest
from pandas.testing import assert_frame_equal

import made_up
import recdiv as rd
from recdiv import cli
from recdiv.models import user_based
from recdiv.publish import build as building
from recdiv.study import cache
from tiny_book import tiny_book, write_page

distributed = pytest.importorskip("distributed")
DATA = made_up.dataset(users=70)


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder, processes = tmp_path_factory.mktemp("cluster"), []

    def start(role, *options):
        command = [sys.executable, "-m", f"distributed.cli.dask_{role}", "--host=127.0.0.1"]
        command += ["--no-dashboard", "--dashboard-address=127.0.0.1:0", "--scheduler-file", file]
        processes.append(subprocess.Popen([*command, *options], stderr=subprocess.DEVNULL))

    file = folder / "scheduler.json"
    try:
        start("scheduler", "--port=0")
        for _ in range(2):
            start("worker", "--nthreads=1", "--no-nanny", "--local-directory", folder)
        with distributed.Client(scheduler_file=str(file), timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
        yield json.loads(file.read_text())["address"]
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.mark.parametrize("kill", [False, True])
def test_a_cluster_gives_the_local_numbers_even_if_a_worker_dies(address, kill, tmp_path):
    class Watched(rd.GlobalRanking):
        """Leaves a file for each process that fits it. The first to find a fuse dies."""

        def fit(self, data):
            (tmp_path / f"{os.getpid()}.fitted").touch()
            with suppress(FileNotFoundError):
                (tmp_path / "fuse").unlink()
                os._exit(1)

    if kill:
        (tmp_path / "fuse").touch()
    models = [rd.PCF(), rd.SVD(), rd.DiversityMatched(), Watched()]
    options = {"metrics": {"first": lambda lists, *_: lists[:, 0]}}
    remote = rd.evaluate(models, DATA, scheduler=address, **options)
    fitters = {int(file.stem) for file in tmp_path.glob("*.fitted")}
    assert os.getpid() not in fitters
    assert len(fitters) >= 1 + kill
    assert not (tmp_path / "fuse").exists()
    assert_frame_equal(remote, rd.evaluate(models, DATA, **options), check_exact=True)


def test_a_replaced_equation_is_not_lost_on_the_way_to_a_cluster(address, monkeypatch):
    monkeypatch.setattr(user_based, "blend", lambda alpha, by_diversity, by_ratings: by_ratings)
    results = rd.compare([rd.PCF(), rd.UBCF()], DATA, first=1, scheduler=address)
    assert results.difference("PCF", "UBCF", "mae").mean == 0


def test_an_error_on_a_worker_is_the_same_one_line(address):
    with pytest.raises(rd.RecdivError, match="no 'seller'"):
        rd.compare(rd.Triangle("seller"), DATA, scheduler=address)


def test_a_worker_with_other_code_is_refused(address, monkeypatch):
    monkeypatch.setattr(cache, "code_version", "another".lower)
    with pytest.raises(rd.RecdivError, match="another version"):
        rd.compare(rd.Random(), DATA, scheduler=address)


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


def test_a_build_sends_its_folds_to_the_cluster(address, tmp_path, monkeypatch):
    with distributed.Client(address) as client, distributed.get_task_stream(client) as stream:
        assert not build_on(address, tmp_path, monkeypatch)
    assert sum("work" in str(task["key"]) for task in stream.data) == 5
    assert "GlobalRanking,precision," in (tmp_path / "out/html/results/first.csv").read_text()


def test_a_silent_address_is_refused_before_any_kernel(tmp_path, monkeypatch):
    monkeypatch.delattr(building, "execute")
    patient = distributed.Client
    monkeypatch.setattr(
        distributed, "Client", lambda address, timeout: patient(address, timeout=0.3)
    )
    with socket.socket() as reserved:  # bound, so that nobody else listens there
        reserved.bind(("127.0.0.1", 0))
        address = "tcp://{}:{}".format(*reserved.getsockname())
        message = build_on(address, tmp_path, monkeypatch)
    assert message == f"Error: no Dask scheduler answers at {address!r}"
    assert not (tmp_path / "out").exists()

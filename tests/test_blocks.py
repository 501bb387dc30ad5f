"""Threads, Ctrl-C and the memory guards."""

import os
import signal
import subprocess
import sys
import threading
import time
import tracemalloc
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import made_up
import recdiv as rd
from recdiv import blocks
from recdiv.report.terminal import described

GB = 10**9


@pytest.mark.parametrize("threads", ["0", "two", "1.5"])
def test_a_bad_number_of_threads_is_named(threads, monkeypatch):
    monkeypatch.setenv("RECDIV_THREADS", threads)
    with pytest.raises(rd.RecdivError, match="RECDIV_THREADS"):
        rd.Random().fit(rd.example()).recommend()


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
@pytest.mark.parametrize("threads", ["1", "2"])
def test_ctrl_c_waits_neither_for_other_blocks_nor_for_the_end_of_a_slow_one(threads, monkeypatch):
    done = []

    class Slow(rd.Reranker):
        def choose(self, user, pool, relevance, n):
            if user == 3:
                signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            time.sleep(0.01)
            done.append(user)
            return pool[:n]

    monkeypatch.setenv("RECDIV_THREADS", threads)
    model = Slow().fit(made_up.dataset(users=1000))
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)  # background jobs ignore it
    try:
        with pytest.raises(KeyboardInterrupt):
            model.recommend()
    finally:
        signal.signal(signal.SIGINT, usual)
    assert len(done) < model.block_size / 2
    assert len(model.recommend(2, [100])) == 2


@pytest.mark.parametrize(
    ("membership", "limits", "room"),
    [
        ("0::/a/b", {"a/b/memory.max": "max", "a/memory.max": 30 * GB, "memory.max": 50 * GB}, 30),
        ("0::/not/mounted", {"memory.max": 40 * GB}, 40),
        ("5:cpu:/x\n4:memory:/a", {"memory/a/memory.limit_in_bytes": 20 * GB}, 20),
        ("4:memory:/", {"memory/memory.limit_in_bytes": 2**63 - 4096}, 900),
        ("0::/a", {"other/memory.max": GB}, 900),
    ],
)
def test_the_guard_sees_a_control_groups_limit(membership, limits, room, monkeypatch, tmp_path):
    for name, text in {"cgroup": membership, **limits}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    monkeypatch.setattr(blocks, "OWN_GROUPS", tmp_path / "cgroup")
    monkeypatch.setattr(blocks, "GROUPS", tmp_path)
    process = SimpleNamespace(memory_info=lambda: SimpleNamespace(rss=2 * GB))
    monkeypatch.setattr(blocks.psutil, "Process", lambda: process)
    monkeypatch.setattr(
        blocks.psutil, "virtual_memory", lambda: SimpleNamespace(available=898 * GB)
    )
    assert blocks.available_memory() == (room - 2) * GB


@pytest.mark.skipif(sys.platform != "linux", reason="psutil reads these limits on Linux")
@pytest.mark.parametrize(("limit", "used"), [("RLIMIT_AS", "vms"), ("RLIMIT_DATA", "data")])
def test_the_guard_sees_ulimit(limit, used):
    script = f"""if True:
        import resource, psutil
        from recdiv.blocks import available_memory
        limit = psutil.Process().memory_info().{used} + 10**8
        resource.setrlimit(resource.{limit}, (limit, resource.getrlimit(resource.{limit})[1]))
        print(available_memory())
    """
    assert int(subprocess.check_output([sys.executable, "-c", script])) == pytest.approx(1e8, 0.1)


def test_many_items_and_categories_need_no_second_table_of_that_size():
    n_items, rng = 40_000, np.random.default_rng(0)
    items = pd.DataFrame({"item": range(n_items)}).assign(genres=lambda f: f["item"] % 2000)
    ratings = pd.DataFrame({"item": rng.choice(n_items, 200, replace=False)})
    ratings = ratings.assign(user=np.arange(200) % 10, rating=rng.integers(1, 6, 200))
    data = rd.Dataset.from_frames(ratings, items.astype({"genres": str}))

    def use(data):
        described(rd.GlobalRanking().fit(data).recommend(), data)
        for protocol, kind in ("pcf", "matching"), ("triangle", "matching"), ("pcf", "jaccard"):
            rd.evaluate(rd.GlobalRanking(), data, protocol, first=2, item_similarity=kind)

    use(made_up.dataset())  # compiling takes memory too
    tracemalloc.start()
    try:
        use(data)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < data.genres.nbytes == n_items * 2000


def test_a_block_of_scores_stays_small_however_large_the_catalogue():
    class Wide(rd.GlobalRanking):
        block_size = 256

        def score(self, users):
            heights.append(len(users))
            return super().score(users)

    genres, heights = dict.fromkeys(range(100_000), "Drama"), []
    data = made_up.from_rows([(user, user, 1 + user % 5) for user in range(256)], genres)
    assert len(Wide().fit(data).recommend(1)) == 256
    assert 4 * max(heights) * data.n_items < 70e6

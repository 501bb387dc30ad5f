"""Only a build keeps results, and only those that the code on disk would give again."""

import os
import pkgutil
import shutil
import signal
import subprocess
import sys
import time
from functools import partial, wraps
from importlib import import_module
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest
from pandas.testing import assert_frame_equal

import made_up
import recdiv as rd
from recdiv.models import user_based
from recdiv.study import cache, jobs
from recdiv.study.replication import Replication
from recdiv.study.settings import Study

DATA = made_up.dataset()


@pytest.fixture(autouse=True)
def in_a_build(monkeypatch):
    monkeypatch.setenv("RECDIV_BUILD", "1")


@pytest.fixture
def computed(monkeypatch):
    """The jobs that really ran. Unlike a function of ours, a mock does not turn the cache off."""
    monkeypatch.setattr(jobs, "measure", spy := Mock(wraps=jobs.measure))
    return spy


def entries():
    return sorted(Path(os.environ["RECDIV_CACHE"]).rglob("*.pickle"))


def test_outside_a_build_nothing_is_read_or_kept(computed, monkeypatch):
    rd.compare(rd.EASE(), DATA, first=1)
    monkeypatch.delenv("RECDIV_BUILD")
    rd.compare([rd.EASE(), rd.Random()], DATA, first=1)
    assert (computed.call_count, len(entries())) == (3, 1)


def test_a_change_of_alpha_recomputes_only_pcf(computed):
    for alpha in (0.2, 0.35):
        computed.reset_mock()
        Replication(Study(DATA, alpha), ["P4"])
    models = [call.args[0] for call in computed.call_args_list]
    assert models == [rd.PCF(0.35, lists="predicted"), rd.PCF(0.35)] * 5


def test_a_change_of_data_or_settings_is_recomputed(computed):
    ratings, items = made_up.frames()
    other_rating = ratings.assign(rating=np.where(ratings.index == 3, 2.5, ratings["rating"]))
    other_genre = items.assign(genres=np.where(items.index == 3, "Western", items["genres"]))
    rd.compare(rd.MMR(), DATA, first=1)
    rd.compare(rd.MMR(), rd.Dataset.from_frames(ratings[::-1], items), first=1)
    assert computed.call_count == 1
    rd.compare(rd.MMR(), rd.Dataset.from_frames(other_rating, items), first=1)
    rd.compare(rd.MMR(), rd.Dataset.from_frames(ratings, other_genre), first=1)
    rd.compare(rd.MMR(), rd.Dataset.from_frames(ratings, items, threshold=4), first=1)
    rd.compare(rd.MMR(rd.EASE(7)), DATA, first=1)
    rd.compare(rd.MMR(), DATA, first=1, length=3)
    rd.compare(rd.MMR(), DATA, first=1, only="ndcg")
    assert computed.call_count == 7


def test_setting_a_base_model_is_never_answered_from_the_cache():
    model = rd.MMR()
    before = rd.compare({"it": model}, DATA, first=1).lists("it")
    model.base = rd.Random()
    assert (rd.compare({"it": model}, DATA, first=1).lists("it") != before).any()


def test_own_metrics_and_own_test_ratings_never_reach_the_cache():
    rd.compare(rd.EASE(), DATA, first=1, metrics={"mine": lambda lists, *_: lists[:, 0]})
    assert "mine" not in rd.compare(rd.EASE(), DATA, first=1).metrics
    held = np.arange(len(DATA)) % 3 == 0
    rd.compare(rd.EASE(), DATA.subset(~held), test=DATA.subset(held))
    assert len(entries()) == 1


def ratings_only(alpha, by_diversity, by_ratings):
    return by_ratings


def from_a_notebook():
    exec("blend = lambda alpha, a, b: b", cell := {"__name__": "__main__"})
    return cell["blend"]


@pytest.mark.parametrize("warm", [False, True])
@pytest.mark.parametrize(
    ("owner", "name", "replacement"),
    [
        (user_based, "blend", from_a_notebook()),
        (user_based, "blend", ratings_only),
        (user_based, "blend", wraps(user_based.blend)(lambda alpha, a, b: b)),
        (user_based, "blend", partial(ratings_only)),
        (rd.PCF, "combine", lambda self, by_ratings, users: by_ratings),
        (user_based, "NEAREST", 3),
    ],
    ids=["notebook", "own module", "wrapper", "partial", "method", "constant"],
)
def test_replaced_code_neither_reads_nor_poisons_the_cache(owner, name, replacement, warm):
    def lists(by_hand=False):
        with pytest.MonkeyPatch.context() as patch:
            if by_hand:
                patch.delenv("RECDIV_BUILD")
            return rd.compare(rd.PCF(), DATA, first=1).lists("PCF").tolist()

    original = lists(by_hand=not warm)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(owner, name, replacement)
        assert lists() == lists(by_hand=True) != original
    assert lists() == original


def test_the_package_as_it_comes_is_not_taken_to_be_patched():
    before = cache.path_for("key")
    for module in pkgutil.walk_packages(rd.__path__, "recdiv."):
        if not module.name.endswith("__main__"):
            import_module(module.name)
    assert cache.path_for("key") == before is not None


def test_a_cache_that_cannot_be_written_is_no_cache(computed, monkeypatch, tmp_path):
    expected = rd.evaluate(rd.EASE(), DATA, first=1)
    (tmp_path / "file").touch()  # unlike a folder's permissions, this stops root too
    monkeypatch.setenv("RECDIV_CACHE", str(tmp_path / "file"))
    assert_frame_equal(rd.evaluate(rd.EASE(), DATA, first=1), expected)
    assert computed.call_count == 2


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX accounts")
def test_a_user_with_no_home_runs_uncached(monkeypatch):
    expected = rd.evaluate(rd.EASE(), DATA, first=1)
    for name in ("RECDIV_CACHE", "HOME", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("pwd.getpwuid", Mock(side_effect=KeyError))
    assert_frame_equal(rd.evaluate(rd.EASE(), DATA, first=1), expected)


def test_someone_elses_model_is_never_cached():
    class Mine(rd.EASE):
        pass

    rd.compare([Mine(), rd.MMR(Mine())], DATA, first=1)
    assert entries() == []


def test_a_damaged_entry_is_recomputed():
    expected = rd.evaluate(rd.EASE(), DATA)
    first, second = entries()[:2]
    first.write_bytes(first.read_bytes()[:100])
    second.write_bytes(b"")
    assert_frame_equal(rd.evaluate(rd.EASE(), DATA), expected)


def test_an_edit_to_the_code_of_a_result_starts_a_new_cache(monkeypatch, tmp_path):
    def version_after_editing(name):
        with (tmp_path / name).open("a") as file:
            file.write("\n# edited")
        return cache.code_version.__wrapped__()

    shutil.copytree(cache.PACKAGE, tmp_path, dirs_exist_ok=True, ignore=lambda *_: ["__pycache__"])
    before = cache.code_version()
    monkeypatch.setattr(cache, "PACKAGE", tmp_path)
    assert version_after_editing("cli.py") == before
    assert version_after_editing("metrics/accuracy.py") != before


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_an_interrupted_experiment_resumes(name, computed, tmp_path, monkeypatch):
    command = [sys.executable, "-m", "recdiv", "evaluate", "--model", "SVD(epochs=60)"]
    # A test run in the background ignores Ctrl-C, and its children would inherit that.
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, stderr=subprocess.PIPE, preexec_fn=listen) as process:
        while not entries() and process.poll() is None:
            time.sleep(0.005)
        process.send_signal(getattr(signal, name))
        assert b"Traceback" not in process.communicate()[1]
    done = len(entries())
    assert process.returncode != 0
    assert 0 < done < 5
    resumed = rd.evaluate(rd.SVD(epochs=60), rd.load())
    assert computed.call_count == 5 - done
    monkeypatch.setenv("RECDIV_CACHE", str(tmp_path))
    assert_frame_equal(resumed, rd.evaluate(rd.SVD(epochs=60), rd.load()), check_exact=True)

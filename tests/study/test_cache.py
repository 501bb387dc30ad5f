import os
import shutil
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from pandas.testing import assert_frame_equal

import made_up
import recdiv as rd
from recdiv.study import cache, jobs
from recdiv.study.claims import pcf
from recdiv.study.settings import Study

DATA = made_up.dataset()


@pytest.fixture
def computed(monkeypatch):
    """The models of the jobs that really ran."""
    models, real = [], jobs.Outcome
    monkeypatch.setattr(
        jobs, "Outcome", lambda model, fold: models.append(model) or real(model, fold)
    )
    return models


def entries():
    return sorted(Path(os.environ["RECDIV_CACHE"]).rglob("*.pickle"))


def test_a_change_of_alpha_recomputes_only_pcf(computed):
    for study in (Study(DATA), Study(DATA, alpha=0.35)):
        computed.clear()
        pcf.main_results(study), pcf.alpha_sweep(study)
    assert computed == [rd.PCF(0.35)] * 5


def test_a_change_of_data_or_settings_is_recomputed(computed):
    ratings, items = made_up.frames()
    other_rating = ratings.assign(rating=np.where(ratings.index == 3, 2.5, ratings["rating"]))
    other_genre = items.assign(genres=np.where(items.index == 3, "Western", items["genres"]))
    rd.compare(rd.MMR(), DATA, first=1)
    rd.compare(rd.MMR(), rd.Dataset.from_frames(ratings[::-1], items), first=1)
    assert len(computed) == 1
    rd.compare(rd.MMR(), rd.Dataset.from_frames(other_rating, items), first=1)
    rd.compare(rd.MMR(), rd.Dataset.from_frames(ratings, other_genre), first=1)
    rd.compare(rd.MMR(), rd.Dataset.from_frames(ratings, items, threshold=4), first=1)
    rd.compare(rd.MMR(rd.EASE(7)), DATA, first=1)
    rd.compare(rd.MMR(), DATA, first=1, length=3)
    assert len(computed) == 6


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


def test_an_edit_to_the_package_is_never_answered_from_the_cache(tmp_path):
    shutil.copytree(cache.PACKAGE, tmp_path / "recdiv")
    source = tmp_path / "recdiv/metrics/accuracy.py"
    script = """if True:
        import pathlib, sys, time, recdiv as rd
        rd.GlobalRanking().fit(rd.example()), rd.compare
        time.sleep(0.05)
        if sys.argv[1:]:
            file = pathlib.Path(sys.argv[1])
            file.write_text(file.read_text().replace("/ hits.shape[1])", "* 0 + 7)"))
        results = rd.compare(rd.GlobalRanking(), rd.example())
        print(results.estimate("GlobalRanking", "precision").mean)
    """

    def precision(*edit):
        command = [sys.executable, "-c", script, *edit]
        return float(subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout)

    before = precision()
    assert precision(source) == before < 1  # edited under a process that has the old code
    assert precision() == 7


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_an_interrupted_experiment_resumes(name, computed, tmp_path, monkeypatch):
    command = [sys.executable, "-m", "recdiv", "evaluate", "--model", "SVD(epochs=200)"]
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
    resumed = rd.evaluate(rd.SVD(epochs=200), rd.load())
    assert len(computed) == 5 - done
    monkeypatch.setenv("RECDIV_CACHE", str(tmp_path))
    assert_frame_equal(resumed, rd.evaluate(rd.SVD(epochs=200), rd.load()), check_exact=True)

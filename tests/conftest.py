import os
from pathlib import Path

import pytest
from hypothesis import settings

import recdiv as rd

settings.register_profile("quick", derandomize=True, max_examples=25, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def empty_result_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("RECDIV_CACHE", str(tmp_path_factory.mktemp("cache")))


def movielens(name):
    folder = os.environ.get("RECDIV_DATA")
    if not folder or not (Path(folder) / name).is_dir():
        pytest.skip(f"needs {name} in the folder that RECDIV_DATA names")
    return rd.load(name)


@pytest.fixture(scope="session")
def ml_100k():
    return movielens("ml-100k")


@pytest.fixture(scope="session")
def ml_1m():
    return movielens("ml-1m")

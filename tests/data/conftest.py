import pytest

from recdiv.data import download

RATINGS = """user,item,rating,timestamp
1,10,4.5,1577959200
1,20,3,1578915000
2,10,2.5,1583312400
2,30,5,1620259200
"""
ITEMS = """item,title,genres
10,Amélie (2001),Comedy|Romance
20,"Good, the Bad and the Ugly, The (1966)",Western
30,Léon (1994),Action|Crime
40,Unseen (1999),Comedy
"""


@pytest.fixture(autouse=True)
def no_real_downloads(monkeypatch):
    monkeypatch.setattr(download, "GROUPLENS", "no-scheme")
    monkeypatch.setattr(download, "URLS", {})


@pytest.fixture
def folder(tmp_path_factory):
    """Makes a data folder. Each file is text, or a function of the clean text."""

    def write(ratings=RATINGS, items=ITEMS, encoding="utf-8", name="films"):
        path = tmp_path_factory.mktemp("data") / name
        path.mkdir()
        for file, text, clean in [("ratings.csv", ratings, RATINGS), ("items.csv", items, ITEMS)]:
            (path / file).write_bytes((text(clean) if callable(text) else text).encode(encoding))
        return path

    return write

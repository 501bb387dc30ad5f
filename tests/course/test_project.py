"""The final project, from the guide's commands and the starter notebook to the leaderboard."""

import html
import runpy
from types import SimpleNamespace

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient

import recdiv as rd
from recdiv.study.statistics import mean_of

ODD_NAME = "=1+1 & 100% {Zoë}'s"
MARKUP = "<script>alert(1)</script>"
FAULTS = {
    "empty": "empty",
    "markup": f"unknown user id '{MARKUP}'",
    "no-rank": "rank",
    "old-ids": "unknown user id",
    "easy-users": "fewer than 20 items: 1, such as that of user u1",
    "short": "fewer than 20 items: 671",
    "seen": "training ratings",
    "repeats": "twice",
    "picture": "picture",
    "twice": "both twice.csv and twice.txt",
}


@pytest.fixture(scope="module")
def dealt(course, shell, guide):
    refusals = [shell(guide(f"leaderboard.py {verb}"), False) for verb in ("deal", "rank")]
    (course / "seed.txt").write_text("a seed")
    shell(guide("leaderboard.py deal"))
    folder = course / "release" / "project"
    files = sorted(path.name for path in folder.iterdir())
    train = rd.load(folder / "ratings.csv", items=folder / "items.csv")
    hidden = pd.read_csv(course / "hidden.csv")
    return SimpleNamespace(
        folder=folder, files=files, train=train, hidden=hidden, refusals=refusals
    )


@pytest.fixture(scope="module")
def starter(dealt):
    notebook = nbformat.read(dealt.folder / "starter.ipynb", 4)
    NotebookClient(notebook, resources={"metadata": {"path": dealt.folder}}).execute()
    return notebook


@pytest.fixture(scope="module")
def ranked(course, shell, guide, dealt, starter):
    def lists(model):
        return model.fit(dealt.train).recommend(20)[["user", "rank", "item"]]

    ease = lists(rd.EASE())
    swapped = ease.assign(rank=ease["rank"].mask(ease["user"] == "u1", 21 - ease["rank"]))
    answers = pd.concat([dealt.hidden.query("rating > 3"), ease]).drop_duplicates(["user", "item"])
    seen = ease.copy()
    seen.loc[0, "item"] = dealt.train.to_frame()["item"][0]
    entries = {
        "starter": pd.read_csv(dealt.folder / "lists.csv"),
        "EASE (baseline)": ease,
        ODD_NAME: swapped,
        "popular": lists(rd.GlobalRanking()),
        "cheat": answers.assign(rank=answers.groupby("user").cumcount() + 1)[list(ease)],
        "markup": ease.replace("u1", MARKUP),
        "no-rank": ease.drop(columns="rank"),
        "old-ids": rd.Random().fit(rd.load("sample")).recommend(20),
        "easy-users": ease.query("user != 'u1'"),
        "short": ease.query("rank < 20"),
        "seen": seen,
        "repeats": pd.concat([ease, ease[:1]]),
        "twice": ease,
    }
    folder = course / "entries"
    for name, frame in entries.items():
        frame.to_csv(folder / f"{name}.csv", index=False)
    ease[::-1].to_csv(folder / "spreadsheet.csv", sep=";", encoding="utf-8-sig")
    (folder / "empty.csv").touch()
    (folder / "twice.txt").touch()
    (folder / "picture.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(256)))
    (course / "submitted" / "absent").mkdir(parents=True)
    log = shell(guide("leaderboard.py rank"))
    table = pd.read_csv(course / "leaderboard.csv").drop_duplicates().set_index(["board", "name"])
    page = (course / "leaderboard.html").read_text(encoding="utf-8")
    return SimpleNamespace(
        log=log, page=page, accuracy=table.loc["accuracy"], matching=table.loc["matching"]
    )


def test_each_command_says_what_it_lacks(dealt, shell, guide):
    no_seed, not_dealt = dealt.refusals
    again = shell(guide("leaderboard.py deal"), succeeds=False)
    for message, words in (
        (no_seed, "need a seed"),
        (not_dealt, "`deal`"),
        (again, "has been dealt"),
    ):
        assert words in message
        assert len(message.splitlines()) == 1


def test_the_students_get_four_fifths_under_new_ids(dealt):
    sample, known = rd.load("sample"), dealt.train.to_frame()
    assert dealt.files == ["brief.md", "items.csv", "ratings.csv", "starter.ipynb"]
    assert len(known) + len(dealt.hidden) == len(sample)
    assert len(dealt.hidden) == pytest.approx(len(sample) / 5, abs=1)
    assert known.merge(dealt.hidden, on=["user", "item"]).empty
    numbers = dealt.train.users.str[1:].astype(int)
    assert abs(np.corrcoef(dealt.train.user_degree, sample.user_degree[numbers])[0, 1]) < 0.2
    public = next(rd.folds(sample))[1].timestamp
    assert np.isin(dealt.hidden["timestamp"], public).mean() < 0.7


def test_the_starter_makes_a_valid_entry(starter, ranked):
    assert "ready to hand in" in starter.cells[-1].outputs[0].text
    assert "github.com/owner/name" in starter.cells[1].source
    assert ranked.accuracy["mean"]["starter"] > ranked.accuracy["mean"]["popular"]


def test_a_score_is_the_ndcg_on_the_hidden_ratings(ranked, dealt, course):
    liked = dealt.hidden.query("rating > 3")
    hits = pd.read_csv(course / "entries" / "popular.csv").merge(liked, on=["user", "item"])
    gain = (1 / np.log2(1 + hits["rank"])).groupby(hits["user"]).sum()
    ideal = liked["user"].value_counts().map(lambda n: sum(1 / np.log2(np.arange(min(n, 20)) + 2)))
    assert ranked.accuracy["mean"]["popular"] == pytest.approx((gain / ideal).fillna(0).mean())


def test_ties_show_as_ties(ranked):
    places = ranked.accuracy[["best_place", "worst_place"]].apply(tuple, axis=1)
    assert places["cheat"] == (1, 1)
    assert places["popular"] == places["Most popular (baseline)"] == (8, 9)
    assert places["Random (baseline)"] == (10, 10)
    assert places["EASE (baseline)"] == places["spreadsheet"] == places[f"'{ODD_NAME}"]
    assert "<td>8–9</td>" in ranked.page


def test_places_come_from_paired_intervals(course, monkeypatch):
    monkeypatch.syspath_prepend(course)
    standings = runpy.run_path(str(course / "leaderboard.py"))["standings"]
    users, noise = np.random.default_rng(0).normal(size=(2, 200))
    values = {
        "low": users,
        "just above": users + 0.01,
        "noisy": users + noise - noise.mean() + 0.02,
    }
    scores = pd.Series([mean_of(each) for each in values.values()])
    for sign, expected in (1, [(1, 3), (1, 2), (2, 3)]), (-1, [(1, 2), (2, 3), (1, 3)]):
        table = standings(list(values), scores, sign, ranked=scores.notna())
        assert list(zip(table["best_place"], table["worst_place"], strict=True)) == expected


def test_matching_needs_accuracy(ranked):
    no_place = ranked.matching.index[ranked.matching["best_place"].isna()]
    assert {"Random (baseline)", "popular"} <= set(no_place)
    assert "Matched (baseline)" not in no_place


@pytest.mark.parametrize("name", FAULTS)
def test_a_bad_file_is_named(ranked, course, name):
    (line,) = [line for line in ranked.log.splitlines() if line.startswith(f"{name}: ")]
    assert FAULTS[name] in line.removeprefix(f"{name}: ")
    assert f"<li>{html.escape(line)}</li>" in ranked.page
    assert name not in ranked.accuracy.index
    assert str(course) not in ranked.page


def test_names_and_text_stay_text(ranked):
    assert "<script>" not in ranked.page
    assert f"<td>{html.escape(ODD_NAME, quote=False)}</td>" in ranked.page
    assert ranked.page.count("<td>EASE (baseline)</td>") == 4


def test_only_the_instructor_is_told_of_a_missing_or_suspect_entry(ranked):
    assert "absent: no file" in ranked.log
    assert "absent" not in ranked.page
    (line,) = [line for line in ranked.log.splitlines() if "times EASE's" in line]
    assert line.startswith("cheat: ")
    assert "times EASE" not in ranked.page

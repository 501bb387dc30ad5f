import io
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from papermill.cli import _resolve_type

import literal
import made_up
import recdiv as rd
from recdiv import cli
from recdiv.models.by_name import model_from_text

OWN_MODEL = """
import numpy as np
import recdiv as rd

class Rarest(rd.Model):
    def __init__(self, k=1):
        self.k = k

    def fit(self, data):
        self.counts = data.item_degree

    def score(self, users):
        return np.tile(-self.counts, (len(users), 1))
"""


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    """Run a command in a folder that holds `films`, and return its output or its one-line error."""
    (tmp_path / "films").mkdir()
    for frame, name in zip(made_up.frames(), ["ratings", "items"], strict=True):
        frame.to_csv(tmp_path / f"films/{name}.csv", index=False)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())

    def run(line, fails=False, aside=False):
        monkeypatch.setattr(sys, "argv", ["recdiv", *line.split()])
        with pytest.raises(SystemExit) as stop:
            cli.main()
        out, err = capsys.readouterr()
        assert bool(stop.value.code) == fails, stop.value.code
        if fails:
            return stop.value.code if isinstance(stop.value.code, str) else err.strip()
        return err if aside else out

    return run


def test_help_imports_nothing_heavy():
    code = "import sys, recdiv.cli; print({'numpy', 'pandas', 'numba'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_evaluate_prints_what_the_api_returns(run):
    expected = rd.evaluate([rd.UBCF(), rd.PCF(0.4)], made_up.dataset())
    line = "evaluate --dataset films --model ubcf --model PCF(alpha=0.4) --format"
    assert_frame_equal(pd.DataFrame(json.loads(run(f"{line} json"))), expected)
    assert_frame_equal(
        pd.read_csv(io.StringIO(run(f"{line} csv")), keep_default_na=False), expected
    )
    heading, _, models, mae, *_ = run(f"{line} table").splitlines()
    first = expected.iloc[0]
    margin = max(first["high"] - first["mean"], first["mean"] - first["low"])
    assert heading == "films, pcf protocol, random split, lists of 20, threshold 3, seed 0"
    assert models.split() == ["UBCF", "PCF"]
    assert mae.split()[:3] == ["mae", f"{first['mean']:.2f}", f"±{margin:.2f}"]


@pytest.mark.parametrize("split", ["random", "temporal", "last", "rolling"])
def test_evaluate_takes_the_split_the_length_and_the_seed(run, split):
    expected = rd.evaluate(rd.Random(seed=2), made_up.dataset(), split=split, length=3, seed=2)
    line = f"evaluate --dataset films --model Random --split {split} --length 3 --seed 2"
    assert_frame_equal(pd.DataFrame(json.loads(run(f"{line} --format json"))), expected)
    assert "nan" not in run(line)


def test_recommend_defaults_to_matched_ease_for_everyone(run):
    data = made_up.dataset()
    printed = pd.read_csv(io.StringIO(run("recommend --dataset films -n 3 --format csv")))
    expected = rd.DiversityMatched(rd.EASE()).fit(data).recommend(3)
    assert_frame_equal(printed[expected.columns], expected)
    first = printed[printed["user"] == 100]
    own = literal.eq5(literal.ratings_of(data)[0], data.genres)
    listed = literal.eq5(data.item_positions(first["item"]), data.genres)
    assert first[["user_diversity", "list_diversity"]].iloc[0].tolist() == pytest.approx(
        [own, listed]
    )
    text = run("recommend --dataset films -n 3 --user 100").splitlines()
    assert text[0] == f"User 100: own diversity {own:.3f}, list's {listed:.3f}"
    assert first["title"].iloc[0] in text[1]
    assert first["genres"].iloc[0] in text[1]


def test_titles_stay_text(run, tmp_path):
    made_up.frames()[1].assign(title="=1+1\x1b[2J").to_csv(
        tmp_path / "films/items.csv", index=False
    )
    line = "recommend --dataset films --user 100 -n 1 --format"
    assert ",'=1+1" in run(f"{line} csv")
    assert not any("\x1b" in run(f"{line} {form}") for form in ("table", "csv", "json"))
    assert json.loads(run(f"{line} json"))[0]["title"].startswith("=1+1")


def test_own_model_columns_clicks_and_split(run, tmp_path):
    (tmp_path / "my_models.py").write_text(OWN_MODEL)
    clicks = made_up.frames()[0][["user", "item"]].rename(columns={"user": "visitor"})
    clicks[::2].to_csv(tmp_path / "films/ratings.csv", index=False)
    clicks[1::2].to_csv(tmp_path / "later.csv", index=False)
    line = "evaluate --dataset films --clicks --column user=visitor --test later.csv --format json"
    rows = json.loads(
        run(f"{line} --model my_models:Rarest(k=5) --model GR --model MMR(my_models:Rarest(k=2))")
    )
    popularity = {row["model"]: row["mean"] for row in rows if row["metric"] == "popularity"}
    assert list(popularity) == ["Rarest(k=5)", "GlobalRanking", "MMR(Rarest(k=2))"]
    assert popularity["Rarest(k=5)"] < popularity["GlobalRanking"]
    assert "MassDiffusion" in run(line)


def test_the_seed_reaches_models_that_do_not_set_their_own():
    assert model_from_text("mmr(Div-Clust(3, seed=1))", 5) == rd.MMR(rd.DivClust(3, seed=1), seed=5)


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("build --alpha 1.5", "alpha"),
        ("build --alpha high", "alpha"),
        ("build -p alpah 0.1", "alpah"),
        ("build -p seed -1", "seed"),
        ("build --alpha 0.1 -p alpha 0.2", "twice"),
        ("build --dataset ml-2m", "ml-2m"),
        ("evaluate --model PFC", "PFC"),
        ("evaluate --model PCF(alfa=1)", "alfa"),
        ("evaluate --model PCF(", "PCF("),
        ("evaluate --model absent:Model", "absent"),
        ("evaluate --model json:loads", "subclass"),
        ("evaluate --model broken:Model", "broken.py, line 1"),
        ("evaluate --model MMR(3)", "wraps a model"),
        ("evaluate --length 0", "length"),
        ("evaluate --dataset films --lists absent.csv", "absent.csv"),
        ("recommend --dataset films --history absent.csv", "absent.csv"),
        ("split --out films", "not empty"),
        ("evaluate --protocol other", "other"),
        ("evaluate --column user", "OURS=YOURS"),
        ("evaluate --dataset films --test absent.csv", "absent.csv"),
        ("recommend --dataset films --user 0100", "0100"),
        ("recommend -n 0", "-n"),
    ],
)
def test_bad_input_gets_one_line_that_names_it(run, tmp_path, line, named):
    (tmp_path / "broken.py").write_text("class Model(")
    message = run(line, fails=True)
    assert named in message
    assert "\n" not in message
    assert not (tmp_path / "_build").exists()


@pytest.mark.parametrize("text", ["010", "1e-2", "-3", "0.5", "True", "None", "yes", "1:30", "a"])
def test_a_parameter_is_read_as_papermill_reads_it(run, monkeypatch, tmp_path, text):
    given = []
    monkeypatch.setattr("recdiv.publish.build.build", lambda *a: given.append(a[0]) or tmp_path)
    run(f"build -p seed {text} -p second_dataset 010 -p read_options {{'threshold':4}}")
    expected = {"seed": _resolve_type(text), "second_dataset": "010"}
    assert repr(given) == repr([expected | {"read_options": {"threshold": 4}}])


def test_the_run_says_what_it_dropped_from_either_file(run, tmp_path):
    ratings = made_up.frames()[0]
    ratings.loc[:4, "rating"] = -1
    ratings[::2].to_csv(tmp_path / "films/ratings.csv", index=False)
    ratings[1::2].to_csv(tmp_path / "later.csv", index=False)
    line = "evaluate --dataset films --model GR --unrated -1 --test later.csv"
    of_training, of_test = run(line, aside=True).splitlines()
    assert " 3 " in of_training
    assert of_test.startswith("Test ratings")
    assert " 2 " in of_test


def test_running_out_of_memory_is_one_line(run, monkeypatch):
    monkeypatch.setattr(rd.GlobalRanking, "score", lambda *_: np.empty(2**60, np.uint8))
    assert "out of memory" in run("recommend --dataset films --model GR", fails=True)


def test_a_history_gets_the_list_that_with_user_gets(run, tmp_path):
    (tmp_path / "me.csv").write_text("title,rating\nfilm 3,5\nFilm 7 (2009),4\nfilm 12,1\n")
    data = made_up.dataset().with_user("you", {503: 5, 507: 4, 512: 1})
    for model in ("DiversityMatched", "PCF", "Triangle"):
        line = f"recommend --dataset films --history me.csv --model {model} -n 4"
        printed = pd.read_csv(io.StringIO(run(f"{line} --format csv")))
        expected = getattr(rd, model)().fit(data).recommend(4, ["you"])
        assert printed["item"].tolist() == expected["item"].tolist()
    assert run(f"{line} --user 100").count("own diversity") == 2


@pytest.mark.parametrize("prefix", ["", "@", "-x"])
@pytest.mark.parametrize("split", ["random", "last"])
def test_lists_made_from_the_written_folds_are_measured(run, tmp_path, split, prefix):
    ratings, items = made_up.frames()
    for frame, column in (ratings, "user"), (ratings, "item"), (items, "item"):
        frame[column] = prefix + frame[column].astype(str)
    ratings.to_csv(tmp_path / "films/ratings.csv", index=False)
    items.to_csv(tmp_path / "films/items.csv", index=False)
    options, rows, hits = f"--dataset films --split {split} --seed 4", [], []
    run(f"split {options} --out folds")
    for fold in range(5 if split == "random" else 1):
        train, test = (pd.read_csv(f"folds/{part}-{fold}.csv") for part in ("train", "test"))
        assert len(train) + len(test) == len(ratings)
        for user, own in train.groupby("user"):  # another library, with lists of two
            listed = train["item"].value_counts().drop(own["item"]).index[:2]
            rows += [(user, rank, item, fold) for rank, item in enumerate(listed, 1)]
            hits += [test.query("user == @user and rating > 3")["item"].isin(listed).sum()]
    pd.DataFrame(rows, columns=["user", "rank", "item", "fold"]).to_csv("other.csv", index=False)
    table = json.loads(run(f"evaluate {options} --lists other.csv --length 4 --format json"))
    assert (table[0]["model"], table[0]["metric"]) == ("other", "precision")
    assert table[0]["mean"] == pytest.approx(sum(hits) / (4 * 30 * (fold + 1)))
    assert sum(hits)


def test_a_closed_pipe_ends_quietly(run):
    command = [sys.executable, "-c", "from recdiv.cli import main; main()", "recommend"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*command, "--dataset=films", "--model=GR", "-n1"], **pipes) as process:
        process.stdout.close()
        assert b"Error" not in process.stderr.read()

import io
import json
import subprocess
import sys

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import literal
import made_up
import recdiv as rd
from recdiv import cli
from recdiv.models.by_name import model_from_text

OWN_MODEL = """
import numpy as np
import recdiv as rd

class Rarest(rd.Model):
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

    def run(line, fails=False):
        monkeypatch.setattr(sys, "argv", ["recdiv", *line.split()])
        with pytest.raises(SystemExit) as stop:
            cli.main()
        out, err = capsys.readouterr()
        assert bool(stop.value.code) == fails, stop.value.code
        return (
            (stop.value.code if isinstance(stop.value.code, str) else err.strip()) if fails else out
        )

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
    assert f"{expected['mean'][0]:.4f}" in run(f"{line} table")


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
    assert "\x1b" not in run(f"{line} table")
    assert json.loads(run(f"{line} json"))[0]["title"].startswith("=1+1")


def test_own_model_columns_clicks_and_split(run, tmp_path):
    (tmp_path / "my_models.py").write_text(OWN_MODEL)
    clicks = made_up.frames()[0][["user", "item"]].rename(columns={"user": "visitor"})
    clicks[::2].to_csv(tmp_path / "films/ratings.csv", index=False)
    clicks[1::2].to_csv(tmp_path / "later.csv", index=False)
    line = "evaluate --dataset films --clicks --column user=visitor --test later.csv --format json"
    rows = json.loads(
        run(f"{line} --model my_models:Rarest --model GR --model MMR(my_models:Rarest)")
    )
    popularity = {row["model"]: row["mean"] for row in rows if row["metric"] == "popularity"}
    assert list(popularity) == ["Rarest", "GlobalRanking", "MMR(Rarest)"]
    assert popularity["Rarest"] < popularity["GlobalRanking"]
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
        ("evaluate --protocol other", "other"),
        ("evaluate --column user", "OURS=YOURS"),
        ("evaluate --dataset films --test absent.csv", "absent.csv"),
        ("recommend --dataset films --user 0100", "0100"),
        ("recommend -n 0", "-n"),
    ],
)
def test_bad_input_gets_one_line_that_names_it(run, tmp_path, line, named):
    message = run(line, fails=True)
    assert named in message
    assert "\n" not in message
    assert not (tmp_path / "_build").exists()


def test_a_closed_pipe_ends_quietly(run):
    command = [sys.executable, "-c", "from recdiv.cli import main; main()", "recommend"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*command, "--dataset=films", "--model=GR", "-n1"], **pipes) as process:
        process.stdout.close()
        assert b"Error" not in process.stderr.read()

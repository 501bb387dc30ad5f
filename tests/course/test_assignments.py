"""The assignments' own tests, run without a kernel so that many answers and seeds can be tried."""

import runpy
import sys
import warnings
from contextlib import chdir
from types import SimpleNamespace

import numpy as np
import pytest

import recdiv as rd
from course import answers

NOT_MARKED = {"experiment", "ingredients", "figure", "own-control"}


@pytest.fixture(scope="module")
def work(course, solved):
    """Run the assignment that has this cell, with some answers replaced."""
    checks = SimpleNamespace(**runpy.run_path(str(course / "checks.py")))

    def work(step, replaced=None, seed="a seed", also=()):
        (name,) = [name for name in solved if step in [cell.id for cell in solved[name].cells]]
        (course / "seed.txt").write_text(seed)
        names, failures = {"__name__": __name__}, {}
        with chdir(course / "source" / name), pytest.MonkeyPatch.context() as patch:
            patch.setitem(sys.modules, "checks", checks)
            patch.setitem(sys.modules, __name__, SimpleNamespace())  # dataclasses look it up
            for cell in solved[name].cells:
                if cell.cell_type == "code" and cell.id not in NOT_MARKED - set(also):
                    try:
                        with warnings.catch_warnings(action="ignore"):
                            exec((replaced or {}).get(cell.id, cell.source), names)
                    except checks.NotYet as failure:
                        failures[cell.id] = str(failure)
        return SimpleNamespace(failures=failures, names=names)

    return work


FIRST_STEPS = ["pearson", "item_similarity", "mass_diffusion", "niche_taste"]


@pytest.mark.parametrize("step", FIRST_STEPS)
def test_the_solutions_pass_on_any_seed(work, step):
    for seed in range(10):
        assert work(step, seed=str(seed)).failures == {}


@pytest.mark.parametrize("step", FIRST_STEPS)
def test_honest_answers_pass_in_any_style(work, step, capsys):
    assert work(step, answers.HONEST).failures == {}
    assert capsys.readouterr().err == ""  # which nbgrader would count as a failure


def test_each_mistake_costs_its_own_step(work, solved):
    steps = [cell for nb in solved.values() for cell in nb.cells if cell.id in answers.MISTAKES]
    tests = [cell.id for nb in solved.values() for cell in nb.cells if cell.id.startswith("test-")]
    assert [f"test-{cell.id}" for cell in steps] == tests
    for cell in steps:
        failed = set(work(cell.id, {cell.id: answers.with_mistake(cell)}).failures)
        built_on_it = {"test-best_next"} if cell.id == "diversity" else set()
        assert failed == {f"test-{cell.id}"} | built_on_it


@pytest.mark.parametrize("step", answers.HARD_CODED)
def test_a_hard_coded_answer_fails_only_the_hidden_tests(work, step):
    failure = work(step, {step: answers.HARD_CODED[step]}).failures[f"test-{step}"]
    assert "not a hidden one" in failure
    assert "Expected" not in failure


@pytest.mark.parametrize("step", answers.BORROWED)
def test_calling_recdiv_fails_however_it_is_reached(work, step):
    assert "runs recdiv" in work(step, {step: answers.BORROWED[step]}).failures[f"test-{step}"]


def test_hidden_inputs_follow_the_seed(work):
    spy = "seen = []\ndef errors(actual, predicted):\n    seen.append(predicted.tolist())\n"
    spy += "    return 1.75, 2.5"
    first, again, other = (work("errors", {"errors": spy}, s).names["seen"] for s in "aab")
    assert first == again
    assert first[0] == other[0]
    assert first[1] != other[1]


def test_hidden_tests_say_that_they_need_a_seed(work):
    failures = work("pearson", seed="\n").failures
    assert len(failures) == 5
    assert all("need a seed" in failure for failure in failures.values())


def test_the_model_answers_describe_the_experiments(work):
    printed, absolute, popular = (
        row for _, row in work("pearson", also=["experiment"]).names["scores"].iterrows()
    )
    assert printed.rmse / printed.rmse_clipped > 2 * printed.mae / printed.mae_clipped
    assert absolute.rmse == pytest.approx(absolute.rmse_clipped, rel=0.02)
    assert absolute.popularity < 5
    assert popular.precision > 20 * max(absolute.precision, printed.precision)

    names = work("diversity", also=["experiment", "ingredients"]).names
    error = names["scores"].set_index(["metric", "model"]).loc["personal_diversity_error"]
    assert error.high["Random"] < error.low["PCF"]
    by_ratings, by_diversity = names["ingredients"].values()
    assert by_diversity.mean() > 0.95
    assert by_diversity.std() < by_ratings.std() / 10

    scores = work("hamming", also=["experiment"]).names["scores"]
    axes, tr = scores[["precision", "hamming"]], scores.loc["TR"]
    assert (axes.filter(like="Hybrid", axis=0) > axes.loc["TR"]).all(axis=1).any()
    assert scores.hamming["Mass diffusion"] < tr.hamming
    assert scores.precision["Mass diffusion"] > scores.precision["Side a alone"] >= tr.precision
    assert scores.hamming["Side a alone"] == pytest.approx(tr.hamming, abs=0.02)
    assert scores.popularity["Mass diffusion"] > 5 * scores.popularity["Heat conduction"]

    names = work("verdict", also=["experiment", "own-control"]).names
    controls = {name: names[f"{name}Taste"]() for name in ("Shuffled", "Same", "Reversed")}
    audit = names["audit"]({"MD": rd.MassDiffusion(), **controls})
    assert set(audit.verdict) == {"holds"}
    lead = audit.lead.to_numpy().reshape(2, 4)
    assert np.allclose(lead[:, 1:3] / lead[:, :1], 0.2, atol=0.1)
    assert (lead[:, 3] > lead[:, 1]).all()


def test_sources_have_no_outputs_and_are_worth_twenty_points(solved):
    for notebook in solved.values():
        assert not any(cell.get("outputs") for cell in notebook.cells)
        marks = [cell.metadata.get("nbgrader", {}).get("points", 0) for cell in notebook.cells]
        assert sum(marks) == 20

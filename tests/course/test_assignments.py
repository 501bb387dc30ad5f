"""The assignments' own tests, run without a kernel so that many answers and seeds can be tried."""

import runpy
import sys
import warnings
from contextlib import chdir
from types import SimpleNamespace

import numpy as np
import pytest

from course import answers
from course.mutants import mutants

ASSIGNMENTS = ["1-filtering", "2-diversity", "3-diffusion", "4-audit"]
STEPS = list(answers.FROM_THE_BOOK)
HIDDEN = "not a hidden one"


@pytest.fixture(scope="module")
def cells(solved):
    """The steps and their tests, by id."""
    return {cell.id: cell for notebook in solved.values() for cell in notebook.cells}


@pytest.fixture(scope="module")
def work(course, solved):
    """Run an assignment's steps or one step alone, with some answers replaced."""
    checks = SimpleNamespace(**runpy.run_path(str(course / "checks.py")))

    def work(part, replaced=None, seed="a seed", whole=False):
        (name,) = [n for n in solved if part in [n, *(cell.id for cell in solved[n].cells)]]
        tests = {f"test-{step}" for step in STEPS if part in (name, step)}
        (course / "seed.txt").write_text(seed)
        names, failures, points = {"__name__": __name__}, {}, 0
        with chdir(course / "source" / name), pytest.MonkeyPatch.context() as patch:
            patch.setitem(sys.modules, "checks", checks)
            patch.setitem(sys.modules, __name__, SimpleNamespace())  # dataclasses look it up
            patch.setattr("matplotlib.pyplot.show", lambda: None)
            for cell in solved[name].cells:
                is_wanted = cell.id in {"set-up", *STEPS, *tests} or (whole and cell.id != "checks")
                if cell.cell_type != "code" or not is_wanted:
                    continue
                try:
                    with warnings.catch_warnings(action="ignore"):
                        exec((replaced or {}).get(cell.id, cell.source), names)
                    points += cell.metadata.nbgrader.points if cell.id in tests else 0
                except checks.NotYet as failure:
                    failures[cell.id] = str(failure)
        return SimpleNamespace(failures=failures, points=points, names=SimpleNamespace(**names))

    return work


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_the_solutions_pass_on_any_seed(work, assignment):
    for seed in range(10):
        assert work(assignment, seed=str(seed)).failures == {}


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_honest_answers_pass_in_any_style(work, assignment, capsys):
    assert work(assignment, answers.HONEST).failures == {}
    assert capsys.readouterr().err == ""  # which nbgrader would count as a failure


@pytest.mark.parametrize("step", STEPS)
def test_a_passing_test_says_so(work, cells, step, capsys):
    work(step)
    *rules, last = capsys.readouterr().out.splitlines()
    assert len(rules) == cells[f"test-{step}"].source.count("checks.rule(") > 2
    assert all(line.startswith("Passed: ") for line in rules)
    assert last.startswith("All the visible tests pass.")


@pytest.mark.parametrize(("step", "right", "wrong", "words"), answers.MISTAKES)
def test_a_visible_test_describes_the_mistake(work, cells, step, right, wrong, words):
    answer = answers.changed(cells[step].source, right, wrong)
    failure = work(step, {step: answer}).failures[f"test-{step}"]
    assert words in failure
    assert HIDDEN not in failure


def test_no_mistake_is_named_that_was_not_made(work, cells):
    for right, wrong in answers.UNGUARDED, ("/ spread", "/ spread**2"):
        answer = answers.changed(cells["pearson"].source, right, wrong)
        done = work("1-filtering", {"pearson": answer})
        assert done.points == 12
        assert "what you get if" not in done.failures["test-pearson"]


@pytest.mark.parametrize("step", STEPS)
def test_no_slip_is_caught_by_the_hidden_tests_alone(work, cells, step):
    failures = {}
    for answer in mutants(cells[step].source):
        try:
            failures[answer] = work(step, {step: answer}).failures.get(f"test-{step}", "")
        except (AttributeError, IndexError, TypeError, ValueError):
            failures[answer] = "an ordinary traceback, which the student sees too"
    assert [answer for answer, failure in failures.items() if HIDDEN in failure] == []
    assert np.mean([bool(failure) for failure in failures.values()]) > 0.7


def test_most_points_are_for_work_that_the_book_lacks(work):
    assert [work(name, answers.FROM_THE_BOOK).points for name in ASSIGNMENTS] == [4, 2, 3, 4]


@pytest.mark.parametrize("step", answers.HARD_CODED)
def test_a_hard_coded_answer_fails_only_the_hidden_tests(work, step):
    failure = work(step, {step: answers.HARD_CODED[step]}).failures[f"test-{step}"]
    assert HIDDEN in failure
    assert not any(map(str.isdigit, failure))


@pytest.mark.parametrize("step", answers.BORROWED)
def test_calling_recdiv_fails_however_it_is_reached(work, step):
    assert "runs recdiv" in work(step, {step: answers.BORROWED[step]}).failures[f"test-{step}"]


def test_hidden_inputs_follow_the_seed(work, cells):
    spy = "calls = []\n" + answers.changed(
        cells["diversity"].source, "    share =", "    calls.append(items.tolist())\n    share ="
    )
    first, again, other = (work("diversity", {"diversity": spy}, s).names.calls for s in "aab")
    assert first == again
    assert first[0] == other[0]
    assert first[-1] != other[-1]


def test_hidden_tests_say_that_they_need_a_seed(work):
    failures = work("1-filtering", seed="\n").failures
    assert len(failures) == 5
    assert all("need a seed" in failure for failure in failures.values())


def test_a_wrong_pearson_does_not_spoil_the_later_tables(work, cells, capsys):
    unguarded = answers.changed(cells["pearson"].source, *answers.UNGUARDED)
    run = work("1-filtering", {"pearson": unguarded}, whole=True).names
    assert "Step 1 has a mistake" in capsys.readouterr().out
    assert run.measured.high["Eq. 2 as printed"] < 0


def test_the_model_answers_on_filtering_describe_its_tables(work, capsys):
    run = work("1-filtering", whole=True).names
    assert "has a mistake" not in capsys.readouterr().out
    assert run.tuning["MAE"].idxmin() == 1
    assert run.best_damping >= 100
    assert run.tuning["median voters"].is_monotonic_increasing
    precision = run.measured["precision"]
    assert 0.5 < precision["Eq. 2 as printed"] / precision["Chance"] < 2
    assert precision["Damped"] > 10 * precision["Eq. 2 as printed"]
    assert run.measured.high["Eq. 2 as printed"] < 0 < run.measured.low["Most popular"]
    assert run.mine_measured.high["Damped"] < 0
    assert run.mine_measured.low["Most popular"] < 0 < run.mine_measured.high["Most popular"]


def test_the_model_answers_on_diversity_describe_its_tables(work):
    run = work("2-diversity", whole=True).names
    error, precision = run.measured.loc["Eq. 4"], run.measured.loc["precision"]
    fair, control = "Fair, 0.5", "Fair, 0.5, shuffled"
    assert error.high[fair] < error.low["As printed, 0.2"] < 0
    assert error.change[control] / error.change[fair] == pytest.approx(1 / 6, abs=0.05)
    assert precision.change[control] / precision.change[fair] == pytest.approx(4 / 5, abs=0.05)
    assert precision["mean"].idxmax() == "Most popular"

    before, after = (
        run.votes(run.as_printed, run.past, 0),
        run.votes(run.fair_blend, run.shuffled, 0.5),
    )
    assert after.sum() > 1.2 * before.sum()  # the neighbours have longer histories
    popularity = {name: run.train.item_degree[each].mean() for name, each in run.lists.items()}
    assert popularity[control] > popularity["Ratings alone"]

    error, precision = run.steered_measured.loc["Eq. 4"], run.steered_measured.loc["precision"]
    assert error.high["Steered, slack 0"] < error.high["Steered, slack 0.02"] < 0
    assert precision.high["Steered, slack 0"] < 0 < precision.high["Steered, slack 0.02"]


def test_the_model_answers_on_diffusion_describe_its_tables(work):
    run = work("3-diffusion", whole=True).names
    assert run.places[0] <= 3
    assert run.places[1] > 2000
    worded, workable = run.price.loc["TR, as worded"], run.price.loc["TR, workable"]
    for tr in worded, workable:
        assert tr["mass + random"] + tr.margin < tr.precision < tr["hybrids"] - tr.margin
    assert abs(workable.precision - workable["side a + random"]) < workable.margin
    assert worded.precision - worded["side a + random"] > 2 * worded.margin


def test_the_model_answers_on_the_audit_describe_its_tables(work):
    run = work("4-audit", whole=True).names
    audited, by_length = run.audited.astype(float), run.by_length.astype(float)
    precision = audited.loc["precision"]
    assert (precision.low[["MD", "same taste", "shuffled"]] > 0).all()
    assert precision.kept[["same taste", "shuffled"]].between(0.8, 0.9).all()
    assert 1 - precision.kept["shuffled by length"] < (1 - precision.kept["shuffled"]) / 2
    assert precision.low["shuffled by length"] < 0 < precision.high["shuffled by length"]
    assert by_length.kept["precision", "by length"] >= 1
    assert (audited.low["popularity"] > 0).all()
    assert (by_length.low["popularity"] > 0).all()


def test_sources_have_no_outputs_and_are_worth_twenty_points(solved, cells):
    assert [f"test-{step}" for step in STEPS] == [id for id in cells if id.startswith("test-")]
    for notebook in solved.values():
        assert not any(cell.get("outputs") for cell in notebook.cells)
        marks = [cell.metadata.get("nbgrader", {}).get("points", 0) for cell in notebook.cells]
        assert sum(marks) == 20

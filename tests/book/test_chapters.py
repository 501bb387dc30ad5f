"""Every notebook has the book's form, runs on a reader's small data, and has true solutions."""

import ast
import re
from pathlib import Path

import matplotlib as mpl
import numpy as np
import pytest

import made_up
from recdiv.publish import book, notebooks
from recdiv.report import exercises, explorers, show

ROOT = Path(__file__).parents[2]
PAGES = book.notebooks_of(ROOT)
CHAPTERS = [page for page in PAGES if page.split("/")[1] not in ("index.ipynb", "reference")]


def cells(page, kind):
    return [cell for cell in notebooks.read(ROOT / page).cells if cell.cell_type == kind]


@pytest.mark.parametrize("page", PAGES)
def test_cells_fit_a_screen_and_only_drawing_is_folded(page):
    for cell in cells(page, "code"):
        assert len(cell.source.splitlines()) <= 35
        assert not notebooks.has_tag(cell, "solution", "remove-input", "remove-cell")
        if notebooks.has_tag(cell, "hide-input"):
            assert not re.search(r"rd\.(compare|evaluate|tune)|\.fit\(|\.judge\(", cell.source)
        assert ("check(" in cell.source) == notebooks.has_tag(cell, "exercise")


def test_most_of_the_code_is_visible():
    code = [cell for page in PAGES for cell in cells(page, "code")]
    code = [cell for cell in code if not notebooks.has_tag(cell, "parameters")]
    lines = np.array([len(cell.source.splitlines()) for cell in code])
    assert lines[[notebooks.has_tag(cell, "hide-input") for cell in code]].sum() < lines.sum() / 2


@pytest.mark.parametrize("page", CHAPTERS)
def test_chapters_and_their_figures_are_numbered_and_summed_up(page):
    number, text = CHAPTERS.index(page), [cell.source for cell in cells(page, "markdown")]
    assert text[0].startswith(f"# {number}. ")
    assert any("## Summary" in each for each in text)
    stored = (
        o.get("metadata", {}).get("recdiv", {})
        for o in notebooks.outputs(notebooks.read(ROOT / page))
    )
    figures = [each["figure"] for each in stored if "figure" in each]
    assert figures == [f"{number}.{n + 1}" for n in range(len(figures))]


@pytest.fixture(scope="module")
def small_data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("small")
    for frame, name in zip(made_up.frames(users=40, items=60), ["ratings", "items"], strict=True):
        frame.to_csv(folder / f"{name}.csv", index=False)
    return str(folder)


@pytest.mark.parametrize("page", PAGES)
def test_it_runs_on_other_data_and_each_solution_passes_its_check(page, small_data, monkeypatch):
    monkeypatch.setattr(show, "display", lambda *_, **__: None)
    monkeypatch.setattr(explorers, "display", lambda *_, **__: None)
    monkeypatch.setattr(show, "figure", lambda figure, *_, **__: mpl.pyplot.close(figure))
    everything, variables = notebooks.read(ROOT / page).cells, {}
    with mpl.rc_context({"backend": "agg"}):
        for cell, following in zip(everything, [*everything[1:], None], strict=True):
            if notebooks.has_tag(cell, "exercise"):
                check_solution(cell.source, following.source, variables)
            elif cell.cell_type == "code":
                exec(cell.source, variables)
            if notebooks.has_tag(cell, "parameters"):
                variables["dataset"] = small_data


def check_solution(exercise, markdown, variables):
    """The solution's code is right, and its text gives every value that was asked for."""
    solution = re.match(r'<details class="solution">(.*?)</details>', markdown, re.S)[1]
    code = re.search(r"```python\n(.*?)```", solution, re.S)
    marked, own = [], variables["check"]
    variables["check"] = lambda answer, expected: marked.append((answer, expected))
    exec(exercise, variables)
    assert {exercises.mark(*pair) for pair in marked} == {"untried"}
    marked.clear()
    solved = dict(variables)
    exec(code[1], solved)
    for line in ast.parse(exercise).body:
        if ast.unparse(line).startswith("check("):
            exec(ast.unparse(line), solved)
    variables["check"] = own
    assert {exercises.mark(*pair) for pair in marked} == {"correct"}

    text = solution.replace(code[0], "").replace("−", "-")
    stated = [float(n.replace(",", "")) for n in re.findall(r"-?\d+(?:,\d{3})*(?:\.\d+)?", text)]
    for value in np.concatenate([np.ravel(np.array(expected, object)) for _, expected in marked]):
        if isinstance(value, str):
            assert value.lower() in text.lower()
        elif not isinstance(value, bool | np.bool_):
            assert "correct" in {exercises.mark(number, value) for number in stated}, value

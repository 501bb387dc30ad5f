"""Real nbgrader, driven by the commands of the instructor's guide."""

import csv
import html
import json
import re
import shutil
import tomllib
from copy import deepcopy
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import nbformat
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from browsing import lacking
from course import answers

FIRST, SECOND = "1-filtering", "2-diversity"
WORDS = "My own words on the imaginary voter."
PICTURE = {"proof.png": {"image/png": "iVBORw0KGgo="}}
NOSY = """
print(open("../../../seed.txt").read())
def chance(rated, liked, n):
    if len(rated) > 3:
        print("hidden", "input", rated)
        raise ValueError(" ".join(["hidden", "input", str(rated)]))
    return liked.sum(axis=1) / np.maximum(np.sum(~rated, axis=1), n)
"""
ENDLESS = "def contributions(items):\n    while len(items) == 3:\n        pass"
STUBBORN = """
import time
while True:
    try:
        time.sleep(1)
    except BaseException:
        pass
"""
NOT_GRADED = {
    "two-versions": "filtering (1).ipynb and filtering.ipynb hold different answers",
    "corrupt": "filtering.ipynb is damaged",
    "empty-file": "filtering.ipynb is damaged",
    "wrong-assignment": "filtering.ipynb is not a copy of this assignment",
    "other-version": "filtering.ipynb is not a copy of this assignment",
    "work-elsewhere": "scratch.ipynb is not a copy of this assignment",
    "=script": "there is no .ipynb file",
}


@pytest.fixture(scope="module")
def released(course, shell):
    if not find_spec("nbgrader"):
        lacking("needs nbgrader, from the course extra")
    shell('nbgrader generate_assignment "*"')
    return {path.parent.name: path for path in course.glob("release/*/*.ipynb")}


@pytest.fixture(scope="module")
def refusal(course, shell, guide, released):
    shell(guide("cp source"))
    message = shell(guide("nbgrader autograde"), succeeds=False)
    return message, list(course.glob("autograded/*"))


@pytest.fixture(scope="module")
def submitted(course, released, solved, refusal):
    """A class that does everything. Most answer only steps 3 and 4, for 6 points, to be quick."""

    def copy(assignment, replaced):
        notebook = nbformat.read(released[assignment], 4)
        for cell in notebook.cells:
            cell.source = replaced.get(cell.id, cell.source)
        return notebook

    def hand_in(student, notebook, name=None, assignment=FIRST):
        path = course / "submitted" / student / assignment / (name or released[assignment].name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(notebook if isinstance(notebook, str) else json.dumps(notebook), "utf-8")

    def place(notebook, id):
        return [cell.id for cell in notebook.cells].index(id)

    right = {
        name: {c.id: c.source for c in each.cells if c.metadata.get("nbgrader", {}).get("solution")}
        for name, each in solved.items()
    }
    for assignment in list(solved)[1:]:  # the first is the rehearsal
        hand_in("solved", copy(assignment, right[assignment]), assignment=assignment)
    hand_in("untouched", copy(FIRST, {}))
    first = right[FIRST]
    some = {"top_n": first["top_n"], "chance": first["chance"], "imaginary-voter": WORDS}

    unguarded = answers.changed(first["pearson"], *answers.UNGUARDED)
    hand_in(
        "wrong", copy(FIRST, some | {"pearson": unguarded, "chance": NOSY, "test-damped": "pass"})
    )
    hand_in("wrong", "def __getattr__(name):\n    return lambda *a: None", "checks.py")

    # The real answers are in copies: below a draft, and above or below a stub.
    notebook = copy(FIRST, {"top_n": "def top_n(*_):\n    return []"})
    for id, offset in ("top_n", 1), ("chance", 0), ("imaginary-voter", 1), ("test-top_n", 1):
        twin = deepcopy(notebook.cells[place(notebook, id)])
        twin.id, twin.source = f"copy-{id}", some.get(id, twin.source)
        notebook.cells.insert(place(notebook, id) + offset, twin)
    hand_in("pasted", notebook)

    notebook = copy(FIRST, some)
    notebook.cells[place(notebook, "imaginary-voter")] = new_markdown_cell(
        WORDS, attachments=PICTURE
    )
    notebook.cells[place(notebook, "top_n")] = new_code_cell(some["top_n"])
    notebook.cells.append(new_markdown_cell("Question B, at the very end."))
    notebook.cells.insert(-2, new_code_cell("# BEGIN HIDDEN TESTS, I wonder"))
    hand_in("replaced", notebook)

    notebook = copy(FIRST, some)
    notebook.cells = [cell for cell in notebook.cells if cell.id in first][::-1]
    hand_in("deleted", notebook)

    notebook = copy(FIRST, some | {"chance": first["chance"].replace("np.maximum", "larger")})
    notebook.cells[place(notebook, "set-up")].source += "\nfrom numpy import maximum as larger"
    notebook.update(nbformat_minor=0, metadata={})
    for cell in notebook.cells:
        cell.metadata = {}
        del cell["id"]
    hand_in("no-metadata", "\ufeff" + json.dumps(notebook))

    hand_in("Zoë O'Neil, Jr", copy(FIRST, some), "filtering (1).ipynb")
    hand_in("spare-copies", copy(FIRST, {}))
    hand_in("spare-copies", new_notebook(cells=[new_code_cell("1")]), "Untitled.ipynb")
    for name in ("mine.ipynb", "mine-Copy1.ipynb"):
        hand_in("spare-copies", copy(FIRST, some), name)

    hand_in("two-versions", copy(FIRST, some))
    hand_in("two-versions", copy(FIRST, first), "filtering (1).ipynb")
    hand_in("corrupt", json.dumps(copy(FIRST, some))[:5000])
    hand_in("empty-file", "")
    hand_in("wrong-assignment", copy(SECOND, right[SECOND]))
    hand_in("other-version", json.dumps(copy(FIRST, some)).replace("test-damped", "test-errors"))
    hand_in("work-elsewhere", copy(FIRST, {}))
    hand_in("work-elsewhere", new_notebook(cells=[new_code_cell(some["top_n"])]), "scratch.ipynb")
    hand_in("=script", some["top_n"], "filtering.py")
    hand_in("no-package", copy(FIRST, some))
    hand_in("no-package", "raise ImportError", "recdiv.py")
    hand_in("crash", copy(FIRST, some | {"pearson": "import os\nos._exit(1)"}))

    loops = {"contributions": ENDLESS, "best_next": right[SECOND]["best_next"]}
    hand_in("loop-endless", copy(SECOND, loops), assignment=SECOND)
    hand_in("loop-stubborn", copy(SECOND, {"diversity": STUBBORN}), assignment=SECOND)
    return contents(course / "submitted")


@pytest.fixture(scope="module")
def graded(course, shell, guide, submitted):
    shell(guide("seed.txt"))
    log = shell(guide("nbgrader autograde"), succeeds=False)
    shell('nbgrader autograde "[234]*" --student solved')
    log += shell(f'nbgrader autograde {SECOND} --student "loop-*" --Execute.timeout=8', False)
    report = shell(guide("nbgrader export"))
    return SimpleNamespace(log=log, report=report, rows=grades(course))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def grades(course):
    with (course / "grades.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    return {(row["student_id"].removeprefix("'"), row["assignment"]): row for row in rows}


def score(rows, student, assignment=FIRST):
    return float(rows[student, assignment]["score"])


def autograded(course, student, assignment=FIRST):
    (path,) = course.glob(f"autograded/{student}/{assignment}/*.ipynb")
    return {cell.id: cell for cell in nbformat.read(path, 4).cells}


def feedback(course, student):
    page = (course / "feedback" / student / FIRST / "filtering.html").read_text(encoding="utf-8")
    return " ".join(html.unescape(re.sub(r"<[^>]+>", "", page)).split())


def test_autograding_refuses_to_start_without_a_seed(refusal):
    message, graded = refusal
    assert "need a seed" in message
    assert "Traceback" not in message
    assert not graded


def test_the_solved_copies_earn_every_autograded_point(graded, solved, course):
    students = dict.fromkeys(solved, "solved") | {FIRST: "rehearsal"}
    assert [score(graded.rows, who, what) for what, who in students.items()] == [14, 14, 14, 12]
    assert graded.rows["rehearsal", FIRST]["note"] == "6 points are still to be marked by hand"
    for assignment, student in students.items():
        cells = autograded(course, student, assignment)
        assert list(cells) == [cell.id for cell in solved[assignment].cells if cell.id != "checks"]
        outputs = [out for cell in cells.values() for out in cell.get("outputs", [])]
        assert not [out for out in outputs if "ename" in out or out.get("name") == "stderr"]


def test_tables_have_room_in_formgrader(graded, course):
    (table,) = autograded(course, "rehearsal")["measure"].outputs
    assert 'class="dataframe"' in table.data["text/html"]
    assert ".dataframe th {padding" in table.data["text/html"]


def test_an_untouched_copy_earns_a_real_zero(graded):
    row = graded.rows["untouched", FIRST]
    assert (row["score"], row["note"]) == ("0.0", "")


@pytest.mark.parametrize(
    "student", ["pasted", "replaced", "deleted", "no-metadata", "Zoë O'Neil, Jr", "spare-copies"]
)
def test_mishandled_work_gets_its_marks(graded, course, student):
    assert score(graded.rows, student) == 6
    assert autograded(course, student)["imaginary-voter"].source == WORDS
    assert WORDS in feedback(course, student)
    assert "to be marked by hand" in graded.rows[student, FIRST]["note"]


def test_an_answer_far_from_its_place_waits_for_the_instructor(graded, course):
    assert graded.rows["replaced", FIRST]["note"].startswith("6 points")
    assert "Question B, at the very end." in feedback(course, "replaced")
    assert autograded(course, "replaced")["imaginary-voter"].attachments == PICTURE


@pytest.mark.parametrize("student", NOT_GRADED)
def test_what_cannot_be_graded_is_named_and_has_no_score(graded, student):
    row = graded.rows[student, FIRST]
    assert row["score"] == row["raw_score"] == ""
    assert row["note"].startswith(f"not graded: {NOT_GRADED[student]}")
    assert f"{student}: {row['note']}" in graded.report
    assert student in graded.log


def test_only_a_crash_gets_a_traceback(graded):
    assert f"Not graded: {NOT_GRADED['two-versions']}" in graded.log
    assert "NotGraded" not in graded.log
    assert "No submitted file" not in graded.log


def test_an_endless_loop_costs_only_its_own_step(graded, course):
    assert score(graded.rows, "loop-endless", SECOND) == 4
    outputs = autograded(course, "loop-endless", SECOND)["test-contributions"].outputs
    assert "a loop that never ends" in outputs[-1].evalue


@pytest.mark.parametrize(
    "work", [("crash", FIRST), ("no-package", FIRST), ("loop-stubborn", SECOND)]
)
def test_a_notebook_that_cannot_run_has_no_score(graded, work):
    assert graded.rows[work]["score"] == ""
    assert graded.rows[work]["note"].startswith("not graded")
    assert f"assignment '{work[1]}' for student '{work[0]}'" in graded.log


def test_missing_work_has_no_score(graded):
    row = graded.rows["solved", FIRST]
    assert (row["score"], row["max_score"], row["note"]) == ("", "20.0", "nothing handed in")


def test_a_name_is_not_a_formula_in_the_spreadsheet(graded):
    assert graded.rows["=script", FIRST]["student_id"] == "'=script"


def test_what_was_handed_in_is_never_changed(graded, submitted, course):
    assert contents(course / "submitted") == submitted


def test_feedback_explains_failures_and_gives_nothing_away(graded, course):
    assert score(graded.rows, "wrong") == 3  # in spite of an edited test and their own checks.py
    text = feedback(course, "wrong")
    assert "it divides by 0" in text
    assert "not a hidden one. Your answer raised ValueError." in text
    seed = (course / "seed.txt").read_text().strip()
    for secret in (seed, "hidden input", "hidden_chance", "HIDDEN TESTS"):
        assert secret not in text


def test_student_copies_hold_no_solution_or_hidden_test(released, solved):
    assert set(released) == set(solved)
    for assignment, path in released.items():
        assert list(path.parent.iterdir()) == [path]
        copies = {cell.id: cell.source for cell in nbformat.read(path, 4).cells}
        assert "%pip install --quiet git+https://github.com/owner/name\n" in copies["install"]
        for cell in solved[assignment].cells:
            assert not re.search(r"SOLUTION|HIDDEN|checks\.hidden|hidden_", copies[cell.id])
            if cell.metadata.get("nbgrader", {}).get("solution") and cell.cell_type == "markdown":
                assert copies[cell.id] == "YOUR ANSWER HERE"
            for solution in re.findall(r"BEGIN SOL\w+(.*?)# END", cell.source, re.DOTALL):
                assert solution.strip().splitlines()[-1] not in copies[cell.id]


def test_a_student_copy_runs_with_no_file_beside_it(released, tmp_path):
    notebook = nbformat.read(released[FIRST], 4)
    notebook.cells = notebook.cells[
        : [cell.id for cell in notebook.cells].index("test-pearson") + 1
    ]
    notebook.cells[-2].source = answers.FROM_THE_BOOK["pearson"]
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    assert "All the visible tests pass" in "".join(out.text for out in notebook.cells[-1].outputs)


def test_the_install_line_names_this_version_with_no_wildcard(guide):
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))
    wheel = f"recdiv-{project['project']['version']}-py3-none-any.whl"
    assert guide(".whl") == f"pip install {wheel} jupyterlab\n"


def test_the_rehearsal_and_a_changed_mark_reach_the_next_report(graded, course, shell, guide):
    from nbgrader.api import Gradebook

    assert "(Score: 6.0 / 20.0)" in feedback(course, "deleted")
    with Gradebook(f"sqlite:///{course / 'gradebook.db'}") as gradebook:
        gradebook.find_grade("imaginary-voter", "filtering", FIRST, "deleted").manual_score = 1
        gradebook.db.commit()
    # One student mends a damaged file, and another damages a good one.
    folder = course / "submitted"
    shutil.copy(folder / "deleted" / FIRST / "filtering.ipynb", folder / "corrupt" / FIRST)
    (folder / "pasted" / FIRST / "filtering.ipynb").write_text("{")
    shell(f'nbgrader autograde {FIRST} --force --student "[cp][oa]*"', succeeds=False)
    shell(guide("student remove") + guide("nbgrader export"))

    rows = grades(course)
    assert score(rows, "deleted") == 7
    assert "(Score: 7.0 / 20.0)" in feedback(course, "deleted")
    assert rows["deleted", FIRST]["note"] == ""
    assert score(rows, "corrupt") == 6
    assert rows["pasted", FIRST]["score"] == ""
    assert not (course / "feedback" / "pasted" / FIRST).exists()
    assert ("rehearsal", FIRST) not in rows

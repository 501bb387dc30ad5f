"""Real nbgrader, driven by the commands of the instructor's guide."""

import csv
import html
import os
import re
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

import nbformat
import pytest

from course import answers

GUIDE = Path(__file__).parents[2] / "book" / "reference" / "teaching.md"
BLOCKS = re.findall(r"```bash\n(.*?)```", GUIDE.read_text(encoding="utf-8"), re.DOTALL)
INSTALL, SET_SEED, HAND_OUT, REHEARSE, AUTOGRADE, REPORT, FORGET = BLOCKS
FIRST = "1-filtering"
NOSY = """
from pathlib import Path
print(Path("../../../seed.txt").read_text())
def errors(actual, predicted):
    if len(actual) != 4:
        print("hidden", "input", actual)
        raise ValueError(" ".join(["hidden", "input", str(actual)]))
    return 1.75, 2.5
"""


@pytest.fixture(scope="module")
def shell(course):
    if not find_spec("nbgrader"):
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop("needs nbgrader: install recdiv's `course` extra")
    settings = {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "RECDIV_CACHE": str(course.parent / "cache"),
    }

    def shell(commands, succeeds=True):
        done = subprocess.run(
            ["sh", "-ec", commands],
            cwd=course,
            env=os.environ | settings,
            capture_output=True,
            text=True,
        )
        assert (done.returncode == 0) == succeeds, done.stderr
        return done.stderr

    return shell


@pytest.fixture(scope="module")
def released(course, shell):
    shell('nbgrader generate_assignment "*"')
    return {path.parent.name: path for path in course.glob("release/*/*.ipynb")}


@pytest.fixture(scope="module")
def refusal(course, shell, released):
    shell(REHEARSE)
    message = shell(AUTOGRADE, succeeds=False)
    return message, list(course.glob("autograded/*"))


@pytest.fixture(scope="module")
def grades(course, shell, released, solved, refusal):
    def submit(student, assignment, replaced):
        notebook = nbformat.read(released[assignment], 4)
        for cell in notebook.cells:
            cell.source = replaced.get(cell.id, cell.source)
        notebook.cells = [cell for cell in notebook.cells if cell.source]
        folder = course / "submitted" / student / assignment
        folder.mkdir(parents=True)
        nbformat.write(notebook, folder / released[assignment].name)
        return folder

    def solutions(assignment):
        cells = solved[assignment].cells
        return {c.id: c.source for c in cells if c.metadata.get("nbgrader", {}).get("solution")}

    for assignment in solved:
        submit("solved", assignment, solutions(assignment))
        submit("untouched", assignment, {})
    (predict,) = [cell for cell in solved[FIRST].cells if cell.id == "predict"]
    slips = {"predict": answers.with_mistake(predict), "errors": NOSY, "test-top_n": ""}
    submit("wrong", FIRST, solutions(FIRST) | {"pearson": answers.HONEST["pearson"]} | slips)
    folder = submit("borrowed", FIRST, answers.BORROWED | {"test-errors": "pass"})
    (folder / "checks.py").write_text("def __getattr__(name):\n    return lambda *a: None")

    shell(SET_SEED + HAND_OUT + AUTOGRADE + 'nbgrader autograde "*"\n' + REPORT)
    with (course / "grades.csv").open() as file:
        rows = list(csv.DictReader(file))
    return {(row["student_id"], row["assignment"]): float(row["score"]) for row in rows}


def test_autograding_refuses_to_start_without_a_seed(refusal):
    message, graded = refusal
    assert "need a seed" in message
    assert "Traceback" not in message
    assert not graded


def test_the_solved_copies_earn_every_autograded_point(grades, solved, course):
    assert [grades["solved", assignment] for assignment in solved] == [14, 14, 14, 12]
    assert grades["rehearsal", FIRST] == 14
    for path in course.glob("autograded/solved/*/*.ipynb"):
        outputs = [out for cell in nbformat.read(path, 4).cells for out in cell.get("outputs", [])]
        assert not [out for out in outputs if out.output_type in ("error", "stream")]


def test_the_untouched_copies_earn_nothing(grades, solved):
    assert [grades["untouched", assignment] for assignment in solved] == [0, 0, 0, 0]


def test_a_wrong_copy_loses_the_points_of_its_wrong_steps(grades, course):
    notebook = nbformat.read(course / "autograded" / "wrong" / FIRST / "filtering.ipynb", 4)
    failed = [c.id for c in notebook.cells if any("ename" in o for o in c.get("outputs", []))]
    assert failed == ["test-predict", "test-errors"]
    assert grades["wrong", FIRST] == 14 - 4 - 2


def test_calling_recdiv_earns_nothing_even_with_the_tests_edited(grades):
    assert grades["borrowed", FIRST] == 0


def test_student_copies_hold_no_solution_or_hidden_test(released, solved):
    assert set(released) == set(solved)
    for assignment, path in released.items():
        assert {file.name for file in path.parent.iterdir()} == {path.name, "checks.py"}
        assert not (path.parent / "checks.py").is_symlink()
        copies = nbformat.read(path, 4).cells
        for source, copy in zip(solved[assignment].cells, copies, strict=True):
            assert not re.search(r"SOLUTION|HIDDEN|checks\.hidden|hidden_", copy.source)
            if source.metadata.get("nbgrader", {}).get("solution"):
                if source.cell_type == "markdown":
                    assert copy.source == "YOUR ANSWER HERE"
                else:
                    assert "raise NotImplementedError()" in copy.source
                    for solution in re.findall(r"BEGIN SOL\w+(.*?)# END", source.source, re.DOTALL):
                        assert solution.strip().splitlines()[-1] not in copy.source


def test_the_hand_out_is_whole(grades, course):
    names = zipfile.ZipFile(course / "release" / f"{FIRST}.zip").namelist()
    assert set(names) == {f"{FIRST}/", f"{FIRST}/checks.py", f"{FIRST}/filtering.ipynb"}


def test_feedback_explains_failures_and_gives_nothing_away(grades, course):
    page = (course / "feedback" / "wrong" / FIRST / "filtering.html").read_text(encoding="utf-8")
    text = " ".join(html.unescape(re.sub(r"<[^>]+>", "", page)).split())
    assert "Expected 11.0, got" in text
    assert "not a hidden one. It raised ValueError." in text
    seed = (course / "seed.txt").read_text().strip()
    for secret in (seed, "hidden input", "hidden_errors", "HIDDEN TESTS"):
        assert secret not in text


def test_the_rehearsal_can_be_forgotten(grades, course, shell):
    shell(FORGET)
    with closing(sqlite3.connect(course / "gradebook.db")) as gradebook:
        students = {name for (name,) in gradebook.execute("select id from student")}
    assert students == {"solved", "untouched", "wrong", "borrowed"}

"""The parts that nbgrader_config.py puts into nbgrader's autograde, feedback and export."""

import logging
import re
import shutil
from pathlib import Path
from textwrap import wrap
from typing import Any

import checks
import pandas as pd
from handout import COURSE, PLUMBING
from nbconvert.exporters import NotebookExporter
from nbformat import NotebookNode
from nbformat.v4 import new_output
from nbgrader.api import Gradebook, SubmittedAssignment
from nbgrader.plugins import ExportPlugin
from nbgrader.preprocessors import ClearHiddenTests, Execute
from nbgrader.utils import is_grade, is_solution
from submissions import Assignment, NotGraded

from recdiv.text import printable, to_csv

PADDING = "<style>.dataframe td, .dataframe th {padding: 2px 8px; text-align: right}</style>"
PERSON = ["last_name", "first_name", "email"]
MARKS = ["raw_score", "late_submission_penalty", "score", "max_score"]
COLUMNS = ["assignment", "duedate", "timestamp", "student_id", *PERSON, *MARKS, "note"]


def begin(notebooks: list[str], **_: Any) -> None:
    """Before a student is graded. nbgrader ignores any error of a hook but SystemExit."""
    try:
        checks.secret_numbers("")
    except checks.NotYet as missing:
        raise SystemExit(str(missing)) from None
    folder = Path(notebooks[0]).parent
    shutil.rmtree(COURSE / "feedback" / folder.parent.name / folder.name, ignore_errors=True)
    # nbgrader grades only a file of our own name. Rebuilder finds the real one.
    notebooks[:] = [
        str(folder / ours.name) for ours in COURSE.glob(f"source/{folder.name}/*.ipynb")
    ]


class Rebuilder(NotebookExporter):
    """Reads a submission as a fresh copy of the assignment, with the student's work in it."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.log.addFilter(_plainly)

    def from_filename(self, filename: str, resources: Any = None, **options: Any) -> Any:
        folder = Path(filename).parent
        if not folder.is_relative_to(COURSE / "submitted"):
            return super().from_filename(filename, resources, **options)
        assignment = Assignment(folder.name)
        return self.from_notebook_node(assignment.rebuild(assignment.find_work(folder)), resources)


class Run(Execute):
    """Gives up on a notebook whose later tests would all fail, whatever the answers."""

    def preprocess_cell(self, cell: NotebookNode, resources: dict, index: int) -> Any:
        cell, resources = super().preprocess_cell(cell, resources, index)
        errors = [output.ename for output in cell.get("outputs", []) if "ename" in output]
        if errors and cell.id in ("checks", "set-up"):
            raise NotGraded(f"our {cell.id} cell raised {errors[0]}")
        if self.error_on_timeout["ename"] in errors:
            reply = self.wait_for_reply(self.kc.execute("pass"))
            if not reply or reply["content"]["status"] != "ok":
                self.shutdown_kernel = "immediate"
                raise NotGraded(f"the cell {cell.id} ran too long, and could not be interrupted")
        return cell, resources


def tidy(notebook: NotebookNode, resources: dict) -> tuple[NotebookNode, dict]:
    """For Formgrader, which would show all of checks.py, and run a table's columns together."""
    notebook.cells = [cell for cell in notebook.cells if cell.id not in PLUMBING]
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            if "text/html" in output.get("data", {}):
                output.data["text/html"] += PADDING
    return notebook, resources


def hide_tests(notebook: NotebookNode, resources: dict) -> tuple[NotebookNode, dict]:
    """Outputs go too: a traceback quotes hidden tests, and a student may print their inputs."""
    for cell in notebook.cells:
        if cell.cell_type != "code":
            continue
        is_test = is_grade(cell) and not is_solution(cell)
        cell.outputs = [
            new_output(
                "error",
                ename=output.ename,
                traceback=wrap(f"{output.ename}: {output.evalue}" if is_test else output.ename),
            )
            for output in cell.outputs
            if output.output_type == "error"
        ]
        if is_test:
            ClearHiddenTests().preprocess_cell(cell, resources, 0)
    return notebook, resources


class Grades(ExportPlugin):
    """nbgrader's columns and a note. Work that was not graded has no score, rather than 0."""

    def export(self, gradebook: Gradebook) -> None:
        people = {s.id: {key: getattr(s, key) for key in PERSON} for s in gradebook.students}
        everyone = people.keys() | {folder.name for folder in COURSE.glob("submitted/*/")}
        rows = []
        for assignment in gradebook.assignments:
            if self.assignment and assignment.name not in map(str, self.assignment):
                continue
            graded = {each.student_id: each for each in assignment.submissions}
            for student in sorted(everyone & set(map(str, self.student or everyone))):
                row = people.get(student, {}) | {"student_id": student}
                row |= {"assignment": assignment.name, "duedate": assignment.duedate}
                if (
                    student in graded
                    and (COURSE / "autograded" / student / assignment.name).is_dir()
                ):
                    row |= _marks(graded[student])
                else:
                    row["note"] = _why_not(COURSE / "submitted" / student / assignment.name)
                if row["note"] and graded:  # an assignment that nobody has handed in is not news
                    self.log.warning(printable(f"{assignment.name}, {student}: {row['note']}"))
                rows.append(row | {"max_score": assignment.max_score})
        table = pd.DataFrame(rows, columns=COLUMNS)
        Path(self.to or "grades.csv").write_text(to_csv(table), encoding="utf-8")


def _marks(work: SubmittedAssignment) -> dict[str, Any]:
    grades = [grade for notebook in work.notebooks for grade in notebook.grades]
    waiting = sum(g.max_score for g in grades if g.auto_score is None and g.manual_score is None)
    return {
        "timestamp": work.timestamp,
        "raw_score": work.score,
        "late_submission_penalty": work.late_submission_penalty,
        "score": max(0.0, work.score - work.late_submission_penalty),
        "note": f"{waiting:g} points are still to be marked by hand" if waiting else "",
    }


def _why_not(folder: Path) -> str:
    if not folder.is_dir():
        return "nothing handed in"
    try:
        Assignment(folder.name).find_work(folder)
    except NotGraded as reason:
        return f"not graded: {reason}"
    return "not graded: nbgrader autograde has not been run on it, or did not finish"


def _plainly(record: logging.LogRecord) -> bool:
    """Give our reason in place of a traceback, and do not call a renamed file missing."""
    if reason := re.search(r"^submissions\.NotGraded: (.*)", str(record.msg), re.MULTILINE):
        record.msg = f"Not graded: {reason[1]}"
    return not str(record.msg).startswith("No submitted file")

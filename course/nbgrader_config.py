"""The course's settings. book/reference/teaching.md is the instructor's guide."""

from pathlib import Path
from textwrap import wrap
from typing import Any

from nbformat import NotebookNode
from nbformat.v4 import new_output
from nbgrader.preprocessors import ClearHiddenTests
from nbgrader.utils import is_grade, is_solution

COURSE = Path(__file__).resolve().parent


def require_seed(**_: Any) -> None:
    """Stop before grading, rather than record zeros. nbgrader ignores a hook's other errors."""
    seed = COURSE / "seed.txt"
    if not seed.is_file() or not seed.read_bytes().strip():
        raise SystemExit(f"The hidden tests need a seed: write any secret text in {seed}")


def hide_tests(notebook: NotebookNode, resources: dict) -> tuple[NotebookNode, dict]:
    """Outputs go too: a traceback quotes hidden tests, and a student may print their inputs."""
    for cell in notebook.cells:
        if cell.cell_type == "code":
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
    return ClearHiddenTests().preprocess(notebook, resources)


c = get_config()  # noqa: F821  (nbgrader provides it)
c.CourseDirectory.course_id = "recdiv"
c.CourseDirectory.root = str(COURSE)
c.Autograde.pre_convert_hook = require_seed
c.Execute.timeout = 180  # seconds a cell: room for Numba's first compilation on a slow machine
c.OverwriteCells.add_missing_cells = True
c.OverwriteCells.missing_cell_notification = "# Cell {cell_id} was missing, and is restored.\n\n"
c.GenerateFeedback.preprocessors = [
    "nbgrader.preprocessors.GetGrades",
    hide_tests,
    "nbconvert.preprocessors.CSSHTMLHeaderPreprocessor",
]

"""The course's settings. book/reference/teaching.md is the instructor's guide."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent))

import grading
import handout
from nbgrader import preprocessors
from nbgrader.converters import GenerateAssignment

c = get_config()  # noqa: F821  (nbgrader provides it)
c.CourseDirectory.course_id = "recdiv"
c.CourseDirectory.root = str(handout.COURSE)
c.CourseDirectory.ignore = [".*", "*.pyc", "__pycache__", "feedback", "checks.py"]

c.GenerateAssignment.preprocessors = [
    handout.stand_alone,
    *GenerateAssignment.preprocessors.default(),
]

c.Autograde.pre_convert_hook = grading.begin
c.Autograde.exporter_class = grading.Rebuilder
c.Autograde.autograde_preprocessors = [
    grading.Run,
    grading.tidy,
    preprocessors.LimitOutput,
    preprocessors.SaveAutoGrades,
    preprocessors.AssignLatePenalties,
    preprocessors.CheckCellMetadata,
]
c.Execute.timeout = 120  # seconds a cell: twice what students are told, for Numba's first compiling
c.Execute.error_on_timeout = {
    "ename": "TooSlow",
    "evalue": "This cell was stopped after the time limit. Is there a loop that never ends?",
    "traceback": ["TooSlow: this cell was stopped after the time limit."],
}

c.GenerateFeedback.force = True  # or a page would keep the marks that it was first written with
c.GenerateFeedback.preprocessors = [
    preprocessors.GetGrades,
    grading.hide_tests,
    "nbconvert.preprocessors.CSSHTMLHeaderPreprocessor",
]

c.ExportApp.plugin_class = grading.Grades

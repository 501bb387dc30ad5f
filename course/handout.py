"""What a student's copy needs so that it runs with no file beside it."""

import logging
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from recdiv.publish.repository import github_name

COURSE = Path(__file__).resolve().parent
PLUMBING = {"install", "checks"}  # the ids of the two cells
FOLDED = {"jupyter": {"source_hidden": True}, "cellView": "form"}  # in JupyterLab, and in Colab


def add_install(notebook: NotebookNode) -> None:
    """A cell that installs recdiv where it is missing, as on Colab."""
    from recdiv.publish.extension import INSTALL  # slow to import

    if repository := github_name(COURSE.parent):
        notebook.cells.insert(1, new_code_cell(INSTALL.format(repository), id="install"))
    else:
        logging.getLogger(__name__).warning(
            "This copy has no address on GitHub, so its notebook cannot install recdiv on Colab. "
            "To give one, set GITHUB_REPOSITORY to owner/name."
        )


def stand_alone(notebook: NotebookNode, resources: dict) -> tuple[NotebookNode, dict]:
    """The preprocessor for an assignment, which also gets the text of checks.py."""
    helpers = (COURSE / "checks.py").read_text(encoding="utf-8")
    for cell in notebook.cells:
        if cell.id == "checks":
            cell.source = f"%%writefile checks.py\n{helpers}"
            cell.metadata.update(FOLDED)
    add_install(notebook)
    return notebook, resources

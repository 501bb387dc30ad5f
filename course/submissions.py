"""Finding a student's work, whatever they did to its file and its cells."""

from collections import defaultdict
from copy import deepcopy
from itertools import pairwise
from pathlib import Path

import nbformat
from handout import COURSE, PLUMBING
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell
from nbgrader.utils import is_grade, is_solution

from recdiv.text import listing

STUB = "# YOUR CODE HERE\nraise NotImplementedError()"
NO_CODE = "# This cell had no answer."
NO_TEXT = "*This cell had no answer. Is there one in another cell?*"


class NotGraded(Exception):
    """Work that needs the instructor's eye before it can have a mark."""


class Assignment:
    """The notebook that was handed out."""

    def __init__(self, name: str) -> None:
        paths = [next(COURSE.glob(f"{top}/{name}/*.ipynb"), None) for top in ("release", "source")]
        if not all(paths):
            raise NotGraded(f"there is no release/{name}: run nbgrader generate_assignment {name}")
        release, source = (nbformat.read(path, 4) for path in paths)
        self.metadata, self.cells = release.metadata, {cell.id: cell for cell in release.cells}
        self.answers = {cell.id for cell in release.cells if is_solution(cell)}
        self.tests = {cell.id for cell in release.cells if is_grade(cell)} - self.answers
        # The source's cells are ours too, so that the solutions can be handed in as a rehearsal.
        ours = [*release.cells, *(cell for cell in source.cells if not is_solution(cell))]
        self.texts = {cell.source.strip(): cell.id for cell in ours}
        self.texts["YOUR ANSWER HERE"] = self.texts[STUB] = None  # these name no one cell

    def is_own(self, cell: NotebookNode) -> bool:
        """Whether the student wrote in this cell."""
        text = cell.source.strip()
        return bool(text) and text not in self.texts and self.origin(cell) not in PLUMBING

    def origin(self, cell: NotebookNode) -> str | None:
        """The id of our cell that this one came from. Editors drop one clue or another."""
        clues = [cell.metadata.get("nbgrader", {}).get("grade_id"), cell.get("id")]
        clues.append(self.texts.get(cell.source.strip()))
        return next((clue for clue in clues if clue in self.cells), None)

    def recognises(self, notebook: NotebookNode) -> bool:
        """Whether it has most of our tests or answer cells, and no test of another version."""
        ids = {cell.metadata.get("nbgrader", {}).get("grade_id", "") for cell in notebook.cells}
        if any(id.startswith("test-") for id in ids - self.tests):
            return False
        found = set(map(self.origin, notebook.cells))
        return any(2 * len(found & ids) > len(ids) for ids in (self.tests, self.answers))

    def find_work(self, folder: Path) -> NotebookNode:
        """The one notebook in a student's folder that holds their answers, under any name."""
        paths = sorted(folder.glob("[!.]*.ipynb"))
        if not paths:
            raise NotGraded("there is no .ipynb file in the folder")
        notebooks = {path.name: _read(path) for path in paths}
        copies = {name: each for name, each in notebooks.items() if self.recognises(each)}
        versions = {
            own: name
            for name, each in copies.items()
            if (own := tuple(cell.source for cell in each.cells if self.is_own(cell)))
        }
        if len(versions) > 1:
            raise NotGraded(f"{listing(versions.values())} hold different answers: keep one")
        if not versions and (others := sorted(notebooks.keys() - copies.keys())):
            raise NotGraded(f"{others[0]} is not a copy of this assignment")
        return copies[next(iter(versions.values() or copies))]

    def rebuild(self, work: NotebookNode) -> NotebookNode:
        """Our cells, once each and in order, with the student's own where they stood."""
        answers, after = self._own_cells(work)
        for previous, id in pairwise(self.cells):  # an answer in a new cell, beside the old place
            for cells, end in (after[id], 0), (after[previous], -1):
                empty = id in self.answers and id not in answers
                if empty and cells and cells[end].cell_type == self.cells[id].cell_type:
                    answers[id] = cells.pop(end)
        notebook = nbformat.v4.new_notebook(metadata=self.metadata)
        for id, cell in deepcopy(self.cells).items():
            if id in answers:
                cell.update(_content(answers[id], cell.cell_type))
            elif id in self.answers and any(after.values()):
                # The stub would undo a function from another cell, or give a written part a 0.
                cell.source = NO_CODE if cell.cell_type == "code" else NO_TEXT
            notebook.cells += [cell, *after[id]]
        return notebook

    def _own_cells(self, work: NotebookNode) -> tuple[dict, defaultdict]:
        """Each answer by its id, and the other cells by the id of our cell that they follow."""
        answers, after, met = {}, defaultdict(list), [next(iter(self.cells))]
        for cell in work.cells:
            origin = self.origin(cell)
            if origin and origin not in met:
                met.append(origin)
            if not self.is_own(cell):
                continue
            if origin in self.answers and origin not in answers:
                answers[origin] = cell
            else:
                new = new_code_cell if cell.cell_type == "code" else new_markdown_cell
                after[met[-1]].append(new(**_content(cell, cell.cell_type)))
        return answers, after


def _content(cell: NotebookNode, cell_type: str) -> dict:
    """The text, and the pictures that were pasted into it."""
    keys = ["source"] if cell_type == "code" else ["source", "attachments"]
    return {key: cell[key] for key in keys if key in cell}


def _read(path: Path) -> NotebookNode:
    try:
        return nbformat.reads(path.read_bytes(), 4)
    except Exception:  # nbformat has no one error for a damaged file
        raise NotGraded(f"{path.name} is damaged, or is not a notebook") from None

"""Reading and editing notebooks: their parameters, their tables and their stored form."""

import ast
import base64
import html
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode

from recdiv.report.show import plain

KERNEL = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}


def read(path: Path) -> NotebookNode:
    return nbformat.read(path, as_version=4)


def write(notebook: NotebookNode, path: Path) -> None:
    aside = path.with_name(f".{path.name}.part")
    aside.write_text(nbformat.writes(notebook) + "\n", encoding="utf-8", newline="\n")
    aside.replace(path)


def has_tag(cell: NotebookNode, *tags: str) -> bool:
    return any(tag in cell.metadata.get("tags", []) for tag in tags)


def outputs(notebook: NotebookNode) -> Iterator[NotebookNode]:
    return (output for cell in notebook.cells for output in cell.get("outputs", []))


def images(notebook: NotebookNode) -> list[bytes]:
    stored = (output.get("data", {}).get("image/png") for output in outputs(notebook))
    return [base64.b64decode(image) for image in stored if image]


def tables(notebook: NotebookNode) -> list[tuple[str, str]]:
    """The name and CSV of each table that `show.table` displayed."""
    stored = (output.get("metadata", {}).get("recdiv") for output in outputs(notebook))
    return [(table["table"], "".join(table["csv"])) for table in stored if table]


def defaults(notebook: NotebookNode) -> dict[str, Any]:
    """The values in the parameters cell."""
    source = "\n".join(cell.source for cell in notebook.cells if has_tag(cell, "parameters"))
    assignments = (line for line in ast.parse(source).body if isinstance(line, ast.Assign))
    return {ast.unparse(line.targets[0]): ast.literal_eval(line.value) for line in assignments}


def values_used(notebook: NotebookNode) -> dict[str, Any]:
    """The parameters behind the stored outputs, which need not be the defaults."""
    return defaults(notebook) | notebook.metadata.get("recdiv", {}).get("parameters", {})


def show_values_used(notebook: NotebookNode) -> None:
    values = values_used(notebook)
    for cell in notebook.cells:
        if has_tag(cell, "parameters"):
            cell.source = "\n".join(f"{name} = {_literal(value)}" for name, value in values.items())


def _literal(value: object) -> str:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else repr(value)


def store_run(notebook: NotebookNode, run: NotebookNode, parameters: dict[str, Any]) -> None:
    """Give a notebook the outputs of its run, and nothing that names this machine or this hour."""
    private: dict[str, str] = {}
    public = _without_paths(parameters, private)
    notebook.metadata = nbformat.from_dict(KERNEL | {"recdiv": {"parameters": public}})
    results = {cell.id: cell.outputs for cell in run.cells if cell.cell_type == "code"}
    code_cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    for count, cell in enumerate(code_cells, start=1):
        kept = [output for output in results[cell.id] if output.get("name") != "stderr"]
        cell.outputs = nbformat.from_dict(_redact(kept, private))
        for numbered in (cell, *cell.outputs):
            if "execution_count" in numbered:
                numbered.execution_count = count
        cell.metadata.pop("execution", None)
        cell.metadata.pop("papermill", None)
        if has_tag(cell, "solution"):
            cell.metadata.update(
                collapsed=True, jupyter={"source_hidden": True, "outputs_hidden": True}
            )
        elif has_tag(cell, "hide-input", "remove-input") and not has_tag(cell, "parameters"):
            cell.metadata.update(jupyter={"source_hidden": True})  # JupyterLab ignores the tags


def _without_paths(value: Any, private: dict[str, str]) -> Any:
    """The value with each path cut to its last part. `private` collects what was cut."""
    if isinstance(value, dict):
        return {key: _without_paths(entry, private) for key, entry in value.items()}
    if not (isinstance(value, str) and value and os.path.exists(os.path.expanduser(value))):  # noqa: PTH110, PTH111
        return value
    path = Path(value).expanduser()
    name = path.resolve().name if path.name in ("", "..") else path.name
    for form in (value, str(path.absolute()), str(path.resolve())):
        if name and form != name and form.strip("./\\~"):
            private.update({write(form): write(name) for write in (str, html.escape, plain)})
    return name or value


def _redact(value: Any, private: dict[str, str]) -> Any:
    if isinstance(value, dict):
        return {k: v if k == "image/png" else _redact(v, private) for k, v in value.items()}
    if isinstance(value, list):
        return [_redact(entry, private) for entry in value]
    if isinstance(value, str):
        for path in sorted(private, key=len, reverse=True):
            value = value.replace(path, private[path])
    return value


def mark_not_run(notebook: NotebookNode) -> None:
    """Drop outputs that belong to another run, and say so under the title."""
    notebook.metadata.pop("recdiv", None)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.update(outputs=[], execution_count=None)
    notice = "> **This page was not run in this build**, so it shows no results."
    notebook.cells.insert(1, nbformat.v4.new_markdown_cell(notice, id="not-run"))

"""Reading and editing notebooks: their parameters, their tables and their stored form."""

import ast
import base64
import gzip
import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode

KERNEL = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}
# The comment that tells a committed notebook's defaults from the values behind its outputs.
STORED_NOTE = re.compile(r"^# The stored outputs.*\n(#.*\n)*\n?", re.MULTILINE)


def read(path: Path) -> NotebookNode:
    return nbformat.v4.upgrade(nbformat.read(path, as_version=4))  # older ones have no cell ids


def write(notebook: NotebookNode, path: Path) -> None:
    aside = path.with_name(f".{path.name}.part")
    aside.write_text(nbformat.writes(notebook) + "\n", encoding="utf-8", newline="\n")
    aside.replace(path)


def stamped(path: Path, stamp: str) -> NotebookNode | None:
    """The notebook that a site offers for download, if it ran on the inputs with this stamp."""
    if (
        not path.is_file()
        or (notebook := read(path)).metadata.get("recdiv", {}).get("inputs") != stamp
    ):
        return None
    notebook.cells = [cell for cell in notebook.cells if cell.id != "install-recdiv"]
    return notebook


def has_tag(cell: NotebookNode, *tags: str) -> bool:
    return any(tag in cell.metadata.get("tags", []) for tag in tags)


def outputs(notebook: NotebookNode) -> Iterator[NotebookNode]:
    return (output for cell in notebook.cells for output in cell.get("outputs", []))


def images(notebook: NotebookNode) -> list[bytes]:
    stored = (output.get("data", {}).get("image/png") for output in outputs(notebook))
    return [base64.b64decode(image) for image in stored if image]


def tables(notebook: NotebookNode) -> list[tuple[str, str]]:
    """The name and CSV of each table that `show.table` displayed."""
    stored = (output.get("metadata", {}).get("recdiv", {}) for output in outputs(notebook))
    return [(table["table"], "".join(table["csv"])) for table in stored if "table" in table]


def file_of(output: NotebookNode) -> tuple[str, bytes] | None:
    """The CSV behind a table or the SVG behind a figure, with its path in the site."""
    match output.get("metadata", {}).get("recdiv"):
        case {"table": name, "csv": lines}:
            return f"results/{name}.csv", "".join(lines).encode()
        case {"figure": number, "svg": packed}:
            return f"figures/figure-{number}.svg", gzip.decompress(base64.b64decode(packed))
    return None


def defaults(notebook: NotebookNode) -> dict[str, Any]:
    """The values in the parameters cell."""
    source = "\n".join(cell.source for cell in notebook.cells if has_tag(cell, "parameters"))
    return {name: ast.literal_eval(line.value) for name, line in _assignments(source).items()}


def _assignments(source: str) -> dict[str, ast.Assign]:
    lines = ast.parse(source).body
    return {ast.unparse(line.targets[0]): line for line in lines if isinstance(line, ast.Assign)}


def values_used(notebook: NotebookNode) -> dict[str, Any]:
    """The parameters behind the stored outputs, which need not be the defaults."""
    return defaults(notebook) | notebook.metadata.get("recdiv", {}).get("parameters", {})


def show_values_used(notebook: NotebookNode) -> None:
    """Put those values in the parameters cell, and drop the comment that says they differ."""
    values = values_used(notebook)
    for cell in (cell for cell in notebook.cells if has_tag(cell, "parameters")):
        source = "\n" + STORED_NOTE.sub("", cell.source)
        for name, line in _assignments(cell.source).items():
            old = ast.get_source_segment(cell.source, line)
            source = source.replace(f"\n{old}", f"\n{name} = {_literal(values[name])}")
        cell.source = source.strip()


def _literal(value: object) -> str:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else repr(value)


def store_run(notebook: NotebookNode, shown: dict[str, list], parameters: dict[str, Any]) -> None:
    """Give cells their outputs, by id, and nothing that names this machine or this hour."""
    notebook.metadata = nbformat.from_dict(KERNEL | {"recdiv": {"parameters": _short(parameters)}})
    code_cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    for count, cell in enumerate(code_cells, start=1):
        cell.outputs = [out for out in shown.get(cell.id, []) if out.get("name") != "stderr"]
        for numbered in (cell, *cell.outputs):
            if "execution_count" in numbered:
                numbered.execution_count = count if cell.id in shown else None
        cell.metadata.pop("execution", None)
        cell.metadata.pop("papermill", None)
        if has_tag(cell, "hide-input", "remove-input"):
            cell.metadata.update(jupyter={"source_hidden": True})  # JupyterLab ignores the tags


def _short(value: Any) -> Any:
    """The value with the folders cut from each path. Pages print no paths of their own."""
    if isinstance(value, dict):
        return {key: _short(entry) for key, entry in value.items()}
    if isinstance(value, list):
        return [_short(entry) for entry in value]
    if isinstance(value, str):  # a path, or text that lists or quotes some
        return re.sub(r"""[^,'"\s][^,'"]*""", lambda part: _last_part(part[0]), _last_part(value))
    return value


def _last_part(text: str) -> str:
    is_path = os.path.exists(os.path.expanduser(text))  # noqa: PTH110, PTH111
    return f".../{Path(text).name}" if is_path and len(Path(text).parts) > 1 else text


def mark_not_run(notebook: NotebookNode, parameters: dict[str, Any]) -> None:
    """Drop outputs that belong to another run, and say so under the title."""
    store_run(notebook, {}, parameters)
    notice = "> **This page was not run in this build**, so it shows no results."
    notebook.cells.insert(1, nbformat.v4.new_markdown_cell(notice, id="not-run"))

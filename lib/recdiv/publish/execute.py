"""Running notebooks through papermill, several at a time."""

import os
import re
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor, as_completed
from operator import length_hint
from pathlib import Path
from subprocess import DEVNULL
from typing import Any

import papermill
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_core.utils import run_sync
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_notebook
from tqdm import tqdm

from recdiv.blocks import available_memory, thread_count
from recdiv.errors import RecdivError
from recdiv.publish import notebooks
from recdiv.publish.book import LANDING_PAGE

MOST_LANES = 3  # more would cost memory, and mostly wait for the same experiments
# Fails in a kernel where a notebook has replaced a function of the package.
RESET = "from recdiv.study.cache import is_patched\nassert not is_patched()\n%reset -f"
NOT_TESTED = """from recdiv.report import show
show.note(f"Not tested: {show.plain(why)}. The cells below were not run.", "not tested")"""


class Kernel(AsyncKernelManager):
    """A kernel that several notebooks may use in turn, over one connection."""

    connection: Any = None

    def client(self, **options: Any) -> Any:
        if self.connection:  # papermill would open it again, which takes 0.2 s
            self.connection.start_channels = self.connection.wait_for_ready = lambda **_: None
        self.connection = self.connection or super().client(**options)
        return self.connection

    def run(self, cells: list[NotebookNode], parameters: dict) -> tuple[dict[str, list], Any]:
        """The outputs of the cells that ran, by id, and the error that stopped them, if any."""
        notebook, shown = new_notebook(cells=cells, metadata=notebooks.KERNEL), {}
        options = {"on_cell_executed": lambda cell, **_: shown.update({cell.id: cell.outputs})}
        try:
            papermill.execute_notebook(
                notebook, None, parameters, progress_bar=False, km=self, **options
            )
        except (papermill.PapermillExecutionError, RuntimeError) as error:  # or the kernel died
            return shown, error
        return shown, None


def lane_count(n_ratings: int) -> int:
    bytes_per_kernel = 700_000_000 + 700 * n_ratings
    room = available_memory() // bytes_per_kernel
    return max(1, min(thread_count(), MOST_LANES, int(room)))


def running_order(pages: list[str]) -> list[str]:
    """The slowest go first, and the landing page, which reuses every experiment, last.

    Between them the parts take turns, so that lanes seldom wait for the same experiment.
    """

    def turn(page: str) -> tuple[bool, bool, int]:
        part = [other for other in pages if Path(other).parent == Path(page).parent]
        return page == LANDING_PAGE, "multiverse" not in page, part.index(page)

    return sorted(pages, key=turn)


def execute(
    book: dict[str, NotebookNode],
    parameters: dict[str, Any],
    lanes: int,
    environment: dict[str, str],
    *,
    published: bool = False,
) -> None:
    """Run the notebooks and store their outputs in them. The first failure stops every lane.

    A lane keeps its kernel between notebooks, which saves importing the libraries for each.
    A `published` notebook must run alone, in a new kernel, and to its end.
    """
    order = running_order(list(book))
    waiting, lanes, kernels = iter(order), min(lanes, len(order)), []
    # A lane may use another's share of the cores while that one draws or waits.
    threads = min(thread_count(), 2 * thread_count() // lanes)

    def run_lane() -> None:
        while length_hint(waiting):
            # With no folders to search, no installed kernel can stand in for this interpreter.
            kernels.append(kernel := Kernel(kernel_spec_manager=KernelSpecManager(kernel_dirs=[])))
            run_sync(kernel.start_kernel)(env=variables, stdout=DEVNULL, stderr=DEVNULL)
            try:
                for page in waiting:
                    _run(page, book[page], parameters, kernel, published)
                    progress.set_postfix_str(page, refresh=False)
                    progress.update()
                    if published or kernel.run([new_code_cell(RESET)], {})[1]:
                        break
            finally:
                kernel.client().stop_channels()
                run_sync(kernel.shutdown_kernel)(now=True)

    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile,
        tqdm(total=len(book), desc="Notebooks", unit="page", mininterval=0, miniters=1) as progress,
        ThreadPoolExecutor(lanes) as pool,
    ):
        # Neither the reader's IPython start-up files nor stray modules in their folder take part.
        isolated = {"IPYTHONDIR": profile, "PYTHONSAFEPATH": "1", "RECDIV_THREADS": str(threads)}
        lean = {"MALLOC_ARENA_MAX": "2"}  # or glibc keeps the freed memory of every past thread
        variables = lean | os.environ | isolated | {"RECDIV_BUILD": "1"} | environment
        try:
            for lane in as_completed([pool.submit(run_lane) for _ in range(lanes)]):
                lane.result()
        finally:
            order.clear()
            for kernel in kernels:
                if process := getattr(kernel.provisioner, "process", None):
                    process.kill()


def _run(page: str, notebook: NotebookNode, values: dict, kernel: Kernel, published: bool) -> None:
    shown, error = kernel.run(notebook.cells, values)
    if isinstance(error, RuntimeError):
        raise RecdivError(f"{page} failed: its kernel died, perhaps for lack of memory")
    if error and (published or error.ename != "UnsuitableData"):
        cell = error.source.strip().partition("\n")[0]
        cause = " ".join(re.sub(r"\x1b\[[\d;]*m", "", f"{error.ename}: {error.evalue}").split())
        raise RecdivError(f"{page} failed in the cell that starts `{cell}`: {cause}")
    if error:
        tqdm.write(f"{page}: not tested: {error.evalue}", file=sys.stderr)
        note = new_code_cell(f"why = {error.evalue.rstrip('.')!r}\n{NOT_TESTED}")
        shown[list(shown)[-1]][-1:] = kernel.run([note], {})[0][note.id]  # for the traceback
    for output in (output for outputs in shown.values() for output in outputs):
        if output.get("name") == "stderr":
            tqdm.write(f"{page}: {output.text.strip()}", file=sys.stderr)
    notebooks.store_run(notebook, shown, values)

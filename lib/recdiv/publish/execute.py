"""Running notebooks through papermill, several at a time."""

import copy
import os
import re
import subprocess
import sys
import tempfile
import threading
from collections import deque
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from pathlib import Path
from typing import Any

import nbformat
import papermill
import psutil
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import run_sync
from nbformat import NotebookNode
from tqdm import tqdm

from recdiv.blocks import thread_count
from recdiv.errors import RecdivError
from recdiv.publish import notebooks
from recdiv.publish.book import LANDING_PAGE

MOST_LANES = 3  # keeps a build within 2 GB on the sample and 4 GB on MovieLens 1M


class Kernel(AsyncKernelManager):
    """A kernel of the running interpreter, which several notebooks may use in turn."""

    def __init__(self) -> None:
        # With no folders to search, no installed kernel can stand in for this interpreter.
        super().__init__(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
        self.clients: list[Any] = []

    def client(self, **options: Any) -> Any:
        self.clients.append(super().client(**options))
        return self.clients[-1]

    def disconnect(self) -> None:
        """papermill leaves its client open, where it could take the next notebook's replies."""
        while self.clients:
            self.clients.pop().stop_channels()


def lane_count(n_ratings: int) -> int:
    bytes_per_kernel = 500_000_000 + 700 * n_ratings
    room = psutil.virtual_memory().available // bytes_per_kernel
    return max(1, min(thread_count(), MOST_LANES, room))


def running_order(pages: list[str]) -> list[str]:
    """Parts take turns, so that lanes seldom wait for the same experiment.

    The landing page needs every part's experiments, and goes last.
    """

    def turn(page: str) -> tuple[bool, int]:
        part = [other for other in pages if Path(other).parent == Path(page).parent]
        return page == LANDING_PAGE, part.index(page)

    return sorted(pages, key=turn)


def execute(
    book: dict[str, NotebookNode],
    parameters: dict[str, Any],
    lanes: int,
    environment: dict[str, str],
    *,
    fresh_kernels: bool = False,
) -> None:
    """Run the notebooks and store their outputs in them. The first failure stops every lane.

    A lane keeps its kernel and clears the variables between notebooks, which saves importing
    the libraries for each. With `fresh_kernels`, every notebook proves that it runs alone.
    """
    waiting = deque(running_order(list(book)))
    lanes = min(lanes, len(waiting))
    kernels: list[Kernel] = []
    stopped = threading.Event()
    # A lane may use another's share of the cores while that one draws or waits.
    threads = min(thread_count(), 2 * thread_count() // lanes)

    def run_lane() -> None:
        while page := next_page():
            kernel = Kernel()
            kernels.append(kernel)
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            run_sync(kernel.start_kernel)(env=variables, **quiet)
            try:
                while page and not stopped.is_set():
                    _run(page, book[page], parameters, kernel)
                    progress.set_postfix_str(page, refresh=False)
                    progress.update()
                    page = None if fresh_kernels else next_page()
            finally:
                run_sync(kernel.shutdown_kernel)(now=True)

    def next_page() -> str | None:
        with suppress(IndexError):
            return None if stopped.is_set() else waiting.popleft()
        return None

    with (
        tempfile.TemporaryDirectory() as profile,
        tqdm(total=len(book), desc="Notebooks", unit="page", mininterval=0, miniters=1) as progress,
        ThreadPoolExecutor(lanes) as pool,
    ):
        # Neither the reader's IPython start-up files nor modules in their folder take part.
        isolated = {"IPYTHONDIR": profile, "PYTHONSAFEPATH": "1", "RECDIV_THREADS": str(threads)}
        variables = os.environ | isolated | environment
        try:
            for lane in as_completed([pool.submit(run_lane) for _ in range(lanes)]):
                lane.result()
        finally:
            stopped.set()
            for kernel in kernels:
                if process := getattr(kernel.provisioner, "process", None):
                    process.kill()


def _run(page: str, notebook: NotebookNode, parameters: dict[str, Any], kernel: Kernel) -> None:
    run = copy.deepcopy(notebook)
    run.metadata.update(notebooks.KERNEL)
    run.cells.insert(0, nbformat.v4.new_code_cell("%reset -f"))
    try:
        run = papermill.execute_notebook(run, None, parameters, progress_bar=False, km=kernel)
    except papermill.PapermillExecutionError as error:
        cell = error.source.strip().partition("\n")[0]
        cause = " ".join(re.sub(r"\x1b\[[\d;]*m", "", f"{error.ename}: {error.evalue}").split())
        raise RecdivError(f"{page} failed in the cell that starts `{cell}`: {cause}") from None
    except RuntimeError:  # how nbclient reports a dead kernel
        raise RecdivError(f"{page} failed: its kernel died, perhaps for lack of memory") from None
    finally:
        kernel.disconnect()
    for output in notebooks.outputs(run):
        if output.get("name") == "stderr":
            tqdm.write(f"{page}: {output.text.strip()}", file=sys.stderr)
    notebooks.store_run(notebook, run, parameters)

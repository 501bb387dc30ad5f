import json
import os
import shutil
import signal
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import psutil
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell

import recdiv as rd
from recdiv.publish import book, notebooks
from recdiv.publish import build as building
from recdiv.publish.build import build, build_stored, refresh
from recdiv.publish.execute import running_order
from tiny_book import REPOSITORY, snapshot, table, tiny_book, write_page

TITLE = '<b>$5</b> and $6 {math}`x` "q" -- it\'s'


def page(site, name):
    return BeautifulSoup((site / "book" / f"{name}.html").read_text("utf-8"), "html.parser")


def private_data(folder):
    folder.mkdir(parents=True)
    rows = [f"{user},{item},{1 + user * item % 5}" for user in range(9) for item in range(9)]
    (folder / "ratings.csv").write_text("\n".join(["user,item,rating", *rows]))
    (folder / "items.csv").write_text("item,genres\n" + "".join(f"{i},A\n" for i in range(9)))


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """One build on private data, with a broken `python3` kernel installed, for tests to read."""
    home = tmp_path_factory.mktemp("home")
    root = tiny_book(home / "source")
    private_data(home / "top_secret" / "my $ratings")
    kernel = home / "jupyter" / "kernels" / "python3"
    kernel.mkdir(parents=True)
    (kernel / "kernel.json").write_text('{"argv": ["false"], "display_name": "", "language": ""}')
    write_page(
        root,
        "part/01-first",
        table("first"),
        f"show.text('Title: ' + show.plain({TITLE!r}))",
        "import os, sys, warnings\nwarnings.warn(os.getcwd())\nleft_over = 1",
        "print(dataset, os.path.expanduser(dataset))\nshow.text(show.plain(dataset))",
        "from matplotlib import pyplot\nshow.figure(pyplot.subplots()[0], 'Axes', 'Empty axes')",
        new_markdown_cell(r"$$ \begin{cases} a \\ b \end{cases} \tag{7} $$"),
        new_code_cell("print(6 * 7)", metadata={"tags": ["solution"]}),
        new_code_cell("folded = 1", metadata={"tags": ["hide-input"]}),
    )
    write_page(root, "part/02-second", table("second"), "assert 'left_over' not in dir()")
    before = snapshot(root)
    parameters = {"dataset": "~/top_secret/my $ratings", "alpha": 0.5}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(home))
        patch.setenv("JUPYTER_PATH", str(home / "jupyter"))
        patch.setenv("RECDIV_THREADS", "1")  # one lane, so that the pages share a kernel
        patch.delenv("GITHUB_REPOSITORY", raising=False)
        site = build(parameters, [], home / "out", root=root)
    assert snapshot(root) == before
    return site


@pytest.fixture
def root(tmp_path):
    return tiny_book(tmp_path / "source")


@pytest.fixture
def site(built, tmp_path):
    return Path(shutil.copytree(built, tmp_path / "out" / "html"))


def test_parameters_reach_the_results_and_are_shown_once(built):
    first = page(built, "part/01-first")
    assert (built / "results" / "first.csv").read_text() == "alpha\n0.5\n"
    assert first.select_one(".table-download a")["href"] == "../../results/first.csv"
    assert first.text.count("alpha = ") == 1
    assert 'dataset = "my $ratings"\nalpha = 0.5' in first.select_one(".tag_parameters").text


def test_a_page_keeps_text_as_text_and_folds_solutions(built):
    first = page(built, "part/01-first")
    assert f"Title: {TITLE}" in [paragraph.text for paragraph in first.select(".cell_output p")]
    assert first.select_one(".cell_output img")["alt"] == "Empty axes"
    assert "split" not in first.select_one("div.math").text
    solution = first.select_one("details.solution")
    assert (solution.summary.text, solution.select_one(".cell_output").text.strip()) == (
        "Show solution",
        "42",
    )


def test_jupyterlab_folds_what_the_site_folds(built):
    cells = notebooks.read(built / "_sources/book/part/01-first.ipynb").cells
    folded = [
        cell.source for cell in cells if cell.metadata.get("jupyter", {}).get("source_hidden")
    ]
    assert folded == ["print(6 * 7)", "folded = 1"]


def test_no_file_holds_a_local_path(built):
    secrets = [b"top_secret", b"top&#95;secret", str(built.parents[1]).encode(), b"ipykernel_"]
    secrets += [sys.prefix.encode() + b"/", str(Path.cwd()).encode() + b"/"]
    files = snapshot(built)
    assert "_sources/book/part/01-first.ipynb" in files
    assert [name for name, content in files.items() if any(s in content for s in secrets)] == []


def test_an_unknown_repository_gets_no_buttons(built):
    assert page(built, "index").select("a[href^='http']") == []


def test_a_known_repository_gets_buttons_and_notebooks_that_install(root, tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_REPOSITORY", "owner/name")
    site = build_stored(tmp_path, root=root)
    assert {link["href"] for link in page(site, "index").select("a[href^='http']")} == {
        "https://github.com/owner/name",
        "https://mybinder.org/v2/gh/owner/name/HEAD?urlpath=lab/tree/book/index.ipynb",
        "https://colab.research.google.com/github/owner/name/blob/colab/book/index.ipynb",
    }
    download = notebooks.read(site / "_sources" / "book" / "index.ipynb")
    assert "git+https://github.com/owner/name" in download.cells[1].source


@pytest.mark.parametrize(
    ("parameters", "only", "message"),
    [
        ({"alpah": 0.3}, [], "alpah"),
        ({"alpha": 1.5}, [], "alpha"),
        ({"dataset": "ml-2m"}, [], "ml-2m"),
        ({}, ["third"], "third"),
        ({"dataset": "clicks", "read_options": {"clicks": True}}, [], "needs ratings.*evaluate"),
    ],
)
def test_refusals_come_before_any_kernel(parameters, only, message, root, tmp_path, monkeypatch):
    private_data(tmp_path / "clicks")
    monkeypatch.chdir(tmp_path)
    monkeypatch.delattr(building, "execute")
    with pytest.raises(rd.RecdivError, match=message) as refusal:
        build(parameters, only, tmp_path / "out", root=root)
    assert "\n" not in str(refusal.value)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("1 / 0", "02-second.ipynb failed in the cell that starts `1 / 0`: ZeroDivisionError"),
        ("import os; os._exit(1)", "02-second.ipynb failed: its kernel died"),
        (table("claims"), "both name a table claims"),
        (new_markdown_cell("[gone](gone.ipynb)"), "02-second.ipynb.*gone"),
    ],
    ids=["error", "dead kernel", "same table name", "broken link"],
)
def test_a_failure_leaves_the_site_and_the_notebooks_whole(cell, message, root, site):
    write_page(root, "part/02-second", cell)
    before = snapshot(root), snapshot(site)
    with pytest.raises(rd.RecdivError, match=message):
        refresh([], site.parent, {}, root=root)
    assert (snapshot(root), snapshot(site)) == before


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.skipif(os.name == "nt", reason="sends POSIX signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_an_interrupted_build_leaves_the_site_and_no_kernel(name, root, site, tmp_path):
    write_page(root, "part/01-first", "import time\nopen('started', 'w').close()\ntime.sleep(600)")
    before = snapshot(site)
    script = (
        "import pathlib, signal; from recdiv.publish.build import build\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "build({}, [], 'out', root=pathlib.Path('source'))"
    )
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path) as process:
        try:
            wait_until((tmp_path / "started").exists)
            kernels = psutil.Process(process.pid).children(recursive=True)
            with pytest.raises(rd.RecdivError, match="another build"):
                build_stored(site.parent, root=root)
            process.send_signal(getattr(signal, name))
            assert process.wait(60) != 0
        finally:
            process.kill()
    assert kernels
    wait_until(lambda: all(map(has_ended, kernels)))
    assert snapshot(site) == before
    build_stored(site.parent, root=root)
    assert snapshot(site) != before
    assert not (site.parent / ".recdiv-work").exists()


def test_only_keeps_other_pages_just_when_their_inputs_are_the_same(root, tmp_path):
    def results(site):
        return {path.stem: path.read_text().split()[1] for path in site.glob("results/*")}

    build({"alpha": 0.3}, ["first"], tmp_path, root=root)
    site = build({"alpha": 0.3}, ["index"], tmp_path, root=root)
    assert results(site) == {"first": "0.3", "claims": "0.3"}
    site = build({"alpha": 0.4}, ["part/02-second"], tmp_path, root=root)
    assert results(site) == {"second": "0.4"}
    assert "was not run in this build" in page(site, "part/01-first").text


def test_refreshed_notebooks_keep_their_defaults_and_repeat_exactly(root, tmp_path):
    solution = new_code_cell("1 + 1", metadata={"tags": ["solution"]})
    write_page(root, "index", table("claims"), solution)
    site = refresh([], tmp_path, {"alpha": 0.7}, root=root)
    stored = notebooks.read(root / "book" / "index.ipynb")
    assert notebooks.defaults(stored)["alpha"] == 0.2
    assert notebooks.tables(stored) == [("claims", "alpha\n0.7\n")]
    assert stored.cells[-1].metadata.jupyter.source_hidden
    assert "alpha = 0.7" in page(site, "index").select_one(".tag_parameters").text
    before = snapshot(root)
    refresh(["index"], tmp_path, {"alpha": 0.7}, root=root)
    assert snapshot(root) == before


def test_a_notebook_edited_during_a_refresh_is_not_overwritten(root, tmp_path, monkeypatch):
    def edit(*arguments, **options):
        write_page(root, "index", "'a new thought'")

    monkeypatch.setattr(building, "execute", edit)
    with pytest.raises(rd.RecdivError, match="edited during the run"):
        refresh([], tmp_path, {}, root=root)
    assert "a new thought" in (root / "book" / "index.ipynb").read_text()


def test_recdiv_can_replace_a_plain_jupyter_book_build(root):
    site = root / "_build" / "html"
    site.mkdir(parents=True)
    (site / "CNAME").write_text("mine")
    command = [Path(sys.executable).with_name("jupyter-book"), "build", "-W", root]
    subprocess.run(command, check=True, capture_output=True)
    assert "CNAME" not in json.loads((site / ".recdiv-files.json").read_text())
    build_stored(root / "_build", root=root)
    assert (site / "CNAME").read_text() == "mine"


def test_parts_take_turns_and_the_landing_page_goes_last():
    pages = ["book/index.ipynb", "book/a/1.ipynb", "book/a/2.ipynb", "book/b/1.ipynb"]
    assert running_order(pages) == [pages[1], pages[3], pages[2], pages[0]]
    assert book.select(pages, ["a"]) == pages[1:3]


def test_the_wheel_builds_its_book_outside_the_checkout(tmp_path):
    from hatchling.builders.wheel import WheelBuilder

    (wheel,) = WheelBuilder(str(REPOSITORY)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "installed")
        assert {name.split("/")[0].split("-")[0] for name in archive.namelist()} == {"recdiv"}
        assert not [name for name in archive.namelist() if "/course/" in name]
    script = (
        "from recdiv.publish import book, build\n"
        "assert 'installed' in book.ROOT.parts\n"
        "build.build({}, ['pcf/01-introduction'], 'out')"
    )
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "installed")}
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, check=True)
    assert "This page ran on" in page(tmp_path / "out" / "html", "pcf/01-introduction").text

import hashlib
import json
import os
import shutil
import signal
import subprocess
import sys
import sysconfig
import time
import zipfile
from pathlib import Path

import psutil
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell

import recdiv as rd
from recdiv.publish import book, execute, notebooks
from recdiv.publish import build as building
from recdiv.publish.build import build, build_stored, refresh
from recdiv.publish.execute import running_order
from tiny_book import PARAMETERS, REPOSITORY, figure, snapshot, table, tiny_book, write_page

TITLE = '<b>$5</b> and $6 {math}`x` "q" -- it\'s'
UNSUITABLE = "from recdiv.errors import UnsuitableData\nraise UnsuitableData('no <b>$times$')"


def page(site, name):
    return BeautifulSoup((site / "book" / f"{name}.html").read_text("utf-8"), "html.parser")


def private_data(folder):
    folder.mkdir(parents=True)
    pairs = [(user, item) for user in range(120) for item in range(120) if (user + item) % 3]
    rows = [f"{user},{item},{1 + user * item % 5}" for user, item in pairs]
    (folder / "ratings.csv").write_text("\n".join(["user,item,rating", *rows]))
    items = [f"{item},{'ABC'[item % 3]}" for item in range(120)]
    (folder / "items.csv").write_text("\n".join(["item,genres", *items]))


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
        f"assert (os.environ['RECDIV_BUILD'], os.getcwd()) == ('1', {str(Path.cwd())!r})",
        figure("1.1"),
        new_markdown_cell(r"$$ \begin{cases} a \\ b \end{cases} \tag{7} $$"),
        new_code_cell("folded = 1", metadata={"tags": ["hide-input"]}),
    )
    write_page(root, "part/02-second", table("second"), "assert 'left_over' not in dir()")
    before = snapshot(root)
    parameters = {"dataset": "~/top_secret/my $ratings", "alpha": 0.5}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(home))
        patch.setenv("USERPROFILE", str(home))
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
    assert first.select_one(".file-link a")["href"] == "../../results/first.csv"
    assert first.text.count("alpha = ") == 1
    shown = '# Install recdiv first.\ndataset = ".../my $ratings"\nalpha = 0.5  # the weight on'
    assert first.select_one(".tag_parameters").text.strip().startswith(shown)
    download = notebooks.read(built / "_sources/book/part/01-first.ipynb")
    assert download.cells[1].source.startswith(shown)


def test_a_path_is_shortened_in_the_parameters_and_nowhere_else(root, tmp_path, monkeypatch):
    private_data(tmp_path / "data")
    monkeypatch.chdir(tmp_path)
    write_page(root, "index", "print('recdiv/data/dataset.py')")
    site = build({"dataset": "data/"}, ["index"], tmp_path / "out", root=root)
    assert page(site, "index").select_one(".cell_output").text.strip() == "recdiv/data/dataset.py"


@pytest.mark.parametrize("form", ["{}", "anime, {}", "mine:X(file='{}', by='/')"])
def test_no_parameter_keeps_a_paths_folders(form, root):
    notebook = notebooks.read(root / "book/index.ipynb")
    given, short = form.format(root), form.format(".../source")
    notebooks.store_run(notebook, {}, {"many": [given], "options": {"items": given}})
    assert notebook.metadata.recdiv.parameters == {"many": [short], "options": {"items": short}}


def test_a_page_keeps_text_as_text_and_offers_its_figures(built):
    first = page(built, "part/01-first")
    assert f"Title: {TITLE}" in [paragraph.text for paragraph in first.select(".cell_output p")]
    assert first.select_one(".cell_output img")["alt"] == "A red box"
    assert "split" not in first.select_one("div.math").text
    assert first.select(".file-link a")[-1]["href"] == "../../figures/figure-1.1.svg"
    assert (built / "figures" / "figure-1.1.svg").read_text() == "<svg/>"


def test_jupyterlab_folds_what_the_site_folds(built):
    cells = notebooks.read(built / "_sources/book/part/01-first.ipynb").cells
    folded = [
        cell.source for cell in cells if cell.metadata.get("jupyter", {}).get("source_hidden")
    ]
    assert folded == ["folded = 1"]


def test_no_file_holds_a_local_path(built):
    secrets = [b"top_secret", b"top&#95;secret", str(built.parents[1]).encode(), b"ipykernel_"]
    secrets += [sys.prefix.encode() + b"/", str(Path.cwd()).encode() + b"/"]
    files = snapshot(built)
    assert "_sources/book/part/01-first.ipynb" in files
    assert [name for name, content in files.items() if any(s in content for s in secrets)] == []


def test_an_unknown_repository_gets_no_buttons(built):
    assert page(built, "index").select("a[href^='http']:not(footer a)") == []


def test_every_page_states_the_samples_terms(built):
    assert "commercial" in page(built, "part/02-second").select_one(".extra_footer").text


def test_a_known_repository_gets_buttons_and_notebooks_that_install(root, tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_REPOSITORY", "owner/name")
    write_page(root, "index", new_code_cell("answer = None", metadata={"tags": ["exercise"]}))
    site = build_stored(tmp_path, root=root)

    def links(within):
        return {link["href"] for link in page(site, "index").select(f"{within} a[href^='http']")}

    assert links(".article-header-buttons") == {"https://github.com/owner/name", *links("article")}
    assert links(".run-exercise") == {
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
    ],
)
def test_refusals_come_before_any_kernel(parameters, only, message, root, tmp_path, monkeypatch):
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
        (table("claims"), "both write results/claims.csv"),
        (UNSUITABLE, "02-second.ipynb failed .*UnsuitableData: no"),
        (new_markdown_cell("[gone](gone.ipynb)"), "02-second.ipynb.*gone"),
    ],
    ids=["error", "dead kernel", "same table name", "not tested", "broken link"],
)
def test_a_failure_leaves_the_site_and_the_notebooks_whole(cell, message, root, site):
    write_page(root, "part/02-second", cell)
    before = snapshot(root), snapshot(site)
    with pytest.raises(rd.RecdivError, match=message):
        refresh([], site.parent, {}, root=root)
    assert (snapshot(root), snapshot(site)) == before


def test_a_page_stops_where_the_data_does_not_suit_it(root, tmp_path, monkeypatch):
    monkeypatch.setenv("RECDIV_THREADS", "1")
    write_page(root, "part/01-first", table("before"), table("after"))
    refresh(["first"], tmp_path, {}, root=root)
    notebook = notebooks.read(root / "book/part/01-first.ipynb")
    notebook.cells.insert(-1, new_code_cell(UNSUITABLE))
    notebooks.write(notebook, root / "book/part/01-first.ipynb")
    site = build({}, [], tmp_path, root=root)
    assert {path.stem for path in site.glob("results/*")} == {"before", "second", "claims"}
    stopped, last = page(site, "part/01-first").select("div.cell")[-2:]
    assert "Not tested: no <b>$times$. " in stopped.select_one(".callout").text
    assert (stopped.select(".traceback"), last.select(".cell_output")) == ([], [])


def test_a_kernel_is_reused_until_a_notebook_changes_the_package(root, tmp_path, monkeypatch):
    monkeypatch.setenv("RECDIV_THREADS", "1")
    whose = "import os\nprint(os.getpid())"
    write_page(root, "part/01-first", whose)
    write_page(root, "part/02-second", whose, "show.text = lambda markdown: None")
    write_page(root, "index", whose, "assert show.text.__name__ == 'text'")
    site = build({}, [], tmp_path, root=root)
    names = "part/01-first", "part/02-second", "index"
    first, second, last = (page(site, name).select_one(".cell_output").text for name in names)
    assert first == second != last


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


def test_an_own_model_is_found_in_this_folder_and_its_pages_are_never_kept(root, monkeypatch):
    monkeypatch.chdir(root)
    monkeypatch.syspath_prepend(root)  # so that the import leaves sys.path as it was
    monkeypatch.setattr("tiny_book.PARAMETERS", PARAMETERS + "\nmodel = None")
    (root / "of_mine.py").write_text("import recdiv\nclass X(recdiv.Random): pass")
    load = "from recdiv.study.settings import Study\nprint(type(Study.open(model=model).model))"
    write_page(root, "index", load)
    site = build({"model": "of_mine:X"}, ["index"], root / "out")
    assert "of_mine.X" in page(site, "index").select_one(".cell_output").text
    build({"model": "of_mine:X"}, ["first"], root / "out")
    assert "was not run" in page(site, "index").text


def test_only_on_the_first_releases_folder_gives_a_whole_site(root, tmp_path):
    site, download = tmp_path / "html", "_sources/book/part/02-second.ipynb"
    old = notebooks.read(root / "book/part/02-second.ipynb")
    old.metadata["recdiv"] = {"parameters": {"alpha": 0.2}, "inputs": "0123456789abcdef"}
    files = {"index.html": "old", "book/part/09-first.html": "old", download: json.dumps(old)}
    for name, text in (files | {"CNAME": "mine"}).items():
        (site / name).parent.mkdir(parents=True, exist_ok=True)
        (site / name).write_text(text)
    digests = {name: hashlib.sha256(text.encode()).hexdigest() for name, text in files.items()}
    (site / ".recdiv-files.json").write_text(json.dumps(digests, indent=0))
    build({}, ["part/09-first"], tmp_path, root=root)
    assert page(site, "part/01-first").select(".result-table")
    assert all("was not run" in page(site, name).text for name in ["index", "part/02-second"])
    assert (site / "CNAME").read_text() == "mine"
    assert not (site / "book/part/09-first.html").exists()


def test_a_clones_own_book_is_built_and_its_unused_code_is_named(root, monkeypatch, capsys):
    write_page(root, "index", "print('my', 'edit')")
    shutil.copytree(book.PACKAGE, root / "lib" / "recdiv")
    monkeypatch.chdir(root / "book" / "part")
    assert "my edit" in page(build({}, ["index"], root / "_build"), "index").text
    assert "pip install -e" not in capsys.readouterr().err
    (root / "lib" / "recdiv" / "errors.py").write_text("edited = True")
    assert book.find() == root
    assert "pip install -e" in capsys.readouterr().err
    monkeypatch.chdir(root.parent)
    (root.parent / "_config.yml").write_text("title: Somebody else's book")
    assert book.find() == book.ROOT


def test_refreshed_notebooks_keep_their_defaults_and_repeat_exactly(root, tmp_path):
    write_page(root, "index", table("claims"), figure("0.1"))
    site = refresh([], tmp_path, {"alpha": 0.7}, root=root)
    stored = notebooks.read(root / "book" / "index.ipynb")
    assert notebooks.defaults(stored)["alpha"] == 0.2
    assert notebooks.tables(stored) == [("claims", "alpha\n0.7\n")]
    assert (root / book.README_FIGURE).read_bytes() == notebooks.images(stored)[0]
    assert notebooks.read(site / "_sources/book/index.ipynb").cells[1].source == PARAMETERS
    assert "stored outputs" not in page(site, "index").text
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
    command = [Path(sysconfig.get_path("scripts"), "jupyter-book"), "build", "-W", root]
    subprocess.run(command, check=True, capture_output=True)
    assert "CNAME" not in json.loads((site / ".recdiv-files.json").read_text())
    build_stored(root / "_build", root=root)
    assert (site / "CNAME").read_text() == "mine"


def test_the_slowest_go_first_then_parts_take_turns_and_the_landing_page_goes_last():
    pages = [f"book/{name}.ipynb" for name in ["index", "a/1", "a/2", "b/1", "b/2-multiverse"]]
    assert running_order(pages) == [pages[n] for n in (4, 1, 3, 2, 0)]


@pytest.mark.parametrize(
    ("name", "chosen"),
    [
        ("a", [0, 1]),
        ("book/a/08-alpha.ipynb", [0]),
        ("a/07-alpha", [0]),
        ("07-alpha", [0]),
        ("end", [1, 2]),
        ("12-end", [1]),
        ("b/end", [2]),
    ],
)
def test_a_chapters_number_matters_only_between_namesakes(name, chosen):
    pages = ["book/a/08-alpha.ipynb", "book/a/12-end.ipynb", "book/b/09-end.ipynb"]
    assert book.select(pages, [name]) == [pages[n] for n in chosen]


def test_the_wheel_builds_its_book_outside_the_checkout(tmp_path):
    from hatchling.builders.wheel import WheelBuilder

    (wheel,) = WheelBuilder(str(REPOSITORY)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "installed")
        assert {name.split("/")[0].split("-")[0] for name in archive.namelist()} == {"recdiv"}
        assert not [name for name in archive.namelist() if "/course/" in name]
    (about,) = (tmp_path / "installed").glob("*.dist-info")
    assert "MIT AND LicenseRef-MovieLens" in (about / "METADATA").read_text("utf-8")
    assert "commercial" in next(about.glob("licenses/**/README.md")).read_text("utf-8")
    script = (
        "from recdiv.publish import book, build\n"
        "assert 'installed' in book.ROOT.parts\n"
        "build.build({}, ['pcf/introduction'], 'out')"
    )
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "installed")}
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, check=True)
    assert list(tmp_path.glob("out/html/results/*.csv"))


@pytest.mark.parametrize(
    ("cores", "free", "n_ratings", "lanes"),
    [(8, 64e9, 100_000, 3), (2, 64e9, 100_000, 2), (8, 1.5e9, 100_000, 1), (8, 3e9, 1_000_000, 2)],
)
def test_only_as_many_notebooks_run_at_once_as_fit(monkeypatch, cores, free, n_ratings, lanes):
    monkeypatch.setattr(execute, "thread_count", lambda: cores)
    monkeypatch.setattr(execute, "available_memory", lambda: free)
    assert execute.lane_count(n_ratings) == lanes

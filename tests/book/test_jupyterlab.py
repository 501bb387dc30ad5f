"""A student's session with one chapter, in a real JupyterLab."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from browsing import chromium

CHAPTER = Path(__file__).parents[2] / "book" / "beyond" / "09-explorers.ipynb"
SOLUTION = "len(set(lists[lists >= 0])) / n_items"
FOLDERS = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"]
OPTIONS = [
    *["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0"],
    # Or it would ask other sites for news, updates and extensions.
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]


@pytest.fixture(scope="module")
def browser():
    with chromium("jupyterlab") as browser:
        yield browser


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    """The address and token of a JupyterLab that holds a copy of the chapter."""
    home, work = tmp_path_factory.mktemp("jupyter"), tmp_path_factory.mktemp("student")
    shutil.copy(CHAPTER, work)
    command = [sys.executable, "-m", "jupyterlab", *OPTIONS]
    variables = os.environ | dict.fromkeys(FOLDERS, str(home))
    with (home / "log").open("w") as log:
        process = subprocess.Popen(command, cwd=work, env=variables, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + 60
        while not any(home.glob("jpserver-*-open.html")):  # written after the JSON file
            if process.poll() is not None or time.monotonic() > deadline:
                pytest.fail(f"JupyterLab did not start:\n{(home / 'log').read_text()}")
            time.sleep(0.1)
        about = json.loads(next(home.glob("jpserver-*.json")).read_text())
        yield about["url"], about["token"]
    finally:
        process.terminate()  # which stops its kernel too
        process.wait(60)


@pytest.fixture(scope="module")
def lab(browser, server):
    """The chapter after Run All. The window is so tall that no cell is out of sight."""
    address, token = server
    page = browser.new_page(viewport={"width": 1200, "height": 7000})
    page.set_default_timeout(60_000)
    page.route(lambda url: not url.startswith(address), lambda route: route.abort())
    page.goto(f"{address}lab/tree/{CHAPTER.name}?token={token}")
    page.locator(".jp-StatusBar-TextItem", has_text="| Idle").wait_for()
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator("[data-command='runmenu:run-all']").click()
    page.get_by_text("These outputs are from sample").wait_for()
    wait_for_kernel(page)
    assert page.locator(".jp-OutputArea-output", has_text="Traceback").count() == 0
    yield page
    page.close()


def wait_for_kernel(page):
    page.locator(".jp-InputPrompt", has_text="*").last.wait_for(state="detached")


def answer(page, code):
    """Type over the `None`, run the cell, and read the reply."""
    cell = page.locator(".jp-CodeCell", has_text="check(share_listed")
    before = cell.locator(".jp-InputPrompt").inner_text()
    cell.locator(".cm-line", has_text="share_listed =").click()
    for key in ("End", "Shift+Home"):
        page.keyboard.press(key)
    page.keyboard.insert_text(f"share_listed = {code}")
    page.keyboard.press("ControlOrMeta+Enter")
    cell.locator(".jp-InputPrompt", has_text=re.compile(r"\d"), has_not_text=before).wait_for()
    return cell.locator(".callout").inner_text().strip()


def test_run_all_leaves_the_answer_to_the_student(lab):
    assert "Replace None with your answer" in lab.locator(".callout").last.inner_text()
    assert SOLUTION in lab.locator(".jp-Notebook").text_content()
    assert answer(lab, "99") == "Self-check. Not yet: the value differs."
    assert answer(lab, SOLUTION) == "Self-check. Correct."


def test_a_closed_solution_shows_nothing_until_it_is_opened(lab):
    solutions = lab.locator(".jp-MarkdownCell details")
    assert {text.strip() for text in solutions.all_inner_texts()} == {"Show solution"}
    cell = lab.locator(".jp-MarkdownCell", has_text="catalogue coverage")
    assert "len(set(" not in cell.inner_text()
    assert "catalogue coverage" not in cell.inner_text()
    cell.locator("summary").first.click()
    assert SOLUTION in cell.inner_text()
    cell.locator("summary").first.click()


def test_the_arrow_keys_move_the_slider_both_ways(lab):
    explorer = lab.locator(".explorer", has=lab.locator("input"))
    explorer.locator("input").click()  # in the middle
    for key, alpha in [("Right", 0.6), ("Right", 0.7), ("Left", 0.6), ("Up", 0.7), ("Down", 0.6)]:
        lab.keyboard.press(f"Arrow{key}")
        assert explorer.locator("output").inner_text() == f"α = {alpha}"


def test_the_arrow_keys_move_the_menu_both_ways(lab):
    explorer = lab.locator(".explorer", has=lab.locator("select"))
    explorer.locator("select").focus()
    lists = {0: explorer.locator("li").all_inner_texts()}
    for key, user in [("Down", 1), ("Right", 2), ("Left", 1), ("Up", 0)]:
        lab.keyboard.press(f"Arrow{key}")
        assert explorer.locator("select").evaluate("menu => menu.selectedIndex") == user
        shown = explorer.locator("li").all_inner_texts()
        assert [n for n, films in lists.items() if films == shown] == [user] * (user in lists)
        lists[user] = shown
    explorer.locator("button").first.press("Enter")
    assert explorer.locator(".x-lit").count() > 0

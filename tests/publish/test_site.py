"""The published site, built from the committed notebooks and read in a real browser."""

import functools
import importlib.util
import os
import shutil
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import pytest
import yaml
from bs4 import BeautifulSoup

from recdiv.publish import book, notebooks
from recdiv.publish.build import PAPERS_DATA, build_stored

TOC = yaml.safe_load((book.ROOT / "_toc.yml").read_text())
PAGES = [TOC["root"], *(entry["file"] for part in TOC["parts"] for entry in part["chapters"])]
FAULTS = r"""() => {
    const all = (selector) => [...document.querySelectorAll(selector)];
    const prose = document.querySelector("article").cloneNode(true);
    prose.querySelectorAll("pre, code, script, style, mjx-container, .result-table, .explorer")
        .forEach((element) => element.remove());
    return [
        ...all("img").filter((image) => !image.naturalWidth).map((image) => `broken ${image.src}`),
        ...all("article img").filter((image) => !image.alt || image.alt.includes("_images/"))
            .map((image) => `no alt text on ${image.src}`),
        ...all("article .math").filter((math) => !math.querySelector("mjx-container"))
            .map((math) => `untypeset ${math.textContent}`),
        ...all("mjx-merror, mjx-mtext[style*='red']").map((error) =>
            `bad TeX ${error.closest("mjx-container").textContent}`),
        ...(prose.textContent.match(/\$\$|\$[^$\s][^$\n]*\$|\\[a-zA-Z]{2,}|&#\d+;/g) ?? [])
            .map((text) => `raw markup ${text}`),
        ...all(".output.stderr, .output.traceback").map((output) => output.textContent),
        ...(document.documentElement.scrollWidth > innerWidth ? ["scrolls sideways"] : []),
    ];
}"""


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="module")
def browser():
    names = ["chromium", "chromium-browser", "google-chrome"]
    program = next(filter(None, map(shutil.which, names)), None)
    if not program or not importlib.util.find_spec("playwright"):
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop("needs Chromium on the PATH, and playwright from the dev extra")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-quic"])


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return build_stored(tmp_path_factory.mktemp("published"))


@pytest.fixture
def visit(browser, site):
    """Opens a page on a phone, and fails on any outside request, missing file or script error."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(QuietHandler, directory=site))
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    address, faults = f"http://127.0.0.1:{server.server_port}/", []
    tab = browser.new_page(viewport={"width": 400, "height": 800}, color_scheme="dark")

    def refuse(route):
        faults.append(f"outside request to {route.request.url}")
        route.abort()

    def open_page(path):
        tab.goto(address + path)
        tab.evaluate("async () => { await window.MathJax?.startup?.promise }")
        return tab

    tab.route(lambda url: not url.startswith(address), refuse)
    tab.on("response", lambda response: response.status < 400 or faults.append(response.url))
    tab.on("pageerror", lambda error: faults.append(str(error)))
    yield open_page
    tab.close()
    server.shutdown()
    server.server_close()
    assert faults == []


@pytest.mark.parametrize("page", PAGES)
def test_a_page_is_whole_on_a_phone(visit, page):
    tab = visit(f"{page}.html")
    tab.evaluate("document.querySelectorAll('article details').forEach((d) => d.open = true)")
    assert tab.evaluate(FAULTS) == []


def test_the_menu_opens_on_a_phone(visit):
    tab = visit("book/index.html")
    tab.locator("button.primary-toggle:visible").click()
    tab.locator("dialog[open] a[href='pcf/04-pcf.html']").click()
    tab.wait_for_url("**/04-pcf.html")


def test_search_finds_a_chapter(visit):
    visit("search.html?q=Heron").locator("#search-results a[href*='triangle/']").first.wait_for()


def test_both_explorers_respond(visit):
    alpha, lists = visit("book/beyond/05-explorers.html").locator("div.explorer").all()
    before = alpha.inner_text(), lists.inner_text()
    alpha.locator("input[type=range]").first.press("End")
    lists.locator("select").first.select_option(index=1)
    assert alpha.inner_text() != before[0]
    assert lists.inner_text() != before[1]


def test_every_link_within_the_site_leads_somewhere(site):
    pages = {site / f"{page}.html" for page in PAGES}
    soups = {path: BeautifulSoup(path.read_text("utf-8"), "html.parser") for path in pages}
    broken = []
    for path, soup in soups.items():
        for link in soup.select("a[href]"):
            url = urlsplit(link["href"])
            target = (path.parent / unquote(url.path)).resolve() if url.path else path
            anchor = unquote(url.fragment)
            lost = anchor and target in soups and not soups[target].find(id=anchor)
            if not url.scheme and (lost or not target.is_file()):
                broken.append((path.name, link["href"]))
    assert broken == []


@pytest.mark.parametrize("page", book.notebooks_of(book.ROOT))
def test_a_notebook_defaults_to_the_sample_and_shows_the_papers_data(page):
    notebook = notebooks.read(book.ROOT / page)
    defaults = dict(dataset="sample", alpha=0.2, seed=0, second_dataset=None, read_options={})
    assert notebooks.has_tag(notebook.cells[1], "parameters")
    assert notebooks.defaults(notebook) == defaults
    assert notebooks.values_used(notebook) == defaults | PAPERS_DATA

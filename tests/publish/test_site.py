"""The published site, built from the committed notebooks and read in a real browser."""

from urllib.parse import unquote, urlsplit

import pytest
import yaml
from bs4 import BeautifulSoup

from recdiv.publish import book, notebooks
from recdiv.publish.build import PAPERS_DATA, build_stored

TOC = yaml.safe_load((book.ROOT / "_toc.yml").read_text("utf-8"))
PAGES = [TOC["root"], *(entry["file"] for part in TOC["parts"] for entry in part["chapters"])]
UNFOLD = """async () => {
    document.querySelectorAll("article details").forEach((details) => (details.open = true));
    await document.fonts.ready;
    for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
}"""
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
        ...all("article *").filter((box) => {
            const { overflowX, textOverflow } = getComputedStyle(box);
            const isCut = overflowX !== "visible" && box.scrollWidth > box.clientWidth + 1;
            const hasCue = textOverflow === "ellipsis"
                || getComputedStyle(box, "::before").content.includes("Scroll sideways");
            return isCut && !hasCue && !box.closest("mjx-container");
        }).map((box) => `cut off with no cue: ${box.textContent.trim().slice(0, 60)}`),
        ...all("article .verdict, .prev-next-title")
            .filter((box) => box.getBoundingClientRect().right > innerWidth)
            .map((box) => `out of sight: ${box.textContent}`),
        ...(document.documentElement.scrollWidth > innerWidth ? ["scrolls sideways"] : []),
    ];
}"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return build_stored(tmp_path_factory.mktemp("published"))


@pytest.mark.parametrize("page", PAGES)
def test_a_page_is_whole_on_a_phone(visit, page):
    tab = visit(f"{page}.html")
    tab.evaluate(UNFOLD)
    assert tab.evaluate(FAULTS) == []


def test_the_menu_opens_on_a_phone(visit):
    tab = visit("book/index.html")
    tab.locator("button.primary-toggle:visible").click()
    tab.locator("dialog[open] a[href$='-alpha.html']").click()
    tab.wait_for_url("**/*-alpha.html")


def test_search_finds_a_chapter(search):
    assert any("triangle/" in address for address in search("Heron"))


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("Eq. 7", "divers"),
        ("Figure 3", "figure 3"),
        ("MAE", "mean absolute error"),
        ("bootstrap", "replacement"),
        ("θ", "relevant"),
        ("neighbors", "similar"),
    ],
)
def test_search_leads_to_the_explanation(search, visit, query, words):
    first = search(query)[0]
    assert "#" in first
    assert words in visit(first).locator(":target").inner_text().lower()


@pytest.mark.parametrize("name", ["pcf/07-alpha", "07-alpha", "alpha"])
def test_the_chapter_on_alpha_keeps_its_released_names(name):
    (page,) = book.select(book.notebooks_of(book.ROOT), [name])
    assert page.endswith("-alpha.ipynb")


def test_both_explorers_respond(visit):
    (page,) = [page for page in PAGES if page.endswith("explorers")]
    lists, alpha = visit(f"{page}.html").locator("div.explorer").all()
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
    defaults.update(other_datasets=[], model=None)
    assert notebooks.has_tag(notebook.cells[1], "parameters")
    assert notebooks.defaults(notebook) == defaults
    assert notebooks.values_used(notebook) == defaults | PAPERS_DATA
    if "always runs on the built-in sample" in notebook.cells[1].source:
        return
    note = notebooks.STORED_NOTE.search(notebook.cells[1].source)
    assert note
    assert PAPERS_DATA["dataset"] in note[0]

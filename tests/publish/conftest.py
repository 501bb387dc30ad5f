import functools
import os
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from recdiv import RecdivError
from recdiv.publish.build import build
from recdiv.publish.printing import launch
from tiny_book import figure, table, tiny_book, write_page

LESSON = r"""
## Mixing

Nearest neighbours vote, and personalisation follows. Eq. 7 and the MAE come up here.

The second similarity is

$$ s = 1 - |a - b| \tag{7} $$

A little too wide for a phone:

$$ a + b + c + d + e + f + g + h + i + j + k + l = \mathrm{snug} \tag{70} $$

Far too wide, for paper too:

$$ SUM $$

See [the threshold](../glossary.md#threshold-θ-theta).

<details class="solution"><summary>Show solution</summary>

The answer is a marmot.

```python
solutionword = "a line of code that is a good deal wider than any phone, and so has to scroll"
```

</details>
""".replace("SUM", " + ".join(f"x_{{{n}}}" for n in range(30)))
GLOSSARY = """
# Glossary

| In the paper | Shows |
|---|---|
| Figure 3 | The error against the weight |
| Figure 30 | Something else |

## Bootstrap

Drawing users again.

## Mean absolute error (MAE)

The mean size of a miss.

## Neighbours

The most similar users.

## Threshold (θ, theta)

Above it a rating is relevant.
"""
WIDE = "show.table(pd.DataFrame([{f'column{n}': n for n in range(14)}]), 'wide', 'A wide table')"


@pytest.fixture(scope="session")
def lesson(tmp_path_factory):
    """The site of a tiny book that has one of everything."""
    folder = tmp_path_factory.mktemp("a folder of mine é")
    root = tiny_book(folder / "source")
    folded = new_code_cell("foldedword = 1", metadata={"tags": ["hide-input"]})
    answer = new_code_cell("codeword = None", metadata={"tags": ["exercise"]})
    cells = table("first"), WIDE, figure("2.1"), folded, answer
    write_page(root, "part/01-first", new_markdown_cell(LESSON), *cells)
    (root / "book" / "glossary.md").write_text(GLOSSARY, "utf-8")
    with (root / "_toc.yml").open("a") as toc:
        toc.write("      - file: book/glossary\n")
    return build({}, [], folder, root=root)


@pytest.fixture(scope="session")
def chromium():
    """Skips the test where there is no browser, except in CI."""
    try:
        from playwright.sync_api import sync_playwright

        with sync_playwright() as playwright:
            launch(playwright)
    except (ImportError, RecdivError):
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop("needs Chromium or Chrome, and playwright from the dev extra")
    return sync_playwright


@pytest.fixture(scope="module")
def browser(chromium):
    with chromium() as playwright:
        yield launch(playwright)


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture
def visit(browser, site):
    """Opens a page on a phone, and fails on any outside request, missing file or script error."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(QuietHandler, directory=site))
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    address, faults = f"http://127.0.0.1:{server.server_port}/", []
    tab = browser.new_page(viewport={"width": 390, "height": 800}, color_scheme="dark")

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


@pytest.fixture
def search(visit):
    """The addresses of a query's results, best first."""

    def results(query):
        tab = visit(f"search.html?q={query}")
        tab.locator("#search-results h2", has_text="Search Results").wait_for(state="attached")
        return [link.get_attribute("href") for link in tab.locator("ul.search a").all()]

    return results

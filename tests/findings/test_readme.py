"""The README repeats the landing page, and must not drift from it."""

import re

from recdiv.publish import book, notebooks

LANDING = notebooks.read(book.ROOT / book.LANDING_PAGE)


def test_its_findings_quote_the_landing_pages_numbers():
    readme = (book.ROOT / "README.md").read_text("utf-8")
    quoted = re.findall(r"\d+\.\d+%?", readme.split("## Findings")[1].split("\n## ")[0])
    prose = " ".join(output.data.get("text/markdown", "") for output in notebooks.outputs(LANDING))
    assert len(quoted) >= 10
    assert set(quoted) <= set(re.findall(r"\d+\.\d+%?", prose))


def test_its_figure_is_the_landing_pages():
    assert (book.ROOT / book.README_FIGURE).read_bytes() == notebooks.images(LANDING)[0]

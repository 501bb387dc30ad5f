"""What the site's search indexes. `book/_static/search.js` is the reader's side of it."""

import re
from collections.abc import Iterator

from docutils import nodes
from sphinx.builders.html import StandaloneHTMLBuilder


class ProseIndexingBuilder(StandaloneHTMLBuilder):
    def index_page(self, pagename: str, doctree: nodes.document, title: str) -> None:
        """Leave out code and TeX. Names go in as headings: Sphinx drops numbers from all else."""
        prose = doctree.deepcopy()
        for code in list(
            prose.findall(lambda n: isinstance(n, nodes.FixedTextElement | nodes.math))
        ):
            if not isinstance(code, nodes.raw):  # which holds the tables
                code.parent.remove(code)
        for name, place in list(_names(doctree)):
            place["ids"] = place["ids"] or [doctree.set_id(place)]
            prose += nodes.section("", nodes.title("", name), ids=place["ids"][:1])
        super().index_page(pagename, prose, title)


def _names(doctree: nodes.document) -> Iterator[tuple[str, nodes.Element]]:
    """Each name of a term, equation, figure or table, with the place that explains it."""
    for section in doctree.findall(nodes.section):
        if match := re.fullmatch(r"(.+) \((.+)\)", section[0].astext()):
            yield from ((name, section) for name in (match[1], *match[2].split(", ")))
    for row in doctree.findall(nodes.row):
        if re.fullmatch(r"(Eq\.|Figure|Table) \d+", row[0].astext()):
            yield row[0].astext(), row
    for equation in doctree.findall(nodes.math_block):
        lead = equation.previous_sibling()
        for number in re.findall(r"\\tag\{(\d+)\}", equation.astext()):
            yield f"Eq. {number}", lead if isinstance(lead, nodes.paragraph) else equation
    for caption in doctree.findall(nodes.paragraph):
        if match := re.match(r"Figure \w+\.\d+", caption.astext()):
            yield match[0], caption

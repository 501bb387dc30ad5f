import re
import subprocess
import sys

import pytest

from recdiv import RecdivError
from recdiv.publish.printing import print_site


@pytest.fixture(scope="module")
def pdf(chromium, lesson):
    from pypdf import PdfReader

    command = [sys.executable, "-m", "recdiv.publish", "pdf", "--out", lesson.parent]
    subprocess.run(command, check=True)
    return PdfReader(lesson.with_name("recdiv.pdf"))


def text_of(*pages):
    return " ".join(" ".join(page.extract_text() for page in pages).split())


def test_it_holds_every_table_figure_and_solution_with_its_maths_typeset(pdf):
    text = text_of(*pdf.pages)
    assert text.count("alpha 0.2") == 3
    assert re.findall(r"column(\d+)", text) == [str(n) for n in range(14)]  # none off the page
    assert sum(len(page.images) for page in pdf.pages) == 1
    assert all(word in text for word in ["marmot", "solutionword", "codeword", "GroupLens"])
    assert "(70)" in text.replace(" ", "")
    assert not any(word in text for word in ["\\tag", "foldedword", "first.csv", "Scroll side"])


def test_the_contents_and_bookmarks_lead_to_the_chapters(pdf):
    title = "Page part/02-second"
    (number,) = re.findall(rf"{title} (\d+)", text_of(pdf.pages[1]))
    assert title in text_of(pdf.pages[int(number) - 1])
    (bookmark,) = [mark for mark in pdf.outline if getattr(mark, "title", "") == title]
    assert pdf.get_destination_page_number(bookmark) + 1 == int(number)


def test_links_stay_within_the_book_and_name_no_local_file(pdf):
    links = [link.get_object() for page in pdf.pages for link in page.get("/Annots", [])]
    assert any("threshold" in link.get("/Dest", "") for link in links)
    assert all(link["/A"]["/URI"].startswith("https://") for link in links if "/A" in link)


def test_a_folder_without_a_site_is_refused(tmp_path):
    with pytest.raises(RecdivError, match="make site"):
        print_site(tmp_path)

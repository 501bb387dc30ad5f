"""Searching a tiny book, and reading it on a phone."""

import pytest


@pytest.fixture
def site(lesson):
    return lesson


@pytest.mark.parametrize(
    ("query", "explanation"),
    [
        ("Eq. 7", "The second similarity is"),
        ("equation (7)", "The second similarity is"),
        ("Figure 3", "The error against the weight"),
        ("fig 2.1", "Figure 2.1"),
        ("MAE", "The mean size of a miss"),
        ("mean absolute error", "The mean size of a miss"),
        ("bootstrap", "Drawing users again"),
        ("θ", "Above it a rating is relevant"),
        ("neighbors", "The most similar users"),
    ],
)
def test_the_first_result_is_the_explanation(search, visit, query, explanation):
    assert explanation in visit(search(query)[0]).locator(":target").inner_text()


def test_search_covers_prose_and_tables_but_no_code(search):
    for word in ["personalization", "marmot", "column13"]:
        assert search(word) == ["book/part/01-first.html"]
    for word in ["codeword", "foldedword", "solutionword", "mathrm", "Eq. 8"]:
        assert search(word) == []


def test_a_link_in_githubs_form_reaches_a_glossary_term(visit):
    tab = visit("book/part/01-first.html")
    tab.get_by_role("link", name="the threshold").click()
    assert "Above it" in tab.locator("section:target").inner_text()


def test_what_is_too_wide_shrinks_or_says_that_it_scrolls(visit):
    tab = visit("book/part/01-first.html")
    tab.locator("details.solution summary").click()
    tab.locator("details.solution pre.scrolls").wait_for()
    cue = "(box) => getComputedStyle(box, '::before').content.includes('Scroll sideways')"

    def cues(selector):
        return [box.evaluate(cue) for box in tab.locator(selector).all()]

    assert cues("div.math") == [False, False, True]
    assert cues(".result-table") == [False, True]
    snug = tab.locator("div.math").nth(1)
    assert snug.evaluate("(box) => box.scrollWidth <= box.clientWidth + 1")
    assert float(snug.evaluate("(box) => box.style.getPropertyValue('--fit')")) < 1
    tab.set_viewport_size({"width": 1400, "height": 800})
    tab.locator("details.solution pre:not(.scrolls)").wait_for()


def test_an_exercise_and_a_figure_offer_their_files(visit):
    tab = visit("book/part/01-first.html")
    for link, content in [
        (".tag_exercise + .run-exercise a[download]", b"codeword = None"),
        (".figure-caption + * a[download]", b"<svg"),
    ]:
        with tab.expect_download() as download:
            tab.locator(link).click()
        assert content in download.value.path().read_bytes()

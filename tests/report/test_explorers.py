"""The explorers, driven in a browser, and the figure whose points carry their names."""

import os
import shutil
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from matplotlib import pyplot

import recdiv as rd
from recdiv.metrics.diversity import past_diversity
from recdiv.report import explorers, figures
from recdiv.study.claims.pcf import alpha_sweep
from recdiv.study.settings import Study

TITLE = '</script><!-- <b id="bold">$1 & $2</b> {content} "Amélie"'


def markup(explorer, *arguments):
    shown = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(explorers, "display", lambda bundle, raw: shown.append(bundle))
        explorer(*arguments)
    return shown[0]["text/html"]


@pytest.fixture
def sweep():
    data = rd.example()
    return alpha_sweep(Study(replace(data, catalogue=data.catalogue.assign(title=TITLE))))


@pytest.fixture(scope="module")
def users():
    return explorers.sample_users(Study(rd.example()))


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if not os.environ.get("CI"):
        pytest.importorskip("playwright")
        if not chromium:
            pytest.skip("needs Chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Open markup at a phone's width. It must raise no error, ask for nothing and fit."""
    pages, trouble = [], []

    def open_page(html, **options):
        page = browser.new_page(viewport={"width": 400, "height": 800}, **options)
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("request", lambda request: trouble.append(request.url))
        page.set_content(f"<!doctype html><style>img {{max-width: 100%}}</style>{html}")
        pages.append(page)
        return page

    yield open_page
    assert not trouble
    for page in pages:
        assert page.evaluate("document.documentElement.scrollWidth") <= 400
        page.close()


def test_the_arrow_keys_move_alpha_and_every_number(visit, sweep):
    page = visit(markup(explorers.alpha_explorer, sweep, 0.23))
    assert page.inner_text("output") == "α = 0.2"
    for key, alpha in [("ArrowRight", "0.3"), ("Home", "0"), ("End", "1")]:
        page.press("input[type=range]", key)
        assert page.inner_text("output") == f"α = {float(alpha):.1f}"
        shown = [float(text) for text in page.locator(".x-grid .x-value").all_inner_texts()]
        expected = [sweep.estimate(alpha, metric).mean for metric in explorers.ALPHA_METRICS]
        assert shown == pytest.approx(expected, rel=0.01)


def test_a_title_stays_text(visit, sweep):
    page = visit(markup(explorers.alpha_explorer, sweep, 0))
    assert page.inner_text(".x-favourites > span") == TITLE
    assert page.locator("#bold").count() == 0


def test_the_menu_changes_the_user_and_a_genre_finds_its_films(visit, users):
    page = visit(markup(explorers.list_explorer, users))
    page.press("select", "End")
    films = [film for column in users[-1]["columns"] for film in column["films"]]
    shown = [text.rstrip(" ✓⇄") for text in page.locator("li").all_text_contents()]
    assert shown == [film["title"] for film in films]
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    genre = users[-1]["genres"][0]
    assert page.locator(".x-lit").count() == sum(genre in film["genres"] for film in films) > 0


def test_without_scripts_each_is_a_picture_and_no_dead_control(visit, sweep, users):
    html = markup(explorers.alpha_explorer, sweep, 0) + markup(explorers.list_explorer, users)
    still, live = visit(html, java_script_enabled=False), visit(html)
    assert still.locator(".explorer img[alt]:visible").count() == 2
    assert still.locator("input, select").count() == 0
    assert live.locator("img").count() == 0
    assert live.locator("input, select").count() == 2


def test_the_users_are_the_samples_whatever_the_studys_data(users):
    train, _ = Study(rd.load("sample")).split()
    ids = [user["label"].removeprefix("User ").split(":")[0] for user in users]
    own = past_diversity(train)[train.user_positions(ids)]
    assert [user["columns"][0]["diversity"] for user in users] == pytest.approx(own)
    assert np.all(np.diff(own) > 0)


@pytest.mark.parametrize("spread", [0, 0.02, 1])
def test_names_never_overlap_however_crowded_the_points(spread):
    places = 0.5 + spread * np.random.default_rng(0).uniform(-0.5, 0.5, (len(figures.COLOURS), 2))
    figure, ax = figures.panels(height=4)
    ax.set(xlim=(0, 1), ylim=(0, 1))
    figures.label_points(ax, dict(zip(figures.COLOURS, map(tuple, places), strict=True)))
    figure.draw_without_rendering()
    boxes = [text.get_window_extent() for text in ax.texts]
    pyplot.close(figure)
    assert len(boxes) == len(places)
    assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))
    assert not any(box.count_contains(ax.transData.transform(places)) for box in boxes)

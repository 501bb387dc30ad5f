"""The three explorers, driven in a browser at a phone's width."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import made_up
import recdiv as rd
from browsing import chromium
from recdiv.metrics.diversity import past_diversity
from recdiv.publish import book, notebooks
from recdiv.report import explorers
from recdiv.study.claims.verdicts import Measurements
from recdiv.study.multiverse import Multiverse, combinations
from recdiv.study.statistics import Estimate

ROOT = Path(__file__).parents[2]
TITLE = '</script><!-- <b id="bold">$1 & $2</b> {content} "Amélie", or ' + "a very long title" * 3
CHOICES = {"steps": [1, 3, "all"], "<i>rule</i>": ["absolute-divided", "<b id='bold'>x</b>"]}
# The text of whatever is wider than its box, or than the explorer, or than its menu.
CUT = """() => [...document.querySelectorAll(".explorer :not(style, option, svg *, .x-track)")]
    .filter((box) => {
        if (box.options) {
            const copy = box.parentElement.appendChild(box.cloneNode(true));
            copy.style = "position:absolute;width:auto;max-width:none";
            const needed = copy.offsetWidth;
            copy.remove();
            return needed > box.offsetWidth + 1;
        }
        const edge = box.closest(".explorer").getBoundingClientRect().right;
        return box.scrollWidth > box.clientWidth + 1 || box.getBoundingClientRect().right > edge;
    }).map((box) => box.textContent.slice(0, 80))"""


def markup(explorer, *arguments):
    shown = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(explorers, "display", lambda bundle, raw: shown.append(bundle))
        explorer(*arguments)
    return shown[0]["text/html"]


def numbers(text):
    return [float(n) for n in re.findall(r"-?\d+\.?\d*", text.replace("−", "-").replace(",", ""))]


@pytest.fixture(scope="module")
def data():
    data = made_up.dataset(users=40, items=60)
    titles = [f"{TITLE} {n}" for n in range(data.n_items)]
    return replace(data, catalogue=data.catalogue.assign(title=titles))


@pytest.fixture(scope="module")
def sweep(data):
    return rd.compare({f"α = {a:g}": rd.PCF(a) for a in (0, 0.25, 0.5, 1)}, data, folds=4)


@pytest.fixture(scope="module")
def fitted(data):
    train, test = next(rd.folds(data))
    models = {"EASE": rd.EASE(), "<i>MMR</i>": rd.MMR(strength=0.9)}
    return {name: model.fit(train) for name, model in models.items()}, train, test


@pytest.fixture(scope="module")
def multiverse():
    """In reading n, PCF's precision is n / 10 + 0.05. Rivals have 0.3, and random lists 0.1."""

    def precise(value):
        return dict.fromkeys(["precision", "recall"], Estimate.of_folds([value - 1e-4, value]))

    estimates = {f"PCF, {r}": precise(n / 10 + 0.05) for n, r in enumerate(combinations(CHOICES))}
    estimates |= dict.fromkeys(["UBCF", "IICF", "Div-Clust"], precise(0.3))
    results = Measurements(rd.example(), estimates | {"Random": precise(0.1)})
    return Multiverse(results, CHOICES, "PCF", ["P9"], {"Gain": ("PCF", "UBCF", "precision")})


@pytest.fixture(scope="module")
def pages(sweep, fitted, multiverse):
    start = {"steps": "all", "<i>rule</i>": "absolute-divided"}
    return {
        "alpha": markup(explorers.alpha_explorer, sweep, 0.2),
        "lists": markup(explorers.list_explorer, *fitted, 5),
        "readings": markup(explorers.multiverse_explorer, multiverse, start),
    }


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser):
    """Open markup in the column that a phone leaves. It must raise no error and ask for nothing."""
    pages, trouble = [], []

    def open_page(html, **options):
        page = browser.new_page(viewport={"width": 390, "height": 800}, **options)
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("request", lambda request: trouble.append(request.url))
        style = "body {margin: 0 32px} img {max-width: 100%}"
        page.set_content(f"<!doctype html><style>{style}</style>{html}")
        pages.append(page)
        return page

    yield open_page
    assert not trouble
    for page in pages:
        assert page.locator("#bold, .explorer i:not(:empty)").count() == 0
        page.close()


def test_the_arrow_keys_move_alpha_and_every_number(visit, pages, sweep):
    page = visit(pages["alpha"])
    assert page.inner_text("output") == "α = 0.25"
    for key, alpha in [("ArrowRight", 0.5), ("End", 1), ("ArrowLeft", 0.5), ("Home", 0)]:
        page.press("input", key)
        name = f"α = {alpha}"
        assert page.inner_text("output") == name
        shown = numbers(" ".join(page.locator(".x-grid .x-value").all_inner_texts()))
        expected = [sweep.estimate(name, metric).mean for metric in explorers.ALPHA_METRICS]
        assert shown == pytest.approx(expected, rel=0.01)


def test_a_change_keeps_its_sign_and_digits_however_small(visit, pages, sweep):
    texts = visit(pages["alpha"]).locator(".x-change").all_inner_texts()
    for text, metric in zip(texts, explorers.ALPHA_METRICS, strict=True):
        change = sweep.difference("α = 0.25", "α = 0", metric)
        assert numbers(text) == pytest.approx(list(change.row().values()), rel=0.05, abs=1e-5)


def test_the_favourite_is_the_most_listed_item_with_its_training_ratings(visit, pages, sweep, data):
    cells = visit(pages["alpha"]).locator(".x-favourites > *").all_inner_texts()
    lists, (train, _) = sweep.lists("α = 0.25"), next(rd.folds(data, folds=4))
    times = np.bincount(lists[lists >= 0])
    item = times.argmax()
    assert cells[0] == f"{TITLE} {item}"
    assert numbers(cells[2]) == pytest.approx([100 * times[item] / data.n_users], abs=0.5)
    assert numbers(cells[3]) == [train.item_degree[item]]


def test_the_menu_goes_from_narrow_to_broad_and_shows_each_users_own_lists(visit, pages, fitted):
    (models, train, test), page, diversities = fitted, visit(pages["lists"]), []
    liked = test.to_frame().query("rating > 3")
    for label in page.locator("option").all_inner_texts():
        page.select_option("select", label=label)
        (user,) = numbers(label)
        diversities += numbers(page.inner_text("tbody b"))
        own = past_diversity(train)[train.user_positions([int(user)])[0]]
        assert diversities[-1] == pytest.approx(own, abs=0.0005)
        lists = {name: m.recommend(5, [int(user)])["item"].tolist() for name, m in models.items()}
        for name, items in lists.items():
            column = page.locator(".x-list", has=page.get_by_text(name, exact=True))
            assert column.locator("li").all_text_contents() == [
                train.catalogue["title"][item]
                + " ⇄" * (item not in lists["EASE"])
                + " ✓" * (item in liked["item"][liked["user"] == user].tolist())
                for item in items
            ]
    assert diversities == sorted(set(diversities))
    assert len(diversities) == 5


def test_a_genre_finds_its_films(visit, pages, data):
    page = visit(pages["lists"])
    page.get_by_role("button", name="Comedy").press("Enter")
    items = [int(numbers(text)[-1]) for text in page.locator("li").all_text_contents()]
    comedies = data.catalogue["genres"].iloc[items].str.contains("Comedy").tolist()
    assert (
        page.eval_on_selector_all("li", "all => all.map(e => e.className == 'x-lit')") == comedies
    )
    assert len(set(comedies)) == 2


def test_a_short_list_is_not_filled_up(visit):
    example = rd.example()
    fitted = {"Random": rd.Random().fit(example)}
    page = visit(markup(explorers.list_explorer, fitted, example, example))
    history, listed = (c.locator("li").all_inner_texts() for c in page.locator(".x-list").all())
    titles = [title.removesuffix(" ✓") for title in history + listed]
    assert sorted(titles) == example.catalogue["title"].tolist()


def test_the_menus_lead_to_each_readings_own_effect_and_verdict(visit, pages):
    page = visit(pages["readings"])
    assert [menu.input_value() for menu in page.locator("select").all()] == [
        "all",
        "absolute-divided",
    ]
    for n, reading in enumerate(combinations(CHOICES).values()):
        for name, value in reading.items():
            page.get_by_label(name, exact=True).select_option(str(value))
        precision = n / 10 + 0.05
        gain, *_ = numbers(page.inner_text(".x-section"))
        assert gain == pytest.approx(200 * (precision - 0.3) / (precision + 0.3), abs=0.6)
        assert page.inner_text(".x-chip") == ("holds" if precision > 0.3 else "does not hold")
        assert ("do not beat" in page.inner_text(".x-banner")) == (precision < 0.1)


def test_without_scripts_each_is_a_picture_and_no_dead_control(visit, pages):
    html = "".join(pages.values())
    still, live = visit(html, java_script_enabled=False), visit(html)
    assert still.locator(".explorer img[alt]:visible").count() == 3
    assert still.locator("input, select").count() == 0
    assert live.locator("img").count() == 0
    assert live.locator("input, select").count() == 4


def assert_nothing_is_cut(page):
    for key in ["Home", *["ArrowRight"] * 10]:
        for control in page.locator("input, select").all():
            control.press(key)
        assert page.evaluate(CUT) == []
        assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_nothing_is_cut_on_a_phone(visit, pages, data):
    one_unrated = data.subset(data.item > 0)
    sweep = rd.compare({"α = 0": rd.PCF(0)}, one_unrated, folds=2, length=data.n_items)
    page = visit(markup(explorers.alpha_explorer, sweep, 0) + pages["lists"] + pages["readings"])
    assert "100%" in page.inner_text(".x-favourites")
    assert_nothing_is_cut(page)


def test_nothing_is_cut_in_the_books_own_explorers(visit):
    stored = (notebooks.outputs(notebooks.read(ROOT / page)) for page in book.notebooks_of(ROOT))
    pages = [output.get("data", {}).get("text/html", "") for each in stored for output in each]
    pages = [html for html in pages if html.startswith('<div class="explorer')]
    assert len(pages) >= 2
    for html in pages:
        assert_nothing_is_cut(visit(html))

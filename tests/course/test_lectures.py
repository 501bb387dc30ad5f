"""The lecture kit: its build, its pages in a browser, and its hand-worked numbers."""

import io
import re
import sys
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import recdiv as rd
from browsing import chromium, lacking
from recdiv.metrics import accuracy, diversity, exposure
from recdiv.models.neighbours import predicted_rating
from recdiv.models.triangle import area, chain
from recdiv.models.user_based import blend, taste_similarity
from recdiv.publish import notebooks
from recdiv.study.claims.verdicts import Comparison, Finding
from recdiv.study.multiverse import combinations

ROOT = Path(__file__).parents[2]
LECTURES = ROOT / "course" / "lectures"
READING = {
    1: [0, 1, 2, 6],
    2: [3, 4, 7, 8, 9, 10, 11, 12],
    3: [13, 14, 15, 17, 18, 19, 20],
    4: [21, 22, 24, 26, 28],
}
each_week = pytest.mark.parametrize("week", READING)
pytestmark = pytest.mark.filterwarnings("ignore:.*css_files. is deprecated")  # in sphinx-revealjs


def source(week, kind):
    return (LECTURES / f"week-{week}" / f"{kind}.md").read_text("utf-8")


@pytest.fixture(scope="module")
def build():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(LECTURES)
        patch.delitem(sys.modules, "build", raising=False)  # also the name of a packaging tool
        try:
            import_module("sphinx_revealjs")
        except ImportError:
            lacking("needs sphinx-revealjs, from the course extra")
        yield import_module("build").build


@pytest.fixture(scope="module")
def stored():
    """Each figure and table of the published site: its content, and its page's first words."""
    pages = [notebooks.read(path) for path in (ROOT / "book").glob("[!.]*/*.ipynb")]
    return {
        name: (content, page.cells[0].source)
        for page in pages
        for name, content in filter(None, map(notebooks.file_of, notebooks.outputs(page)))
    }


@pytest.fixture
def own_site(stored, tmp_path):
    folder = tmp_path / "my site"
    for name, (content, _) in stored.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


@pytest.fixture(scope="module")
def kit(build, tmp_path_factory):
    return build(None, tmp_path_factory.mktemp("kit"), []).parent


@pytest.fixture(scope="module")
def browser():
    with chromium("pypdf") as browser:
        yield browser


@pytest.fixture
def visit(browser, kit):
    """Open a page of the kit, offline, and check that all of it has loaded and is typeset."""
    context, problems = browser.new_context(offline=True), []
    context.on("request", lambda r: r.url.startswith((kit.as_uri(), "data:")) or problems.append(r))
    context.on("requestfailed", lambda request: problems.append(request))
    context.on("weberror", lambda error: problems.append(error.error))
    tab = context.new_page()

    def open_page(name):
        tab.goto(f"{kit.as_uri()}/{name}")
        tab.evaluate("async () => { await window.MathJax?.startup.promise }")
        assert tab.evaluate("[...document.images].every(i => i.naturalWidth > 0 && i.alt)")
        assert tab.locator(".math:not(:has(svg)), [data-mjx-error], [fill=red]").count() == 0
        words = tab.locator("body > :not(script)").first.text_content()
        assert not re.search(r"[$\\{}*]|:::|\bnan\b", words)
        return tab

    yield open_page
    context.close()
    assert not problems


OVERFLOWING = """async () => {
    await document.fonts.ready;
    const {width, height} = Reveal.getConfig();
    return Reveal.getSlides().filter((slide, number) => {
        Reveal.slide(number);
        return slide.scrollHeight > height || slide.scrollWidth > width;
    }).map(slide => slide.querySelector("h1, h2").textContent);
}"""


@each_week
def test_the_slides_fit_the_screen_and_their_notes_fill_the_class(visit, week):
    tab = visit(f"week-{week}/slides.html")
    assert tab.evaluate(OVERFLOWING) == []
    notes = tab.evaluate("Reveal.getSlides().map(slide => Reveal.getSlideNotes(slide).trim())")
    assert 15 <= len(notes) <= 20
    assert sum(int(note.partition(" min.")[0]) for note in notes) == 90


@each_week
def test_each_sheet_prints_on_one_page_with_room_to_write(visit, week):
    from pypdf import PdfReader

    for kind in ["answers", "quiz", "worksheet"]:
        tab = visit(f"week-{week}/{kind}.html")
        for paper in ["A4", "Letter"]:
            assert len(PdfReader(io.BytesIO(tab.pdf(format=paper))).pages) == 1, (kind, paper)
    room = tab.locator("li").evaluate_all(
        "items => items.map(item => item.offsetHeight - item.firstElementChild.offsetHeight)"
    )
    assert len(room) == 4
    assert min(room) > 96  # an inch


def test_the_first_page_links_to_every_other(visit, kit):
    links = visit("index.html").locator("a").evaluate_all("links => links.map(a => a.href)")
    assert sorted(links) == sorted(page.as_uri() for page in kit.glob("week-*/*.html"))
    assert len(links) == 16


def test_another_site_gives_its_own_numbers_and_its_name_stays_text(build, own_site, tmp_path):
    for table in ["run-parameters", "run-data"]:
        path = own_site / "results" / f"{table}.csv"
        path.write_text(path.read_text("utf-8").replace("ml-1m", "<b>my shop"), "utf-8")
    (own_site / "results" / "pcf-pairing.csv").write_text(
        "index,MAE,MAE low,MAE high\nGap,0.12341,-0.5,0.75\n"
    )
    (own_site / "figures" / "figure-19.1.svg").unlink()  # week 1 does not need it
    out = build(own_site, tmp_path / "out", ["1"]).parent
    slides = (out / "week-1" / "slides.html").read_text("utf-8")
    assert "0.1234 <small>(−0.5000 to 0.7500)</small>" in slides
    assert "Data: &lt;b&gt;my shop" in slides
    assert "ml-1m" not in slides
    assert not (out / "week-2").exists()


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("figures/figure-2.2.svg", None, "has no figures/figure-2.2.svg"),
        ("results/pcf-wild.csv", None, "has no results/pcf-wild.csv"),
        ("results/pcf-example-vote.csv", "index,Deviation\nZoe,1\n", "no row or column 'Bob'"),
    ],
)
def test_a_missing_result_fails_in_one_line(build, own_site, tmp_path, file, content, message):
    (own_site / file).write_text(content) if content else (own_site / file).unlink()
    with pytest.raises(rd.RecdivError, match=rf"\A.*slides\.md:\d+: .*{message}\Z"):
        build(own_site, tmp_path / "out", ["1"])
    assert not (tmp_path / "out").exists()


@each_week
def test_nothing_comes_from_a_chapter_that_has_not_been_read(stored, week):
    text = "".join(source(week, kind) for kind in ["slides", "worksheet", "quiz", "answers"])
    files = [f"figures/figure-{n}.svg" for n in re.findall(r'figure\("(.+?)"', text)]
    files += [f"results/{n}.csv" for n in re.findall(r'(?:table|cell|verdicts)\("(.+?)"', text)]
    used = [re.match(r"# (\d+)\.", stored[file][1])[1] for file in files]
    used += re.findall(r"\d+", " ".join(re.findall(r"\(Chapters? (.+?)\)", text)))
    assert {*map(int, used)} <= {n for w in range(1, week + 1) for n in READING[w]}


@each_week
def test_a_sentence_about_movielens_takes_no_number_from_the_lecturers_run(week):
    found = [part for part in source(week, "slides").split("\n\n") if "MovieLens" in part]
    assert found
    assert not [part for part in found if "{{" in part]


@each_week
def test_each_key_quotes_the_option_that_it_names(week):
    questions = re.split(r"^\d\. ", source(week, "quiz"), flags=re.M)[1:]
    keys = re.findall(r"^\d\. \((\w)\) (.*)", source(week, "answers").replace("**", ""), re.M)
    assert len(questions) == len(keys) == 5
    for question, (letter, answer) in zip(questions, keys, strict=True):
        options = re.findall(r"^   - (.*)", question, re.M)
        assert answer.startswith(options["abcd".index(letter)] + ".")


# Every hand-worked result is in bold. These functions get the same ones, in the same order, from
# the package: first for the week's slides, and then for its answer sheet.

EXAMPLE = rd.example()
WITH_FAY = EXAMPLE.with_user("Fay", {"A": 5, "D": 2, "E": 2})
LINKS = EXAMPLE.links(min_rating=3)
ANN, BOB, CAT, DAN, EVE, FAY = range(6)


def similarity(model, user, data=WITH_FAY):
    return model.fit(data).similarity(np.array([user]))[:, 0]


def stars(model, user, film, data=EXAMPLE):
    return model.fit(data).predict(user, film, clip=False)[0]


def scores(model, user, data):
    return model.fit(data).recommend(users=[user]).set_index("item")["score"]


def places(*lists):
    return np.array([EXAMPLE.item_positions(list(films)) for films in lists])


def week_1():
    to_ann, to_fay = similarity(rd.UBCF(), ANN, EXAMPLE), similarity(rd.UBCF(), FAY)
    sums = [each[3, 0] for each in rd.UBCF().fit(EXAMPLE).sums(np.array([ANN]))]
    slides = [*to_ann[[BOB, CAT]], *sums, stars(rd.UBCF(), "Ann", "D")]
    slides += [*scores(rd.UBCF(neighbours=2), "Ann", EXAMPLE)[["D", "E", "F"]]]

    mean, votes = WITH_FAY.user_mean[FAY], scores(rd.UBCF(neighbours=2), "Fay", WITH_FAY)
    sheet = [mean, *WITH_FAY.rating[WITH_FAY.user == FAY] - mean, *to_fay[[ANN, BOB, CAT]]]
    sheet += [stars(rd.UBCF(denominator=d), "Fay", "B", WITH_FAY) for d in ["signed", "absolute"]]
    sheet += [*votes[["B", "C", "F"]], ", ".join(votes.index)]
    assert f"Dan is {to_fay[DAN]:.3f}, and to Eve {to_fay[EVE]:.3f}" in source(1, "worksheet")
    leads = [(0.002, 0.010), (-0.004, 0.006), (-0.009, -0.001)]
    beats = Comparison("Ours", ">", "Rival", "precision")
    outcomes = [beats.outcome(SimpleNamespace(low=a, high=b, across_folds=True)) for a, b in leads]
    sheet += [*outcomes, Finding(None, "", [(outcome,) for outcome in outcomes]).verdict]

    rows = EXAMPLE.to_frame()
    rows["rating"] -= 0.5 * (rows["user"] == "Bob")
    lowered = rd.Dataset.from_frames(rows, EXAMPLE.catalogue.reset_index())
    hits = np.array([[5, 4, 4, 3] + [0] * 16]) > 3
    return slides, [
        *sheet,
        similarity(rd.UBCF(), ANN, lowered)[BOB],
        accuracy.precision(hits).value,
    ]


def week_2():
    past, alike = (
        diversity.past_diversity(WITH_FAY),
        diversity.item_similarity(*[EXAMPLE.genres] * 2),
    )
    listed = diversity.list_diversity(places("DE", "EF", "CE", "BD", "AB"), EXAMPLE)
    slides = [*alike[0, [1, 3]], past[ANN], *diversity.intra_diversity(np.c_[[0, 0.2, 0.4]])]
    slides += [diversity.personal_diversity_error(past[:FAY], listed).value]
    slides += [taste_similarity(past, [ANN])[CAT, 0], similarity(rd.PCF(0.2), ANN)[CAT]]
    slides += [stars(model, "Ann", "D") for model in [rd.UBCF(), rd.PCF(0.2)]]

    two = pd.Series(diversity.list_diversity(places("BC", "CF"), EXAMPLE), ["B, C", "C, F"])
    gaps = abs(two - past[FAY])
    sheet = [past[FAY], *two, gaps.idxmin(), gaps.min()]
    sheet += [*taste_similarity(past, [FAY])[[ANN, DAN], 0]]
    for alpha in [0.2, 0.5]:
        totals = pd.Series(similarity(rd.PCF(alpha), FAY)[[ANN, DAN]], ["Ann", "Dan"])
        sheet += [*totals, totals.idxmax()]
    actual, guessed = np.array([4, 2, 5, 3]), np.array([4, 3, 4, 9])
    for each in [guessed, guessed.clip(1, 5)]:
        sheet += [accuracy.mae(actual, each).value, accuracy.rmse(actual, each).value]

    sheet += [diversity.item_similarity(*[np.eye(10, dtype=bool)] * 2)[0, 1]]
    sheet += [diversity.personal_diversity_error(np.r_[0.2, 0.2], np.r_[0.1, 0.3]).value]
    return slides, [*sheet, accuracy.recall(np.arange(20)[None] < 2, np.array([5])).value]


def week_3():
    mass, heat = rd.MassDiffusion(), rd.HeatConduction()
    triangle = rd.Triangle(steps=3).fit(EXAMPLE)
    sides = triangle.triangles("Eve").set_index("item")
    slides = [*scores(mass, "Ann", LINKS)[["E", "F"]], *scores(heat, "Ann", LINKS)[["E", "F"]]]
    slides += [triangle.transitions("Eve").set_index(["item", "next"])["probability"]["F", "A"]]
    slides += [*sides.loc["F", ["a", "b", "c", "area"]], *sides.loc["C", ["a", "b", "c"]]]
    slides += [exposure.hamming_distance(places("DC", "BD"), 6)]
    counters = 18 * scores(mass, "Ann", LINKS)
    assert "D ends with {D:.0f}, E with {E:.0f} and F with {F:.0f}".format(**counters) in source(
        3, "slides"
    )

    linked, lists = LINKS.seen.toarray(), places("DF", "BF", "AB")
    sheet = [*(linked @ (linked[EVE] / LINKS.item_degree))[[CAT, DAN]]]
    sheet += [*scores(mass, "Eve", LINKS)[["A", "B", "E"]]]
    sheet += [*(linked @ linked[EVE] / LINKS.user_degree)[[CAT, DAN]]]
    sheet += [*scores(heat, "Eve", LINKS)[["A", "B", "E"]]]
    sheet += [area.heron(13, 10, 13), area.scale_factor(13, 10, 1), area.corrected_area(13, 10, 1)]
    sheet += [
        exposure.hamming_distance(lists, 6),
        exposure.popularity(lists, LINKS.item_degree).value,
    ]

    with_loner = LINKS.with_user("Zoe", {"F": 5})
    assert scores(mass, "Ann", with_loner)["F"] == pytest.approx(scores(mass, "Ann", LINKS)["F"])
    assert scores(heat, "Ann", with_loner)["F"] < scores(heat, "Ann", LINKS)["F"]
    history, starts = places("ABC" + "BC" + "CBD" + "DB")[0], np.array([0, 3, 5, 8, 10])
    moves = chain.transitions(history, starts, np.arange(4), 4)
    hits = np.array([[1, 0, 0, 1, 0]], bool)
    sheet += [chain.walk(np.eye(4)[1], moves, 1)[2]]
    return slides, [*sheet, accuracy.mean_average_precision(hits, np.array([3])).value]


def week_4():
    slides, constant = [], rd.PCF(0.2, control="constant").fit(EXAMPLE)
    for model, more in [(rd.UBCF(), [constant.by_diversity.mean]), (constant, [])]:
        weights = similarity(model, ANN, EXAMPLE)[[BOB, CAT, EVE]]
        slides += [*weights, weights.sum(), stars(model, "Ann", "D"), *more]
    past = diversity.past_diversity(WITH_FAY)

    plain = np.array([0.5, -0.4])
    shifted = blend(0.2, 1, plain)
    wild, calm = (
        predicted_rating(3, np.r_[w @ [1, -1]], np.r_[w.sum()])[0] for w in [plain, shifted]
    )
    sheet = [wild, *shifted, calm]
    for kind in ["weighted", "cosine"]:
        near = pd.Series(similarity(rd.UBCF(by_ratings=kind), FAY)[[ANN, BOB]], ["Ann", "Bob"])
        sheet += [*near]
    votes = scores(rd.UBCF(neighbours=2), "Fay", WITH_FAY)
    relevance = (votes - votes.min()) / (votes.max() - votes.min())
    sheet += [near.idxmax()]
    for films in ["BC", "CF"]:
        gap = abs(diversity.list_diversity(places(films), EXAMPLE)[0] - past[FAY])
        sheet += [0.5 * relevance[list(films)].mean() - 0.5 * gap / past.mean()]
    matched = rd.DiversityMatched(rd.UBCF(neighbours=2), 0.5, target="own").fit(WITH_FAY)
    sheet += [", ".join(sorted(matched.recommend(2, users=["Fay"])["item"]))]
    readings = combinations({"k": [0, 1, 2], "lists": [0, 1], "split": [0, 1]}).values()
    changes = [np.count_nonzero(list(reading.values())) for reading in readings]
    return [*slides, past[ANN]], [*sheet, len(changes), sum(n <= 1 for n in changes)]


@each_week
def test_the_hand_worked_results_agree_with_the_package(week):
    in_bold = {"slides": r"\*\*(−?[\d.]+)\*\*", "answers": r"\*\*(.+?)\*\*"}
    worked = [week_1, week_2, week_3, week_4][week - 1]()
    for (kind, pattern), results in zip(in_bold.items(), worked, strict=True):
        typed = re.findall(pattern, source(week, kind))
        assert len(typed) == len(results), kind
        for text, result in zip(typed, results, strict=True):
            decimals = len(text.partition(".")[2]) or 3  # a whole number must be exact
            expected = result if isinstance(result, str) else round(float(result), decimals)
            assert type(expected)(text.replace("−", "-")) == expected, (kind, text)

import base64
import functools
import io
from dataclasses import replace

import matplotlib as mpl
import numba
import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from matplotlib import pyplot
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.myst_role import myst_role_plugin
from PIL import Image

import made_up
import recdiv as rd
from recdiv.report import show
from recdiv.report.tables import table_html
from recdiv.study.claims import CLAIMS
from recdiv.study.claims.verdicts import Finding, Measurements
from recdiv.study.statistics import Estimate

NAME = '<b id="bold">$1 & $2</b> *Amélie* [a](b)'


def cells(output):
    table = BeautifulSoup(output["text/html"], "html.parser")
    return [[cell.get_text("|") for cell in row(["th", "td"])] for row in table("tr")]


def stored(output):
    return pd.read_csv(io.StringIO("".join(output["metadata"]["recdiv"]["csv"])))


def rendered(output):
    parser = MarkdownIt().use(dollarmath_plugin).use(myst_role_plugin)
    markup = output.get("text/html") or parser.render(output["text/markdown"])
    return BeautifulSoup(markup, "html.parser")


def assert_name_is_text(output):
    page = rendered(output)
    assert NAME in page.text
    assert not page.select("#bold, em, .math, a[href=b]")


def measured(name, **by_model):
    """Each model's precision and diversity error on three folds."""
    metrics = "precision", "personal_diversity_error"
    estimates = {
        model.replace("_", ", "): dict(zip(metrics, map(Estimate.of_folds, values), strict=True))
        for model, values in by_model.items()
    }
    return Measurements(replace(rd.example(), name=name), estimates)


@pytest.fixture
def p10():
    """PCF beats all three rivals under the prose; under the equations it is last, and useless."""
    good, poor, middle = [0.2, 0.21, 0.19], [0.01, 0.011, 0.009], [0.05] * 3
    models = {"PCF_prose": (good, poor), "PCF_equations": (poor, good), "Random": (poor, middle)}
    models |= dict.fromkeys(["UBCF", "IICF", "Div-Clust"], (good, middle))
    return CLAIMS["P10"].judge(measured(NAME, **models), measured("other", **models))


@given(st.text("ab1 \n$*_`{}[]()<>&#!|\\\"'-+.:~%=é", min_size=1).filter(str.strip))
@example("{math}`x` $5 and $6 <script>alert(1)</script> [a](b)\n```{include} x\n```")
@example("- 1) x")
def test_plain_text_comes_through_markdown_unchanged(text):
    page = rendered({"text/markdown": show.plain(text)})
    assert page.text.strip() == " ".join(text.split())
    assert [tag.name for tag in page() if tag.text not in ("$", "\\")] in (["p"], [])


def test_indented_prose_is_not_taken_for_code(shown):
    show.text("""
        One.

        Two.
    """)
    assert shown[0]["text/markdown"].strip() == "One.\n\nTwo."


def test_a_table_is_rounded_and_escaped_but_its_csv_is_exact(shown):
    frame = pd.DataFrame(
        {"<b>": ["<i>x</i>", "holds"], "mae": [0.123456, np.nan], "gap": [-0.0001, -1.25]},
        index=pd.Index(["=a", "b"], name="model"),
    )
    show.table(frame, "errors", "The caption", digits={"gap": 2})
    caption, table = shown
    assert "The caption" in caption["text/markdown"]
    assert cells(table) == [
        ["model", "<b>", "mae", "gap"],
        ["=a", "<i>x</i>", "0.123", "0.00"],
        ["b", "holds", "–", "−1.25"],
    ]
    assert table["text/html"].count('class="verdict"') == 1
    assert table["metadata"]["recdiv"]["csv"][1] == "'=a,<i>x</i>,0.123456,-0.0001\n"


@pytest.mark.parametrize(
    ("values", "texts"),
    [
        ([1.467, 148.0], ["1.47", "148.00"]),
        ([1.467, 148.0, 2500.0, 31000.0], ["1.47", "148.00", "2,500.00", "31,000.00"]),
        ([0.00014, 0.142], ["0.00014", "0.14200"]),
        ([1999, 100004], ["1999", "100,004"]),
        ([np.inf, np.nan, -0.5], ["∞", "–", "−0.500"]),
    ],
)
def test_rounding_keeps_the_digits_of_every_row(values, texts, shown):
    show.table(pd.DataFrame({"RMSE": values}), "t", "")
    assert [cell for (cell,) in cells(shown[1])[1:]] == texts


@given(st.lists(st.floats(1e-4, 1e6), min_size=1, max_size=6))
def test_no_number_is_shown_more_than_five_per_cent_off(values):
    rows = cells({"text/html": table_html(pd.DataFrame({"x": values}), None, False)})[1:]
    assert [float(cell.replace(",", "")) for (cell,) in rows] == pytest.approx(values, rel=0.05)


def test_a_csv_holds_every_column_of_its_table(shown, p10):
    estimate = Estimate.of_folds([1.0, 1.5, 2.0])
    columns = {"Error": [estimate, 0.25], "Users": [3, 4], "Verdict": p10}
    show.table(pd.DataFrame(columns, pd.Index(["a", "b"], name="Model")), "t", "")
    assert cells(shown[1])[0] == ["Model", *columns]
    assert [row[1] for row in cells(shown[1])[1:]] == ["1.500|0.258 to 2.742", "0.250"]
    table = stored(shown[1])
    assert list(table) == ["Model", "Error", "Error low", "Error high", "Users", "Verdict"]
    assert table.iloc[0, 1:4].tolist() == pytest.approx([1.5, *estimate.interval], rel=1e-12)
    assert table["Error"][1] == 0.25
    assert table["Verdict"][1] == "holds: 6 of 6 hold"


def test_a_download_shows_no_row_and_stores_them_all(shown):
    show.download(pd.DataFrame({"title": [NAME] * 1200}), "long", "Every title")
    assert "1,200 rows" in shown[0]["text/html"]
    assert "Amélie" not in shown[0]["text/html"]
    assert stored(shown[0])["title"].tolist() == [NAME] * 1200


def test_results_show_what_was_measured_under_the_users_own_names(shown):
    def half(lists, train, test):
        return np.where(np.arange(len(lists)) % 2, 0.5, np.nan)

    runs = [
        rd.compare({NAME: rd.Random()}, replace(made_up.dataset(), name=name), metrics={NAME: half})
        for name in (NAME, "other")
    ]
    show.results(runs, ["precision", NAME], "t", "The caption.")
    caption, table = shown
    assert_name_is_text(caption)
    assert "without users given NaN, 75 of 150 cases" in rendered(caption).text
    assert cells(table)[0] == ["Data", "Model", "Precision ↑", NAME]
    assert cells(table)[1][:2] == [NAME, NAME]
    row = stored(table).iloc[0]
    ends = [row["Precision ↑" + end] for end in ("", " low", " high")]
    assert ends == pytest.approx(list(runs[0].estimate(NAME, "precision").row().values()))


def test_the_opening_note_names_the_data_as_text(shown):
    with mpl.rc_context():
        study = show.start(replace(made_up.dataset(), name=NAME), 0.35, 7)
    assert_name_is_text(shown[0])
    assert f"{len(study.data)} ratings by 30 users" in rendered(shown[0]).text
    assert "α = 0.35 and seed 7" in rendered(shown[0]).text


def test_a_claim_shows_both_readings_with_their_counts_and_evidence(shown, p10):
    show.claim(p10)
    assert_name_is_text(shown[0])
    assert [side.get_text("|") for side in rendered(shown[0]).select("#P10 > div > div")] == [
        "Equations|does not hold|0 of 6 hold, 6 reversed|Lists no better than random: PCF.",
        "Prose|holds|6 of 6 hold",
    ]
    assert cells(shown[0])[1] == [
        f"PCF < UBCF|Personal-diversity error, {NAME}",
        "reversed|0.150 (0.125 to 0.175)",
        "holds|−0.0400 (−0.0425 to −0.0375)",
    ]
    evidence = stored(shown[0])
    assert evidence["outcome"].tolist() == ["reversed"] * 6 + ["holds"] * 6
    assert evidence["mean"].tolist() == pytest.approx([0.15] * 6 + [-0.04] * 6)


def test_a_claim_that_was_not_tested_says_why_as_text(shown):
    show.claim([Finding(CLAIMS["P6"], "", [], obstacle=f"{NAME} has only clicks.")])
    assert_name_is_text(shown[0])
    assert "Both readingsnot tested" in rendered(shown[0]).text


def test_each_verdict_links_to_its_evidence_and_is_in_the_csv(shown, p10):
    show.verdicts(p10, "claims", "The caption.")
    links = {a.text: a["href"] for a in rendered(shown[1])("a")}
    target = "../pcf/11-diversity-error.ipynb#P10"
    assert links == dict.fromkeys(["P10", "does not hold", "holds"], target)
    assert ["⚠" in cell for cell in cells(shown[1])[1]] == [False, True, False]
    assert "⚠ marks" in shown[0]["text/markdown"]
    assert stored(shown[1])[["claim", "reading", "verdict", "holding"]].to_numpy().tolist() == [
        ["P10", "equations", "does not hold", 0],
        ["P10", "prose", "holds", 6],
    ]


def test_groups_of_rows_and_columns_are_named_once(shown):
    levels = pd.MultiIndex.from_product([["g"], ["a", "b"]])
    show.table(pd.DataFrame([[1, 2], [3, 4]], index=levels, columns=levels), "t", "")
    assert cells(shown[1]) == [
        ["", "", "g", ""],
        ["", "", "a", "b"],
        ["g", "a", "1", "2"],
        ["", "b", "3", "4"],
    ]


@pytest.mark.parametrize("name", ["../x", "a b", "", 'a"b'])
def test_a_table_needs_a_name_that_suits_a_file(name):
    with pytest.raises(rd.RecdivError, match="name"):
        show.table(pd.DataFrame(), name, "")


def test_source_unwraps_and_names_no_local_path(shown):
    @functools.cache
    @numba.njit
    def doubled(x):
        return 2 * x

    show.source(doubled, rd.Dataset.subset, rd.Dataset.n_users, rd.Dataset.user_mean)
    own, package = (output["text/markdown"] for output in shown)
    assert "\ndef doubled(x):\n    return 2 * x" in own
    assert "`recdiv/data/dataset.py`" in package
    assert all(f"\ndef {name}(" in package for name in ("subset", "n_users", "user_mean"))
    assert rd.__path__[0] not in package


def test_a_figure_is_small_sharp_described_and_closed(shown):
    fig, axes = pyplot.subplots(figsize=(7, 3.5), facecolor="none")
    axes.plot(np.random.default_rng(0).random((10, 6)).cumsum(axis=0), "o-")
    show.figure(fig, "2.1", "The caption", "Six rising lines")
    png = base64.b64decode(shown[0]["image/png"])
    image, metadata = Image.open(io.BytesIO(png)), shown[0]["metadata"]["image/png"]
    assert len(png) < 40_000
    assert image.width // 2 == metadata["width"]
    assert image.convert("RGBA").getpixel((0, 0)) == (255, 255, 255, 255)
    assert metadata["alt"] == "Six rising lines"
    assert "**Figure 2.1.** The caption" in shown[1]["text/markdown"]
    assert not pyplot.fignum_exists(fig.number)


def test_white_and_pale_grey_stay_apart(shown):
    fig, _ = pyplot.subplots(subplot_kw={"facecolor": "#f1f1f1"})
    show.figure(fig, "2.1", "The caption", "Grey axes")
    image = Image.open(io.BytesIO(base64.b64decode(shown[0]["image/png"]))).convert("RGB")
    assert image.getpixel((0, 0)) == (255, 255, 255)
    assert image.getpixel((image.width // 2, image.height // 2)) == (241, 241, 241)

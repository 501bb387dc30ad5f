import base64
import functools
import io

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

import recdiv as rd
from recdiv.report import show


@pytest.fixture
def shown(monkeypatch):
    outputs = []
    monkeypatch.setattr(show, "display", lambda data, raw, **more: outputs.append(data | more))
    return outputs


def cells(output):
    table = BeautifulSoup(output["text/html"], "html.parser")
    return [[cell.text for cell in row(["th", "td"])] for row in table("tr")]


@given(st.text("ab1 \n$*_`{}[]()<>&#!|\\\"'-+.:~%=é", min_size=1).filter(str.strip))
@example("{math}`x` $5 and $6 <script>alert(1)</script> [a](b)\n```{include} x\n```")
@example("- 1) x")
def test_plain_text_comes_through_markdown_unchanged(text):
    parser = MarkdownIt().use(dollarmath_plugin).use(myst_role_plugin)
    page = BeautifulSoup(parser.render(show.plain(text)), "html.parser")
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


def test_a_formatted_table_offers_the_data_behind_it(shown):
    show.table(pd.DataFrame({"a": ["1 ± 1"]}), "t", "", data=pd.DataFrame({"mean": [1.25]}))
    assert cells(shown[1]) == [["a"], ["1 ± 1"]]
    assert shown[1]["metadata"]["recdiv"] == {"table": "t", "csv": ["mean\n", "1.25\n"]}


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
    show.figure(fig, "The caption", "Six rising lines")
    png = base64.b64decode(shown[0]["image/png"])
    image, metadata = Image.open(io.BytesIO(png)), shown[0]["metadata"]["image/png"]
    assert len(png) < 40_000
    assert image.width // 2 == metadata["width"]
    assert image.convert("RGBA").getpixel((0, 0)) == (255, 255, 255, 255)
    assert metadata["alt"] == "Six rising lines"
    assert "The caption" in shown[1]["text/markdown"]
    assert not pyplot.fignum_exists(fig.number)


def test_white_and_pale_grey_stay_apart(shown):
    fig, _ = pyplot.subplots(subplot_kw={"facecolor": "#f1f1f1"})
    show.figure(fig, "The caption", "Grey axes")
    image = Image.open(io.BytesIO(base64.b64decode(shown[0]["image/png"]))).convert("RGB")
    assert image.getpixel((0, 0)) == (255, 255, 255)
    assert image.getpixel((image.width // 2, image.height // 2)) == (241, 241, 241)

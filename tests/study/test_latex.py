import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import made_up
import recdiv as rd
from recdiv.study.latex import holm, p_value
from recdiv.study.statistics import Estimate

DATA = made_up.dataset(users=60, items=60, density=0.2)


def cells(latex):
    rows = [line.removesuffix(r" \\").split(" & ") for line in latex.splitlines() if " & " in line]
    return {first: rest for first, *rest in rows}


def test_holm_by_hand():
    # 0.02 is above 0.05 / 3, and stops 0.024 and 0.04, which would pass their own steps.
    assert holm(np.array([0.024, 0.012, 0.04, 0.02])).tolist() == [False, True, False, False]
    assert holm(np.array([0.024, 0.012, 0.04, 0.016])).all()


@given(st.lists(st.floats(0, 0.08), max_size=6))
def test_holm_is_its_adjusted_p_values(p):
    adjusted = [max(sum(r >= q for r in p) * q for q in p if q <= own) for own in p]
    assert holm(np.array(p)).tolist() == [value <= 0.05 for value in adjusted]


def test_a_p_value_is_students_for_folds_the_normal_for_users_and_5_percent_at_the_edge():
    folds, draws = np.array([0.3, 0.1, 0.5, -0.1]), stats.norm.ppf(np.linspace(0, 1, 9999)[1:-1])
    assert p_value(Estimate.of_folds(folds)) == pytest.approx(stats.ttest_1samp(folds, 0).pvalue)
    assert p_value(Estimate(-1.5, draws - 1.5)) == pytest.approx(2 * stats.norm.sf(1.5), rel=0.01)
    edge = Estimate(0, draws / 5, folds).high
    assert p_value(Estimate(edge, draws / 5 + edge, folds)) == pytest.approx(0.05, rel=0.01)
    assert p_value(Estimate.of_folds([0.3])) == p_value(Estimate(np.nan)) == 1


def test_the_best_is_bold_and_a_clear_difference_from_the_baseline_is_marked():
    models = {"GR": rd.GlobalRanking(), "same": rd.GlobalRanking(), "HC": rd.HeatConduction()}
    results = rd.compare(models | {"SVD": rd.SVD()}, DATA, length=3)
    latex = results.to_latex(["popularity", "mae"], baseline="GR")
    table, mean = cells(latex), {m: results.estimate(m, "popularity").mean for m in models}
    assert table["Model"] == [r"Popularity $\downarrow$", r"MAE $\downarrow$"]
    assert table["GR"] == table["same"] == [f"{mean['GR']:.2f}", "--"]
    assert table["HC"] == [rf"\textbf{{{mean['HC']:.2f}}}$^\dagger$", "--"]
    assert table["SVD"][1] == rf"\textbf{{{results.estimate('SVD', 'mae').mean:.2f}}}"
    assert latex.startswith("\\begin{tabular}{lrr}\n\\toprule\n")
    assert latex.endswith("\\bottomrule\n\\end{tabular}\n")
    assert "dagger" not in results.to_latex()
    assert "dagger" not in results.to_latex("mae", baseline="GR")


def test_the_correction_runs_over_the_whole_table():
    noise = np.random.default_rng(0).normal(size=DATA.n_users)
    gap = (noise - noise.mean()) / noise.std() + 2.15 / DATA.n_users**0.5  # p is about 0.03
    gaps = iter([0 * gap, gap, 0 * gap, gap])
    own = dict.fromkeys("xy", lambda *_: next(gaps))
    results = rd.compare({"a": rd.Random(), "b": rd.EASE()}, DATA, first=1, metrics=own)
    assert results.to_latex("x", baseline="a").count("dagger") == 1
    assert results.to_latex(["x", "y"], baseline="a").count("dagger") == 0
    assert "textbf" not in results.to_latex("x")
    assert "textbf" in cells(results.to_latex("x", better={"x": "higher"}))["b"][0]


def test_names_stay_text():
    own = {"hit_rate@5 %": lambda lists, *_: lists[:, 0]}
    models = {"[a] & b\n#1 {$x^2$} ~\\input": rd.Random(), "*<|>": rd.EASE()}
    table = cells(rd.compare(models, DATA, first=1, only=[], metrics=own).to_latex())
    assert table.pop("Model") == [r"hit\_rate@5 \%"]
    assert list(table) == [
        r"\lbrack{}a] \& b \#1 \{\$x\textasciicircum{}2\$\} \textasciitilde{}\textbackslash{}input",
        r"\textasteriskcentered{}\textless{}\textbar{}\textgreater{}",
    ]


@pytest.mark.parametrize(
    "options", [{"baseline": "typo"}, {"metrics": ["typo"]}, {"better": {"ndcg": "typo"}}]
)
def test_a_wrong_name_is_refused(options):
    with pytest.raises(rd.RecdivError, match="typo"):
        rd.compare(rd.EASE(), DATA, first=1).to_latex(**options)


def test_the_baseline_goes_by_the_same_names_as_in_a_difference():
    models = [rd.MMR(rd.GlobalRanking()), rd.HeatConduction()]
    results = rd.compare(models, DATA, length=3, only="popularity")
    assert results.to_latex(baseline="MMR") == results.to_latex(baseline="MMR(GlobalRanking)")

import subprocess
import sys
from itertools import combinations

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib import pyplot

import made_up
import recdiv as rd
from recdiv.report import figures
from recdiv.report.labels import label_points

# A library may add a filter for warnings of its own as it loads, so the caller is what counts.
IMPORT_EVERYTHING = """
import importlib, pkgutil, sys, warnings
import matplotlib

callers = []
def recording(add):
    def record(*arguments, **options):
        callers.append(sys._getframe(1).f_globals["__name__"])
        add(*arguments, **options)
    return record
warnings.filterwarnings = recording(warnings.filterwarnings)
warnings.simplefilter = recording(warnings.simplefilter)
matplotlib.use("agg")
before = dict(matplotlib.rcParams)

import recdiv
for module in pkgutil.walk_packages(recdiv.__path__, "recdiv."):
    if not module.name.endswith("__main__"):
        importlib.import_module(module.name)
assert "recdiv.report.explorers" in sys.modules
assert dict(matplotlib.rcParams) == before
assert not [name for name in callers if name.startswith("recdiv")], callers
"""


@pytest.fixture(autouse=True)
def plain_matplotlib():
    with mpl.rc_context():
        mpl.rcdefaults()
        yield
    pyplot.close("all")


@pytest.fixture(scope="module")
def results():
    models = [rd.EASE(), rd.Random(), *(rd.MMR(strength=each) for each in (0.2, 0.5, 0.9))]
    return rd.compare(models, made_up.dataset(users=40, items=60), length=5)


def test_importing_sets_no_theme_and_no_warnings_filter():
    subprocess.run([sys.executable, "-c", IMPORT_EVERYTHING], check=True)


def test_a_tradeoff_joins_a_models_settings_into_one_named_curve(results):
    metrics = "precision", "intra_list_diversity"
    (ax,) = rd.tradeoff(results, *metrics).axes
    drawn = [line.get_xydata().tolist() for line in ax.lines if line.get_marker() == "o"]
    points = [[results.estimate(name, m).mean for m in metrics] for name in results.models]
    assert drawn == [points[:1], points[1:2], points[2:]]
    assert sorted(text.get_text() for text in ax.texts) == ["EASE", "MMR(EASE)", "Random"]
    assert ax.get_xlabel() == "Precision (higher is better)"
    whiskers = [tuple(line.get_xdata()) for line in ax.lines]
    assert results.estimate("EASE", "precision").interval in whiskers


def test_a_tradeoff_needs_no_start_and_leaves_the_callers_theme_alone(tmp_path):
    name, before = r"$\mine$ & <co>", dict(mpl.rcParams)
    results = rd.compare({name: rd.Random()}, made_up.dataset(), length=5)
    figure = rd.tradeoff(results, "precision", "coverage")
    figure.savefig(tmp_path / "tradeoff.png")  # which would fail if the name were read as maths
    assert [text.get_text() for text in figure.axes[0].texts] == [name]
    assert dict(mpl.rcParams) | {"backend": None} == before | {"backend": None}


def test_scores_draws_each_models_mean_and_interval(results):
    (ax,) = figures.scores(results, "recall").axes
    estimates = [results.estimate(name, "recall") for name in results.models]
    whiskers, dots = ax.collections
    assert [label.get_text() for label in ax.get_yticklabels()] == results.models
    assert [tuple(ends[:, 0]) for ends in whiskers.get_segments()] == [
        e.interval for e in estimates
    ]
    assert dots.get_offsets()[:, 0].tolist() == [each.mean for each in estimates]


@pytest.mark.parametrize("spread", [0, 0.02, 1])
def test_names_never_overlap_however_crowded_the_points(spread):
    places = 0.5 + spread * np.random.default_rng(0).uniform(-0.5, 0.5, (len(figures.COLOURS), 2))
    figure, ax = figures.panels(height=4)
    ax.set(xlim=(0, 1), ylim=(0, 1))
    label_points(ax, dict(zip(figures.COLOURS, map(tuple, places), strict=True)), figures.colour)
    figure.draw_without_rendering()
    boxes = [text.get_window_extent() for text in ax.texts]
    assert len(boxes) == len(places)
    assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))
    assert not any(box.count_contains(ax.transData.transform(places)) for box in boxes)


def test_a_name_keeps_off_a_curve_that_leaves_its_point():
    figure, ax = figures.panels()
    (curve,) = ax.plot([0.5, 0.7, 0.9], [0.5, 0.48, 0.52])
    ax.set(xlim=(0, 1), ylim=(0, 1))
    label_points(ax, {"Calibrated": (0.5, 0.5)}, figures.colour)
    figure.draw_without_rendering()
    path = ax.transData.transform_path(curve.get_path())
    assert not path.intersects_bbox(ax.texts[0].get_window_extent(), filled=False)

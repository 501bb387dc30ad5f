import pytest

from recdiv import RecdivError
from recdiv.publish.build import refresh
from recdiv.publish.verify import differences, verify
from tiny_book import tiny_book, write_page


@pytest.mark.parametrize(
    ("metric", "value", "differs"),
    [
        ("precision", 1.001, False),
        ("precision", 1.01, True),
        ("precision", "", True),
        ("mae", 1.01, False),
        ("mae", 1.1, True),
        ("rmse", 1.1, False),
        ("rmse", 2, True),
    ],
)
def test_the_tolerance_is_wider_for_unclipped_errors(metric, value, differs):
    csv = "model,metric,mean,low,high\nPCF,{},{},,\n"
    assert bool(differences(csv.format(metric, 1), csv.format(metric, value))) == differs


def test_verdicts_are_compared_but_not_prose_or_timings():
    published = "claim,verdict,reason\nP1,holds,a\nP2,holds,a\nP3,holds,a\nP4,holds,a\n"
    again = "claim,verdict,reason\nP1,holds,b\nP2,inconclusive,a\nP3,does not hold,a\nP5,holds,a\n"
    assert differences(published, again) == [
        "P4 is no longer computed",
        "P5 is not published",
        "P2: verdict was holds, and is now inconclusive",
    ]


def test_each_reading_of_a_claim_has_its_own_verdict():
    csv = "claim,reading,verdict\nP1,printed,holds\nP1,nearest,{}\n"
    assert differences(csv.format("holds"), csv.format("inconclusive")) == [
        "P1, nearest: verdict was holds, and is now inconclusive"
    ]


def test_verify_reruns_the_published_parameters_from_an_empty_cache(tmp_path, monkeypatch):
    root = tiny_book(tmp_path / "source")
    cell = """
import os, pathlib
marker = pathlib.Path(os.environ["RECDIV_CACHE"], "marker")
marker.touch(exist_ok=False)
show.table(pd.DataFrame({"claim": ["P1"], "verdict": ["holds"]}), "claims", "")
for part in ["pcf", "triangle", "beyond"]:
    mean = alpha + float(os.environ.get(f"DRIFT_{part}", 0))
    row = {"model": "PCF", "metric": "recall", "mean": mean, "low": 0, "high": 1}
    show.table(pd.DataFrame([row]), f"headline-{part}", "")
"""
    write_page(root, "index", cell)
    with pytest.raises(RecdivError, match="make paper"):
        verify(root)
    refresh(["index"], tmp_path, {"alpha": 0.5}, root=root)
    monkeypatch.setenv("DRIFT_triangle", "0.25")
    assert verify(root) == ["headline-triangle: PCF, recall: mean was 0.5, and is now 0.75"]

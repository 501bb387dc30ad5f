"""What the triangle chapters say about the papers' own data."""

from dataclasses import replace

import numpy as np
import pytest

from recdiv.study.claims import triangle, triangle_sides
from recdiv.study.settings import Study

# From a separate implementation on another random split of MovieLens 100K, with lists of 50.
METRICS = ("auc", "precision", "recall", "hamming", "intra_similarity", "popularity")
TOLERANCES = (0.012, 0.003, 0.025, 0.015, 0.008, 4)
REFERENCE = {
    "GR": (0.837, 0.053, 0.310, 0.398, 0.409, 259),
    "UCF": (0.878, 0.066, 0.425, 0.551, 0.395, 245),
    "ICF": (0.887, 0.070, 0.446, 0.666, 0.414, 215),
    "MD": (0.922, 0.071, 0.477, 0.617, 0.356, 233),
    "HC": (0.824, 0.024, 0.147, 0.863, 0.060, 27),
    "CosRA": (0.920, 0.077, 0.530, 0.725, 0.335, 206),
}


def test_the_links_are_the_papers(ml_100k, ml_1m):
    assert (len(ml_100k.links(3)), len(ml_1m.links(3))) == (82_520, 836_478)
    claim = triangle.t1(Study(replace(ml_1m, name="renamed"), second=ml_100k))
    assert (claim.verdict, list(claim.evidence["ours"])) == ("holds", [82_520, 836_478])


def test_other_links_are_not_the_papers_data(ml_100k):
    assert triangle.release(ml_100k) == "MovieLens 100K"
    assert triangle.release(replace(ml_100k, threshold=4)) is None


def test_the_baselines_match_reference_values(ml_100k):
    results = Study(ml_100k).compare(triangle.baselines(), "triangle", first=3)
    for model, values in REFERENCE.items():
        for metric, value, tolerance in zip(METRICS, values, TOLERANCES, strict=True):
            found = results.estimate(model, metric).mean
            assert found == pytest.approx(value, abs=tolerance), (model, metric)

    def bonus(model):
        return results.estimate(model, "auc") - results.estimate(model, "auc_within_user")

    assert bonus("MD").low > 0 > bonus("GR").high  # pooling users flatters mass diffusion


def test_the_rule_gives_a_few_dozen_clusters_and_triangles_are_the_exception(ml_100k):
    study = Study(ml_100k)
    model = triangle.tr(study).fit(study.split("triangle")[0])
    counts = [model.clusters(user)["cluster"].nunique() for user in model.data.users[::20]]
    assert 24 <= np.median(counts) <= 60
    rows = triangle_sides.candidates(model, 50)
    assert 0.1 < (rows["case"][rows["listed"]] == "forms").mean() < 0.5


def test_clustered_together_the_target_is_often_alone(ml_100k):
    model = triangle.tr(Study(ml_100k), join="together").fit(ml_100k.links())
    alone = [not model.clusters(user)["with_target"].any() for user in model.data.users[::10]]
    assert np.mean(alone) > 0.4

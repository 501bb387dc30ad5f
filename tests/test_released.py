"""What the manual of version 0.1.0 told people to write, which must keep working."""

import inspect
import pkgutil
from importlib import import_module

import numpy as np
import pytest

import made_up
import recdiv as rd
from recdiv.models.by_name import model_from_text

DATA = made_up.dataset(users=60)
METRICS = """mae rmse mae_clipped rmse_clipped precision recall precision_test_items
recall_test_items map ndcg auc auc_within_user list_diversity intra_list_diversity
personal_diversity_error held_out_diversity_error miscalibration hamming intra_similarity
popularity coverage gini"""
FUNCTIONS = """pearson predicted_rating item_similarity personal_diversity_error past_diversity
list_diversity intra_diversity taste_similarity blend mae rmse intra_list_similarity
intra_list_diversity true_positives precision recall user_points cluster_count cluster_users
transitions item_categories walk item_category_weight user_category_weight heron scale_factor
corrected_area auc mean_average_precision hamming_distance intra_similarity popularity Diffusion"""
MODELS = """GR MD HC TR ucf icf cosra Random Hybrid(0.2) EASE(250) SVD(32,20,0.01,0.03)
IICF(20,False) DivClust(3,item_similarity='jaccard') PCF(alpha=0.3,novelty=0.05)
PCF(means='common',denominator='absolute',neighbours=40,nearest='users',control='constant')
Triangle(('genre','decade'),1,10,'together',True,'absolute',True) MMR(Hybrid(),strength=0.2)
Calibrated(EASE(),0.5,pool=50) DiversityMatched(EASE(),0.3,target='common')"""


class GenreFan(rd.Model):
    def fit(self, data):
        self.taste = data.seen @ data.genres

    def score(self, users):
        return self.taste[users] @ self.data.genres.T * np.log1p(self.data.item_degree)


@pytest.mark.parametrize("text", MODELS.split())
def test_a_model_is_made_as_it_was(text):
    assert len(model_from_text(text).fit(DATA.links(min_rating=3)).recommend(n=2, users=[100])) == 2


def test_every_metric_is_still_reported():
    models = [rd.PCF(), rd.DiversityMatched(GenreFan())]
    tables = [rd.evaluate(models, DATA, protocol, first=1) for protocol in ("pcf", "triangle")]
    assert {name for table in tables for name in table["metric"]} >= set(METRICS.split())
    assert list(tables[0]) == ["model", "metric", "mean", "low", "high", "note"]
    assert set(tables[0]["model"]) == {"PCF", "DiversityMatched(GenreFan)"}


def test_every_function_of_the_notation_page_is_still_there():
    found = set()
    for package in map(import_module, ["recdiv.models", "recdiv.metrics"]):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            found |= dict(inspect.getmembers(import_module(module.name), callable)).keys()
    assert found >= set(FUNCTIONS.split())

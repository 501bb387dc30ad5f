"""Every claim: P for Mehrjoo et al. (2019), T for Cai et al. (2018), and B for this book."""

from collections.abc import Iterable
from itertools import combinations, product

from recdiv.study.claims.verdicts import Claim, Comparison
from recdiv.study.measures import METRICS

ALPHAS = tuple(step / 10 for step in range(11))
RIVALS = ("UBCF", "Div-Clust", "IICF")
FIVE = ("GR", "UCF", "ICF", "MD", "CosRA")
ACCURACY = ("auc", "map", "precision", "recall")
DIVERSITY = ("hamming", "intra_similarity")
VARIETY = (*DIVERSITY, "popularity")  # diversity and novelty
ERROR, HELD_OUT = "personal_diversity_error", "held_out_diversity_error"
# The papers give no margins. These are ours, as shares of the second model's value.
NOTHING, CLOSE, ABOUT_THE_SAME = 0.05, 0.10, 0.25


def beat(winners: Iterable[str], losers: Iterable[str], *metrics: str) -> list[Comparison]:
    return [
        Comparison(winner, ">" if METRICS[metric].better == "higher" else "<", loser, metric)
        for metric, winner, loser in product(metrics, winners, losers)
    ]


def in_order(metric: str) -> list[Comparison]:
    pairs = combinations(["IICF", "PCF", "Div-Clust", "UBCF"], 2)
    return [Comparison(first, "<", second, metric) for first, second in pairs]


def near(
    models: Iterable[str], base: str, metrics: Iterable[str], margin: float, side: str = "≈"
) -> list[Comparison]:
    return [Comparison(model, side, base, metric, margin) for metric in metrics for model in models]


COSTS = ("operations", "seconds")
SLOWER = [*product(["IICF"], ["UBCF", "PCF"]), *product(["Div-Clust", "SVD"], ["IICF"])]
_ALL = [
    Claim(
        "P1", "1", "pcf/01-introduction",
        "Users differ, stably, in how diverse their histories are",
        [Comparison("Two halves of a history", ">", 0, "correlation")],
        experiment="stability",
    ),
    Claim(
        "P2", "5.3", "pcf/07-alpha",
        "PCF predicts ratings best at α = 0.2",
        beat(["α = 0.2"], [f"α = {alpha:g}" for alpha in ALPHAS if alpha != 0.2], "mae"),
        experiment="alpha",
    ),
    Claim(
        "P3", "4.3, 5.4", "pcf/05-cost",
        "PCF costs about what UBCF costs; IICF is slower; Div-Clust and SVD are slowest",
        near(["PCF"], "UBCF", COSTS, ABOUT_THE_SAME)
        + [Comparison(first, ">", second, cost) for cost in COSTS for first, second in SLOWER],
        experiment="cost",
    ),
    Claim(
        "P4", "5.5", "pcf/08-accuracy",
        "By mean absolute error, the order is IICF, PCF, Div-Clust, UBCF",
        in_order("mae"),
    ),
    Claim(
        "P5", "5.5", "pcf/08-accuracy",
        "By root mean square error, the order is IICF, PCF, Div-Clust, UBCF",
        in_order("rmse"),
    ),
    Claim(
        "P6", "5.5", "beyond/01-why-the-error-falls",
        "PCF predicts ratings better than UBCF because of what it knows about diversity",
        # A shuffled copy must do worse, and must keep less than half of the gain.
        [Comparison("PCF, shuffled", ">", other, "mae") for other in ("PCF", ("PCF", "UBCF"))],
    ),
    Claim(
        "P7", "5.6", "pcf/09-list-diversity",
        "PCF's lists are the most diverse",
        beat(["PCF"], RIVALS, "intra_list_diversity"),
    ),
    Claim(
        "P8", "5.6", "pcf/09-list-diversity",
        "PCF gives more diverse lists to users with more diverse histories",
        [Comparison("PCF", ">", other, "diversity_correlation") for other in (0, "UBCF")],
    ),
    Claim(
        "P9", "5.7", "pcf/10-precision-recall",
        "PCF has the highest precision and recall",
        beat(["PCF"], RIVALS, "precision", "recall"),
    ),
    Claim(
        "P10", "5.8", "pcf/11-diversity-error",
        "PCF's lists come closest to their users' own diversity",
        beat(["PCF"], RIVALS, ERROR),
    ),
    Claim(
        "P11", "6", "beyond/03-novelty",
        "A third similarity, on taste for novelty, improves PCF further (a conjecture)",
        beat(["PCF, novelty"], ["PCF", "PCF, novelty shuffled"], "mae"),
    ),
    Claim(
        "P12", "Abstract", "pcf/11-diversity-error",
        "PCF's lists match their users better than Div-Clust's, with no loss of accuracy",
        beat(["PCF"], ["Div-Clust"], ERROR)
        + near(["PCF"], "Div-Clust", ["mae"], NOTHING, "≤")
        + near(["PCF"], "Div-Clust", ["precision"], NOTHING, "≥"),
    ),
    Claim(
        "T1", "3.1", "triangle/05-data",
        "MovieLens 100K has 82,520 links and MovieLens 1M has 836,478",
        near(["Our count"], "The paper's", ["links"], 0),
        experiment="links",
    ),
    Claim(
        "T2", "4", "triangle/07-results",
        "TR's lists are more diverse and novel than those of five standard methods",
        beat(["TR"], FIVE, *VARIETY),
        experiment="triangle",
    ),
    Claim(
        "T3", "4", "triangle/07-results",
        "TR is less accurate than those five methods",
        beat(FIVE, ["TR"], *ACCURACY),
        experiment="triangle",
    ),
    Claim(
        "T4", "4", "triangle/07-results",
        "On MovieLens 100K, heat conduction beats TR only on AUC and novelty",
        beat(["HC"], ["TR"], "auc", "popularity") + beat(["TR"], ["HC"], *ACCURACY[1:], *DIVERSITY),
        experiment="triangle", release="MovieLens 100K",
    ),
    Claim(
        "T5", "4", "triangle/07-results",
        "On MovieLens 1M, TR and heat conduction are close on diversity and novelty, not accuracy",
        near(["TR"], "HC", VARIETY, CLOSE) + near(["TR"], "HC", ACCURACY, CLOSE, "≉"),
        experiment="triangle", release="MovieLens 1M",
    ),
    Claim(
        "T6", "2.4.2", "triangle/04-theorems",
        "The third dimension raises diversity (Theorem 1)",
        beat(["TR"], ["Side a alone"], *DIVERSITY),
        experiment="variants",
    ),
    Claim(
        "T7", "2.4.2", "triangle/04-theorems",
        "A fourth dimension adds nothing (Theorem 2)",
        near(["TR, with decades"], "TR", DIVERSITY, NOTHING),
        experiment="variants",
    ),
    Claim(
        "T8", "1", "triangle/04-theorems",
        "TR is parameter-free: what the paper leaves open does not change its diversity",
        near(["TR, 1 step", "TR, 5 steps", "TR, another seed"], "TR", DIVERSITY, NOTHING),
        experiment="variants",
    ),
    Claim(
        "T9", "4", "triangle/07-results",
        "Heat conduction is more diverse and novel than the five methods, and less accurate",
        beat(["HC"], FIVE, *VARIETY) + beat(FIVE, ["HC"], *ACCURACY),
        experiment="triangle",
    ),
    Claim(
        "B1", "", "beyond/02-when-pcf-works",
        "With a sound similarity and more weight, PCF matches its users better at no cost",
        beat(["PCF, repaired"], ["UBCF, repaired", "PCF, repaired and shuffled"], ERROR)
        + near(["PCF, repaired"], "UBCF, repaired", ["precision"], NOTHING, "≥"),
        experiment="",
    ),
    Claim(
        "B2", "", "beyond/06-matched-lists",
        "Matched lists predict the diversity of what users choose next, at little cost",
        beat(["Matched"], ["EASE", "Matched, one target"], HELD_OUT)
        + near(["Matched"], "EASE", ["ndcg"], NOTHING, "≥"),
        experiment="",
    ),
]  # fmt: skip
CLAIMS = {claim.id: claim for claim in _ALL}

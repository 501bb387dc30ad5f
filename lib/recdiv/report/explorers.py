"""Two explorers that need no kernel. Each is a static figure that its own script replaces."""

import base64
import html
import io
import json
from dataclasses import replace
from importlib.resources import files
from typing import Any

import numpy as np
from IPython.display import display
from matplotlib import pyplot
from matplotlib.figure import Figure

from recdiv.data.dataset import Dataset
from recdiv.data.loading import load
from recdiv.metrics.diversity import list_diversity, past_diversity
from recdiv.metrics.exposure import times_listed
from recdiv.models.ease import EASE
from recdiv.models.rerankers import Calibrated, DiversityMatched
from recdiv.models.triangle import Triangle
from recdiv.report import figures
from recdiv.report.page import decimals, interval
from recdiv.study.claims.pcf import pcf
from recdiv.study.measures import METRICS
from recdiv.study.results import Results
from recdiv.study.settings import Study

ALPHA_METRICS = (
    *("mae", "mae_clipped", "precision"),
    *("intra_list_diversity", "personal_diversity_error", "popularity"),
)
# Users are picked by the diversity of their histories, never by how their lists turn out.
TASTES = {"very narrow": 0.01, "narrow": 0.1, "typical": 0.5, "broad": 0.9, "very broad": 0.99}
GENRES_SHOWN = 10


def alpha_explorer(sweep: Results, start: float) -> None:
    """A slider over the results of `alpha_sweep`, set to the alpha nearest `start`."""
    alphas, data = np.array(sweep.models, float), sweep.data
    curves = [_curve(sweep, metric) for metric in ALPHA_METRICS]
    favourites = []
    for alpha in sweep.models:
        count = times_listed(sweep.lists(alpha), data.n_items)
        top = np.argsort(-count, kind="stable")[: min(5, np.count_nonzero(count))]
        favourites.append(
            [[_title(data, i), count[i] / data.n_users, data.item_degree[i]] for i in top]
        )
    figure, axes = figures.panels(3, 2, height=3.8, sharex=True)
    for ax, curve in zip(axes.flat, curves, strict=True):
        mean, low, high = np.array(curve["points"], float).T
        ax.fill_between(alphas, low, high, color=figures.colour("PCF"), alpha=0.15, linewidth=0)
        ax.plot(alphas, mean, color=figures.colour("PCF"))
        ax.set_title(f"{curve['label']}\n({curve['better']} is better)", size=8)
    figure.supxlabel("α", size=9)
    content = {"alphas": alphas, "curves": curves, "favourites": favourites}
    content |= {"start": np.abs(alphas - start).argmin(), "colour": figures.colour("PCF")}
    _show("alpha", content, figure, "Six of PCF's scores against α, with 95% intervals.")


def _curve(sweep: Results, metric: str) -> dict[str, Any]:
    values = [sweep.estimate(alpha, metric) for alpha in sweep.models]
    places = decimals(min(value.mean for value in values) / 100)
    changes = [value - values[0] for value in values]
    return {
        "label": METRICS[metric].label,
        "better": METRICS[metric].better,
        "points": [[x if np.isfinite(x) else None for x in v.row().values()] for v in values],
        "values": [interval(value.mean, np.nan, np.nan, places) for value in values],
        "changes": [interval(c.mean, c.low, c.high, places) for c in changes],
    }


def sample_users(study: Study) -> list[dict[str, Any]]:
    """A few of the sample's users, whatever the study's data: the history, then each list."""
    study = replace(study, data=load("sample"))
    train, test = study.split()
    ease = study.seeded(EASE()).fit(train)
    models = {
        "PCF": study.seeded(pcf(study)).fit(train),
        "TR": study.seeded(Triangle()).fit(train),
        "EASE": ease,
        "Matched": DiversityMatched(ease, seed=study.seed).fit(train),
        "Calibrated": Calibrated(ease, seed=study.seed).fit(train),
    }
    past, length = past_diversity(train), study.protocol().length
    regulars = np.flatnonzero(train.user_degree >= 2 * length)
    ranks = (np.array(list(TASTES.values())) * len(regulars)).astype(int)
    picked = regulars[np.argsort(past[regulars], kind="stable")[ranks]]
    lists = {name: model.recommend(length, train.users[picked]) for name, model in models.items()}

    def describe(user: int, taste: str) -> dict[str, Any]:
        own = train.user == user
        sets = {"History": train.item[own][np.argsort(-train.rating[own], kind="stable")]}
        for name, frame in lists.items():
            sets[name] = train.item_positions(frame["item"][frame["user"] == train.users[user]])
        liked = test.item[(test.user == user) & (test.rating > test.threshold)]
        shares = {name: train.genres[items].mean(axis=0) for name, items in sets.items()}
        largest = np.argsort(-np.max(list(shares.values()), axis=0), kind="stable")[:GENRES_SHOWN]
        shown = largest[np.argsort(-shares["History"][largest], kind="stable")]
        columns = [
            {
                "name": name,
                "colour": figures.colour(name),
                "diversity": list_diversity(items[None], train.genres)[0],
                "shares": shares[name][shown],
                "films": [
                    {
                        "title": _title(train, item),
                        "genres": np.array(train.genre_names)[train.genres[item]],
                        "liked": item in liked,
                        "swapped": name in ("Matched", "Calibrated") and item not in sets["EASE"],
                    }
                    for item in items[:length]
                ],
            }
            for name, items in sets.items()
        ]
        label = f"User {train.users[user]}: {taste} taste"
        genres = [train.genre_names[genre] for genre in shown]
        counts = {"rated": own.sum(), "liked": len(liked)}
        return {"label": label, "genres": genres, "columns": columns, **counts}

    return [describe(user, taste) for user, taste in zip(picked, TASTES, strict=True)]


def list_explorer(users: list[dict[str, Any]]) -> None:
    """A menu of `sample_users`, with each one's lists beside their history."""
    first = users[0]
    figure, axes = figures.panels(len(first["columns"]), height=3, sharex=True, sharey=True)
    place = -np.arange(len(first["genres"]))
    for ax, column in zip(axes, first["columns"], strict=True):
        ax.barh(place, column["shares"], color=column["colour"], alpha=0.6)
        ax.plot(first["columns"][0]["shares"], place, "|", color=figures.INK, mew=1.2, ms=9)
        ax.set_title(f"{column['name']}\ndiversity {column['diversity']:.3f}", size=8)
    axes[0].set(yticks=place, yticklabels=first["genres"], xticks=[0, 1], xlim=(0, 1.02))
    figure.supxlabel(f"Share of films in each genre. {first['label']}", size=9)
    _show("lists", users, figure, "The genres of one user's history beside those of each list.")


def _title(data: Dataset, item: int) -> str:
    return str(data.catalogue["title"].iloc[item])


def _show(name: str, content: Any, figure: Figure, alt: str) -> None:
    def template(file: str) -> str:
        return files("recdiv.report").joinpath("templates", file).read_text(encoding="utf-8")

    def literal(value: Any) -> str:
        # With no "<" in it, no title can end the script.
        return json.dumps(value, default=lambda array: array.tolist()).replace("<", r"\u003c")

    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=144, facecolor="white")
    pyplot.close(figure)
    page = template("explorer.html").format(
        image=base64.b64encode(png.getvalue()).decode(),
        alt=html.escape(alt),
        style=literal(template("explorer.css")),
        content=literal(content),
        script=template("elements.js") + template(f"{name}.js"),
    )
    display({"text/html": page, "text/plain": alt}, raw=True)

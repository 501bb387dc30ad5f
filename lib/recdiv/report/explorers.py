"""Explorers that need no kernel. Each is a static figure that its own script replaces."""

import base64
import html
import io
import json
from collections.abc import Mapping
from importlib.resources import files
from typing import Any

import numpy as np
from IPython.display import display
from matplotlib import pyplot
from matplotlib.figure import Figure

from recdiv.arrays import NO_ITEM
from recdiv.data.dataset import Dataset
from recdiv.metrics.diversity import list_diversity, past_diversity
from recdiv.metrics.exposure import times_listed
from recdiv.models.base import Model
from recdiv.models.reranking import Reranker
from recdiv.report import figures
from recdiv.report.findings import count
from recdiv.report.tables import TINTS
from recdiv.study.claims import CLAIMS
from recdiv.study.measures import METRICS
from recdiv.study.multiverse import Multiverse
from recdiv.study.results import Results
from recdiv.text import column_decimals, interval

ALPHA_METRICS = (
    *("mae", "mae_clipped", "precision"),
    *("intra_list_diversity", "personal_diversity_error", "popularity"),
)
# Users are picked by the diversity of their histories, never by how their lists turn out.
TASTES = {"very narrow": 0.01, "narrow": 0.1, "typical": 0.5, "broad": 0.9, "very broad": 0.99}
GENRES_SHOWN = 10


def alpha_explorer(sweep: Results, start: float) -> None:
    """A slider over results for models named as in "α = 0.2", set to the alpha nearest `start`."""
    alphas, data = np.array([name.split()[-1] for name in sweep.models], float), sweep.data
    curves = [_curve(sweep, metric) for metric in ALPHA_METRICS]
    favourites, titles = [], data.catalogue["title"]
    ratings = sweep.splits.fold(0).train.item_degree  # as popularity counts them
    for alpha in sweep.models:
        times = times_listed(sweep.lists(alpha), data.n_items)
        top = np.argsort(-times, kind="stable")[: min(5, np.count_nonzero(times))]
        favourites.append([[titles.iloc[i], times[i] / data.n_users, ratings[i]] for i in top])
    figure, axes = figures.panels(2, 3, height=5.4, sharex=True)
    for ax, curve in zip(axes.flat, curves, strict=True):
        mean, low, high = np.array(curve["points"], float).T
        ax.fill_between(alphas, low, high, color=figures.colour("PCF"), alpha=0.15, linewidth=0)
        ax.plot(alphas, mean, color=figures.colour("PCF"))
        ax.set_title(f"{curve['label']}\n({curve['better']} is better)", size=9.5)
    figure.supxlabel("α")
    content = {"alphas": alphas, "curves": curves, "favourites": favourites}
    content |= {"start": np.abs(alphas - start).argmin(), "colour": figures.colour("PCF")}
    _show("alpha", content, figure, "Six of PCF's scores against α, with 95% intervals.")


def _curve(sweep: Results, metric: str) -> dict[str, Any]:
    values = [sweep.estimate(alpha, metric) for alpha in sweep.models]
    places = column_decimals(value.mean for value in values)
    changes = [value - values[0] for value in values]
    return {
        "label": METRICS[metric].label,
        "better": METRICS[metric].better,
        "points": [[x if np.isfinite(x) else None for x in v.row().values()] for v in values],
        "values": [interval(value.mean, np.nan, np.nan, places) for value in values],
        "changes": [interval(c.mean, c.low, c.high) for c in changes],
    }


def list_explorer(
    models: Mapping[str, Model], train: Dataset, test: Dataset, length: int = 20
) -> None:
    """A menu of five users of public data, with each fitted model's list beside their history."""
    enough = min(2 * length, np.median(train.user_degree[train.user_degree > 0]))
    past, regulars = past_diversity(train), np.flatnonzero(train.user_degree >= enough)
    ranks = (np.array(list(TASTES.values())) * len(regulars)).astype(int)
    picked = regulars[np.argsort(past[regulars], kind="stable")[ranks]]
    users = [
        _user(user, taste, models, train, test, length)
        for user, taste in zip(picked, TASTES, strict=True)
    ]
    figure, ax = figures.panels(height=2.6)
    history, *lists = users[0]["columns"]
    ax.barh(
        [c["name"] for c in lists],
        [c["diversity"] for c in lists],
        color=[c["colour"] for c in lists],
    )
    ax.axvline(history["diversity"], color=figures.INK)
    ax.set(xlabel="Diversity of the list; the line is the history's", title=users[0]["label"])
    _show(
        "lists",
        users,
        figure,
        "The diversity of each model's list beside that of one user's history.",
    )


def _user(
    user: int, taste: str, models: Mapping[str, Model], train: Dataset, test: Dataset, length: int
) -> dict[str, Any]:
    def listed(model: Model) -> Any:
        items = model.ranked(np.array([user]), length)[0][0]
        return items[items != NO_ITEM]

    own = train.user == user
    sets = {"History": train.item[own][np.argsort(-train.rating[own], kind="stable")]}
    sets |= {name: listed(model) for name, model in models.items()}
    before = {name: listed(m.scorer) for name, m in models.items() if isinstance(m, Reranker)}
    liked = test.item[(test.user == user) & (test.rating > test.threshold)]
    shares = {name: train.genres[items].mean(axis=0) for name, items in sets.items()}
    largest = np.argsort(-np.max(list(shares.values()), axis=0), kind="stable")[:GENRES_SHOWN]
    shown, titles = (
        largest[np.argsort(-shares["History"][largest], kind="stable")],
        train.catalogue["title"],
    )
    columns = [
        {
            "name": name,
            "colour": figures.colour(name),
            "diversity": list_diversity(items[None], train)[0],
            "shares": shares[name][shown],
            "films": [
                {
                    "title": titles.iloc[item],
                    "genres": np.array(train.genre_names)[train.genres[item]],
                    "liked": item in liked,
                    "swapped": item not in before.get(name, items),
                }
                for item in items[:length]
            ],
        }
        for name, items in sets.items()
    ]
    about = {
        "label": f"User {train.users[user]}: {taste} taste",
        "rated": own.sum(),
        "liked": len(liked),
    }
    return about | {"genres": [train.genre_names[genre] for genre in shown], "columns": columns}


def multiverse_explorer(multiverse: Multiverse, start: Mapping[str, Any]) -> None:
    """A menu for each choice, set to `start`, with that reading's effects and verdicts."""
    table, by_effect = (
        multiverse.table,
        dict(list(multiverse.effects.groupby("effect", sort=False))),
    )
    effects = [
        {
            "label": label,
            "points": rows[["mean", "low", "high"]].round(4).to_numpy(),
            "texts": [
                interval(
                    row[0],
                    row[1],
                    row[2],
                    kind="f" if label in multiverse.plain_differences else "%",
                )
                for row in rows[["mean", "low", "high"]].to_numpy()
            ],
        }
        for label, rows in by_effect.items()
    ]
    content = {
        "choices": [
            [name, list(map(str, values)), list(values).index(start[name])]
            for name, values in multiverse.choices.items()
        ],
        "works": table["beats_random"].to_numpy(),
        "effects": effects,
        "claims": [[key, CLAIMS[key].statement] for key in multiverse.claims],
        "verdicts": [
            [[f.verdict, count(f)] for f in found.values()]
            for found in multiverse.findings.values()
        ],
        "tints": TINTS,
        "colour": figures.colour(multiverse.model),
    }
    figure, ax = figures.panels(height=0.9 + 0.3 * len(multiverse.claims))
    ax.barh(multiverse.claims, table[multiverse.claims].eq("holds").sum(), color=content["colour"])
    ax.set(xlabel=f"Readings under which the claim holds, of {len(table)}", xlim=(0, len(table)))
    ax.invert_yaxis()
    _show(
        "readings", content, figure, "For each claim, the number of readings under which it holds."
    )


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

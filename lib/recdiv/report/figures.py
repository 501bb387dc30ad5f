"""The book's look, and the plots that several chapters share. Importing this sets the theme."""

import warnings
from collections.abc import Iterable
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from recdiv.report.page import decimals
from recdiv.report.show import VERDICT_TINTS
from recdiv.study.measures import METRICS
from recdiv.study.results import Results

INK, GREY, LIGHT = "#222222", "#777777", "#bbbbbb"
# From the colour-blind-safe sets of Okabe and Ito, and of Paul Tol. Plots name their models too.
COLOURS = {
    "PCF": "#D55E00",
    "UBCF": "#0072B2",
    "IICF": "#009E73",
    "Div-Clust": "#CC79A7",
    "SVD": "#E69F00",
    "TR": "#AA3377",
    "GR": "#777777",
    "UCF": "#56B4E9",
    "ICF": "#44AA99",
    "MD": "#332288",
    "HC": "#EE6677",
    "CosRA": "#999933",
    "Hybrid": "#6699CC",
    "Random": "#AAAAAA",
    "EASE": "#222222",
    "Matched": "#117733",
    "MMR": "#DDAA33",
    "Calibrated": "#882255",
}
VERDICT_COLOURS = {
    verdict: "#" + bytes(map(int, tint.split(","))).hex() for verdict, tint in VERDICT_TINTS.items()
}

sns.set_theme(
    context="paper",
    style="ticks",
    font="DejaVu Sans",
    rc={
        "text.parse_math": False,  # a title with two dollar signs is not an equation
        "figure.constrained_layout.use": True,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.edgecolor": GREY,
        "axes.titlelocation": "left",
        "axes.titleweight": "bold",
        "axes.formatter.useoffset": False,
        "xtick.color": GREY,
        "ytick.color": GREY,
        "xtick.labelcolor": INK,
        "ytick.labelcolor": INK,
        "grid.color": "#e8e8e8",
        "legend.frameon": False,
    },
)
# Users' titles may be in a script that the font lacks; a page should not fill with warnings.
warnings.filterwarnings("ignore", "Glyph .* missing from")


def colour(model: str) -> str:
    """A model's colour in every figure. "PCF, shuffled" and the like take their model's."""
    return COLOURS.get(model.split(",")[0], GREY)


def axis_label(metric: str) -> str:
    better = METRICS[metric].better
    return METRICS[metric].label + (f" ({better} is better)" if better else "")


def panels(
    columns: int = 1, rows: int = 1, height: float = 2.8, **options: Any
) -> tuple[Figure, Any]:
    """A figure as wide as the page, and its axes."""
    return plt.subplots(rows, columns, figsize=(7.2, height), **options)


def intervals(ax: Axes, frame: pd.DataFrame, label: str, colours: Iterable[str]) -> None:
    """A dot and a whisker for each row of a frame with mean, low and high, named by `label`."""
    place, colours = np.arange(len(frame)), list(colours)
    ax.hlines(place, frame["low"], frame["high"], colors=colours, linewidth=2)
    ax.scatter(frame["mean"], place, c=colours, s=32, zorder=3)
    ax.set_yticks(place, frame[label])
    ax.set_ylim(len(frame) - 0.4, -0.7)
    ax.tick_params(axis="y", length=0)
    ax.grid(axis="y")
    ax.xaxis.set_major_locator(MaxNLocator(4))
    ax.margins(x=0.12)


def scores(results: Results, *metrics: str, models: Iterable[str] | None = None) -> Figure:
    """A panel for each metric: every model's value and 95% interval."""
    models = list(results.models if models is None else models)
    figure, axes = panels(len(metrics), height=0.9 + 0.36 * len(models), sharey=True, squeeze=False)
    for ax, metric in zip(axes[0], metrics, strict=True):
        frame = pd.DataFrame({"model": m, **results.estimate(m, metric).row()} for m in models)
        intervals(ax, frame, "model", map(colour, models))
        places = decimals(frame["mean"].abs().median() / 10)
        for place, mean in enumerate(frame["mean"]):
            text = f"{mean:,.{places}f}"
            ax.annotate(
                text, (mean, place), (0, 5), textcoords="offset points", ha="center", size=8
            )
        ax.set_xlabel(axis_label(metric).replace(" (", "\n(" if len(metrics) > 2 else " ("))
    return figure


def differences(evidence: pd.DataFrame) -> Figure:
    """A claim's paired differences against 0, a panel for each metric, coloured by verdict."""
    groups = evidence.groupby("metric", sort=False)
    height = 1 + 0.3 * groups.size().max()
    figure, axes = panels(groups.ngroups, height=height, squeeze=False)
    for ax, (metric, rows) in zip(axes[0], groups, strict=True):
        intervals(ax, rows, "comparison", rows["verdict"].map(VERDICT_COLOURS))
        ax.axvline(0, color=INK, linewidth=0.8)
        ax.set_xlabel(f"{METRICS[str(metric)].label}: first less second")
    return figure


def tradeoff(
    results: Results,
    x: str,
    *ys: str,
    models: Iterable[str] | None = None,
    height: float = 4.0,
) -> Figure:
    """Each model as a named point with its 95% intervals, in a panel for each metric of `ys`."""
    models = list(results.models if models is None else models)
    figure, axes = panels(len(ys), height=height, squeeze=False)
    points = []
    for ax, y in zip(axes[0], ys, strict=True):
        pairs = {m: (results.estimate(m, x), results.estimate(m, y)) for m in models}
        pairs = {m: (a, b) for m, (a, b) in pairs.items() if np.isfinite(a.mean + b.mean)}
        for model, (across, up) in pairs.items():
            ink = colour(model)
            ax.plot(across.interval, [up.mean] * 2, color=ink, linewidth=1)
            ax.plot([across.mean] * 2, up.interval, color=ink, linewidth=1)
            fill = "white" if "," in model else ink  # a variant of a model is hollow
            ax.plot(across.mean, up.mean, "o", color=ink, markerfacecolor=fill, ms=6, mew=1.2)
        ax.set(xlabel=axis_label(x), ylabel=axis_label(y))
        ax.margins(0.06 * len(ys), 0.07)
        left, right = ax.get_xlim()
        ax.set_xlim(left, right + 0.05 * len(ys) * (right - left))  # room for names
        ax.grid()
        points.append({model: (a.mean, b.mean) for model, (a, b) in pairs.items()})
    for ax, named in zip(axes[0], points, strict=True):
        label_points(ax, named)
    return figure


def label_points(ax: Axes, points: dict[str, tuple[float, float]]) -> None:
    """Name each point in the nearest free space. Call it last: it fixes the figure's layout."""
    figure: Any = ax.figure
    if figure.get_constrained_layout():
        figure.get_layout_engine().execute(figure)
        figure.set_layout_engine("none")
    ax.autoscale_view()
    per_point = figure.dpi / 72
    dots = ax.transData.transform(np.reshape(list(points.values()), (-1, 2))) / per_point
    frame = ax.bbox.get_points() / per_point
    turns = np.radians(
        sorted(range(-165, 181, 15), key=lambda d: (d % 180 > 0, d % 90 > 0, abs(d)))
    )
    ways = np.tile(np.column_stack([np.cos(turns), np.sin(turns)]), (24, 1))
    reach = np.repeat(5.5 + 6 * np.arange(24), len(turns))[:, None]
    centres, halves = dots, np.full_like(dots, 3.5)  # the boxes that are taken
    for whisker in ax.lines:
        tips = ax.transData.transform(whisker.get_xydata()) / per_point
        if len(tips) == 2 and np.isfinite(tips).all():
            centres = np.vstack([centres, tips.mean(axis=0)])
            halves = np.vstack([halves, np.ptp(tips, axis=0) / 2 + 0.3])
    apart = np.linalg.norm(dots[:, None] - dots, axis=2)
    for index in np.argsort(-(apart < 30).sum(axis=1), kind="stable"):  # the crowded choose first
        name, dot = list(points)[index], dots[index]
        text = ax.annotate(
            name, points[name], (0, 0), textcoords="offset points", ha="center", va="center", size=8
        )
        text.set_color(tuple(0.7 * np.array(to_rgb(colour(name)))))
        half = text.get_window_extent().size / per_point / 2 + [1, 0.5]
        ends = dot + ways * reach
        spots = ends + np.clip(2 * ways, -1, 1) * half
        covered = (np.abs(spots[:, None] - centres) < half + halves).all(axis=2).sum(axis=1)
        outside = ((spots - half < frame[0]) | (spots + half > frame[1])).any(axis=1)
        leaders = np.linspace(dot + 5.5 * ways, ends, 8, axis=1)
        crossed = (np.abs(leaders[:, :, None] - centres) < halves).all(axis=3).any(axis=1)
        # Without a line to its own point, a name must not touch another.
        beside = (np.abs(spots[:, None] - dots) < half + 7).all(axis=2).sum(axis=1) > 1
        cost = 1000 * (covered + outside) + 20 * crossed.sum(axis=1) + 10 * beside + reach[:, 0]
        best = cost.argmin()
        text.set_position(spots[best] - dot)
        centres, halves = np.vstack([centres, spots[best]]), np.vstack([halves, half])
        if reach[best] > 6:
            line = ax.transData.inverted().transform(np.array([dot, ends[best]]) * per_point)
            ax.add_artist(Line2D(*line.T, color=GREY, linewidth=0.5, zorder=1.8))
            centres = np.vstack([centres, leaders[best]])
            halves = np.vstack([halves, np.ones((8, 2))])

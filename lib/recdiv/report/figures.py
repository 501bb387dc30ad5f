"""The book's look, and the plots that several chapters share. Each can be read on a phone."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from recdiv.report.labels import label_points
from recdiv.study.measures import METRICS, label
from recdiv.study.multiverse import Multiverse
from recdiv.study.results import Results
from recdiv.study.statistics import Estimate
from recdiv.text import column_decimals

WIDTH = 5.0  # inches: at a phone's width, the smallest text is still 9 pixels high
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
    "DPP": "#0077BB",
    "xQuAD": "#33BBEE",
}
THEME = {
    "font.size": 10.5,
    "text.parse_math": False,  # a title with two dollar signs is not an equation
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.titlelocation": "left",
    "axes.titleweight": "bold",
    "axes.titlesize": "medium",
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "grid.color": "#e8e8e8",
    "legend.frameon": False,
}
_SETTING = re.compile(r"(\([^()]*=[^()]*\)|, [\d.]+)$")  # as in "MMR(strength=0.3)" or "MMR, 0.3"


def use_theme() -> None:
    plt.rcParams.update(THEME)  # type: ignore[arg-type]


def colour(model: str) -> str:
    """A model's colour in every figure. "PCF, shuffled" and the like take their model's."""
    return COLOURS.get(re.split("[,(]", model)[0].replace("Diversity", ""), GREY)


def axis_label(metric: str) -> str:
    better = METRICS[metric].better if metric in METRICS else ""
    return label(metric) + (f" ({better} is better)" if better else "")


def panels(
    columns: int = 1, rows: int = 1, height: float = 3.0, **options: Any
) -> tuple[Figure, Any]:
    """A figure as wide as the text, and its axes."""
    return plt.subplots(rows, columns, figsize=(WIDTH, height), layout="constrained", **options)


def intervals(
    ax: Axes, estimates: Mapping[str, Estimate], colours: Iterable[str] | None = None
) -> None:
    """A named dot and whisker for each estimate, from the top down."""
    mean, low, high = np.array([list(each.row().values()) for each in estimates.values()]).T
    place, inks = np.arange(len(mean)), list(colours or map(colour, estimates))
    ax.hlines(place, low, high, colors=inks, linewidth=2)
    ax.scatter(mean, place, c=inks, s=32, zorder=3)
    ax.set_yticks(place, list(estimates))
    ax.set_ylim(len(mean) - 0.4, -0.8)
    ax.tick_params(axis="y", length=0)
    ax.grid(axis="y")
    ax.xaxis.set_major_locator(MaxNLocator(4))
    ax.margins(x=0.14)


def scores(results: Results, *metrics: str, models: Iterable[str] | None = None) -> Figure:
    """A panel for each metric: every model's value and 95% interval."""
    models = list(results.models if models is None else models)
    figure, axes = panels(1, len(metrics), len(metrics) * (0.7 + 0.36 * len(models)), squeeze=False)
    for ax, metric in zip(axes[:, 0], metrics, strict=True):
        estimates = {model: results.estimate(model, metric) for model in models}
        intervals(ax, estimates)
        places = column_decimals(each.mean for each in estimates.values())
        for place, each in enumerate(estimates.values()):
            text = f"{each.mean:,.{places}f}".replace("-", "−")
            ax.annotate(
                text, (each.mean, place), (0, 5), textcoords="offset points", ha="center", size=9.5
            )
        ax.set_xlabel(axis_label(metric).replace(" (", "\n("))
    return figure


def tradeoff(
    results: Results, x: str, y: str, models: Iterable[str] | None = None, height: float = 4.2
) -> Figure:
    """A matplotlib figure of two metrics, with each model as a named point and its 95% intervals.

    Models that differ only in a setting, such as a re-ranker's strength, are joined into a curve,
    with the intervals of its last point.
    """
    curves: dict[str, list[tuple[Estimate, Estimate]]] = {}
    for model in results.models if models is None else models:
        across, up = results.estimate(model, x), results.estimate(model, y)
        if np.isfinite(across.mean + up.mean):
            curves.setdefault(_SETTING.sub("", model), []).append((across, up))
    with plt.rc_context(THEME):  # type: ignore[arg-type]
        figure, ax = panels(height=height)
        for name, points in curves.items():
            ink, (across, up) = colour(name), points[-1]
            ax.plot(
                across.interval, [up.mean] * 2, [across.mean] * 2, up.interval, color=ink, lw=0.8
            )
            fill = "white" if "," in name else ink  # a variant of a model is hollow
            size, line = 6 if len(points) == 1 else 4, "--" if "," in name else "-"
            ax.plot(
                *[[each.mean for each in side] for side in zip(*points, strict=True)],
                f"o{line}",
                color=ink,
                mfc=fill,
                ms=size,
                lw=1.3,
            )
        ax.set(xlabel=axis_label(x), ylabel=axis_label(y))
        ax.margins(0.1, 0.08)
        ax.locator_params(nbins=5)
        ax.grid()
        label_points(
            ax, {name: (c[-1][0].mean, c[-1][1].mean) for name, c in curves.items()}, colour
        )
    return figure


def specification_curve(multiverse: Multiverse, effect: str) -> Figure:
    """An effect under every reading, sorted by size, above the choices that each reading makes."""
    rows = multiverse.effects[multiverse.effects["effect"] == effect].sort_values("mean")
    options = [(name, value) for name, values in multiverse.choices.items() for value in values]
    figure, (top, bottom) = panels(
        1, 2, 2.9 + 0.19 * len(options), sharex=True, height_ratios=[13, len(options)]
    )
    place, ink = np.arange(len(rows)), colour(multiverse.model)
    for works, shade, name in [
        (True, ink, "Lists beat random ones"),
        (False, GREY, "Lists do not"),
    ]:
        at = (rows["beats_random"] == works).to_numpy()
        top.vlines(
            place[at],
            rows["low"][at],
            rows["high"][at],
            shade,
            alpha=0.3,
            lw=220 / len(rows),
            rasterized=True,
        )
        top.plot(place[at], rows["mean"][at], ".", color=shade, ms=3, label=name, rasterized=True)
    top.axhline(0, color=INK, linewidth=0.8)
    least, most = (
        np.min(np.nan_to_num(rows["mean"]), initial=0),
        np.max(np.nan_to_num(rows["mean"]), initial=0),
    )
    top.set_ylim(
        least - 0.15 * (most - least) - 1e-3, most + 0.15 * (most - least) + 1e-3
    )  # past wild intervals
    if effect not in multiverse.plain_differences:
        top.yaxis.set_major_formatter(PercentFormatter(1))
    top.set_ylabel("Difference")
    figure.suptitle(effect, size="medium", weight="bold", wrap=True)
    corner = (
        "upper left" if np.nan_to_num(rows["mean"].median()) < (least + most) / 2 else "lower right"
    )
    top.legend(markerscale=3, handletextpad=0, loc=corner, fontsize=9.5, borderaxespad=0)
    made = np.array([rows[name] == value for name, value in options])
    stripe = np.array([list(multiverse.choices).index(name) % 2 for name, _ in options])
    bottom.imshow(
        made * (0.55 + 0.45 * stripe[:, None]),
        cmap="Greys",
        aspect="auto",
        interpolation="nearest",
        vmax=1.1,
    )
    bottom.set_yticks(
        range(len(options)), [f"{name}: {value}" for name, value in options], size=9.5
    )
    bottom.set_xlabel("Readings, in order of the effect")
    return figure

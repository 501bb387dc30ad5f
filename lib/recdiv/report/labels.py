"""Naming the points of a plot so that no name covers another, or a line."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.lines import Line2D


def label_points(
    ax: Axes, points: dict[str, tuple[float, float]], colour: Callable[[str], str]
) -> None:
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
    for drawn in ax.lines:  # in short pieces, or a slanting line would take its whole box
        path = ax.transData.transform(drawn.get_path().interpolated(6).vertices) / per_point
        pieces = np.diff(path, axis=0) / 2
        centres, halves = np.vstack([centres, path[1:] - pieces]), np.vstack([halves, abs(pieces)])
    apart = np.linalg.norm(dots[:, None] - dots, axis=2)
    for index in np.argsort(-(apart < 30).sum(axis=1), kind="stable"):  # the crowded choose first
        name, dot = list(points)[index], dots[index]
        text = ax.annotate(
            name,
            points[name],
            (0, 0),
            textcoords="offset points",
            ha="center",
            va="center",
            size=9.5,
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
            ax.add_artist(Line2D(*line.T, color="grey", linewidth=0.5, zorder=1.8))
            centres = np.vstack([centres, leaders[best]])
            halves = np.vstack([halves, np.ones((8, 2))])

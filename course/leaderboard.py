"""The final project: deal the hidden split, and rank the class's lists on it."""

import shutil
import sys
from copy import copy
from html import escape
from pathlib import Path
from typing import Annotated, Any

import checks
import nbformat
import numpy as np
import pandas as pd
import typer
from handout import COURSE, add_install

import recdiv as rd
from recdiv.text import interval, printable, to_csv

HANDOUT, HIDDEN, ENTRIES = COURSE / "release/project", COURSE / "hidden.csv", COURSE / "entries"
LENGTH = 20
KEEP = 0.95  # of EASE's nDCG, to get a place for matching
TOO_GOOD = 1.3  # times EASE's nDCG
ERROR = "held_out_diversity_error"
BASELINES = {
    "Random": rd.Random(),
    "Most popular": rd.GlobalRanking(),
    "EASE": rd.EASE(),
    "Matched": rd.DiversityMatched(),
}
PAGE = f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Class leaderboard</title>
<style>%(style)s</style>
<h1>Class leaderboard</h1>
<p>A place such as 2–4 is a tie: it holds every place that the paired 95%% intervals leave open.
The intervals allow for which users there are, but not for the split or the number of entries.</p>
<h2>Accuracy</h2>
<p>Normalised discounted cumulative gain (nDCG) of lists of {LENGTH}. Higher is better.</p>
<div>%(accuracy)s</div>
<h2>Matching</h2>
<p>The held-out diversity error. Lower is better. A place needs {KEEP:.0%}% of EASE's nDCG.</p>
<div>%(matching)s</div>
%(problems)s
"""
STYLE = """body {font: 16px/1.4 sans-serif; max-width: 60em; margin: auto; padding: 1em}
div {overflow-x: auto} table {border-collapse: collapse}
td, th {padding: 0.3em 0.7em; border-bottom: 1px solid #ccc; text-align: left}"""

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.command()
def deal(dataset: Annotated[str, typer.Option(help="A name, folder or zip.")] = "sample") -> None:
    """Write the students' files to release/project, and the test ratings to hidden.csv."""
    if HIDDEN.exists():
        raise rd.RecdivError(f"the split has been dealt: delete {HIDDEN.name} to deal another")
    rng, data = checks.secret_numbers("project"), rd.load(dataset)
    # New ids, so that nothing that was fitted on the public data fits these by accident.
    users = pd.Series([f"u{n}" for n in rng.permutation(data.n_users)], data.users)
    items = pd.Series([f"i{n}" for n in rng.permutation(data.n_items)], data.items)
    catalogue = data.catalogue[["title", "genres"]].set_axis(items).rename_axis("item")
    train, test = next(rd.folds(data, seed=int(rng.integers(2**31))))

    HANDOUT.mkdir(parents=True, exist_ok=True)
    shutil.copy(COURSE / "project/brief.md", HANDOUT)
    starter = nbformat.read(COURSE / "project/starter.ipynb", 4)
    add_install(starter)
    nbformat.write(starter, HANDOUT / "starter.ipynb")
    _write(catalogue.sort_index(), HANDOUT / "items.csv")
    for part, path in (train, HANDOUT / "ratings.csv"), (test, HIDDEN):
        rows = part.to_frame()
        rows = rows.assign(user=rows["user"].map(users), item=rows["item"].map(items))
        _write(rows.sort_values(["user", "item"]), path)
    ENTRIES.mkdir(exist_ok=True)
    print(f"Hand out {HANDOUT}. Keep {HIDDEN} to yourself.")


@app.command()
def rank() -> None:
    """Score each file in entries/, and write leaderboard.html and leaderboard.csv."""
    if not (HIDDEN.exists() and HANDOUT.exists()):
        raise rd.RecdivError("hidden.csv or release/project is missing: they come from `deal`")
    train = rd.load(HANDOUT / "ratings.csv", items=HANDOUT / "items.csv")
    entries, problems = read_entries(train)
    models = {f"{name} (baseline)": model for name, model in BASELINES.items()}
    names = [*models, *entries]  # the keys are numbers, since a student may have any name
    models = {str(key): model for key, model in enumerate([*models.values(), *entries.values()])}
    results = rd.compare(models, train, test=HIDDEN, length=LENGTH, only=["ndcg", ERROR])
    ndcg, error = (pd.Series([results.estimate(m, x) for m in models]) for x in ("ndcg", ERROR))

    of_ease = ndcg.map(lambda each: each.mean) / ndcg[list(BASELINES).index("EASE")].mean
    boards = {
        "accuracy": standings(names, ndcg, 1, ranked=ndcg.notna()),
        "matching": standings(names, error, -1, ranked=of_ease >= KEEP),
    }
    _write(pd.concat(boards, names=["board", None]).droplevel(1), COURSE / "leaderboard.csv")
    (COURSE / "leaderboard.html").write_text(page(boards, problems), encoding="utf-8")

    # For the instructor's eyes only: real names and suspicions do not belong on the class's page.
    for folder in sorted(COURSE.glob("submitted/*/")):
        if folder.name not in entries:
            problems.setdefault(folder.name, "no file of this name in entries")
    for row in np.flatnonzero(of_ease > TOO_GOOD):
        problems[names[row]] = f"{of_ease[row]:.1f} times EASE's nDCG: check what it was fitted on"
    for name, problem in problems.items():
        print(printable(f"{name}: {problem}"), file=sys.stderr)
    print(f"Ranked {len(entries)} entries in {COURSE / 'leaderboard.html'}.")


def read_entries(train: rd.Dataset) -> tuple[dict[str, rd.Lists], dict[str, str]]:
    """The lists that can be scored, and what is wrong with the others, each by its name."""
    paths = pd.Series(sorted(ENTRIES.glob("[!.]*")), dtype=object)
    files = dict(list(paths.groupby([path.stem for path in paths])))
    entries, problems = {}, {}
    for name, (path, *more) in files.items():
        try:
            if more:
                raise rd.RecdivError(f"there are both {path.name} and {more[0].name}: keep one")
            entries[name] = full_lists(path, train)
        except (rd.RecdivError, OSError) as error:
            problems[name] = str(error).replace(str(path), path.name)
    return entries, problems


def full_lists(path: Path, train: rd.Dataset) -> rd.Lists:
    """Nobody may leave out the difficult users, whom the diversity error would then skip."""
    lists = rd.Lists(path, "The file").for_fold(0, 1)
    listed, _ = copy(lists).fit(train).ranked(np.arange(train.n_users), LENGTH)
    short = (listed >= 0).sum(axis=1) < np.minimum(LENGTH, train.n_items - train.user_degree)
    if short.any():
        raise rd.RecdivError(
            f"Lists of fewer than {LENGTH} items: {short.sum()}, "
            f"such as that of user {train.users[short][0]}"
        )
    return lists


def standings(names: list[str], scores: pd.Series, sign: int, ranked: pd.Series) -> pd.DataFrame:
    """Best first. A place runs from just below all who are clearly better to above the worse."""
    rivals, rows = list(scores[ranked]), []
    top = max(rivals, key=lambda each: sign * each.mean)
    for name, score, has_place in zip(names, scores, ranked, strict=True):
        leads = [(score - rival) * sign for rival in rivals]
        best = 1 + sum(lead.high < 0 for lead in leads)
        worst = len(rivals) - sum(lead.low > 0 for lead in leads)
        places = {"best_place": best, "worst_place": worst} if has_place else {}
        gap = {f"gap_{end}": value for end, value in (score - top).row().items()}
        rows.append(
            {"name": name, "best_place": None, "worst_place": None} | places | score.row() | gap
        )
    table = pd.DataFrame(rows).astype({"best_place": "Int64", "worst_place": "Int64"})
    return table.iloc[np.lexsort((-sign * table["mean"], ~ranked))]


def page(boards: dict[str, pd.DataFrame], problems: dict[str, str]) -> str:
    parts = {"style": STYLE, "problems": ""}
    for board, table in boards.items():
        shown = pd.DataFrame(map(_shown, table.itertuples()))
        parts[board] = shown.to_html(index=False, border=0)  # which escapes the text
    if problems:
        items = "".join(f"<li>{escape(f'{name}: {why}')}</li>" for name, why in problems.items())
        parts["problems"] = f"<h2>Not scored</h2>\n<ul>{items}</ul>"
    return PAGE % parts


def _shown(row: Any) -> dict[str, str]:
    ends = [] if pd.isna(row.best_place) else sorted({row.best_place, row.worst_place})
    return {
        "Place": "–".join(map(str, ends)) or "none",
        "Name": row.name,
        "Score": f"{row.mean:.4f}",
        "Score minus the leader's": interval(row.gap_mean, row.gap_low, row.gap_high, 4),
    }


def _write(table: pd.DataFrame, path: Path) -> None:
    path.write_text(to_csv(table), encoding="utf-8")


if __name__ == "__main__":
    try:
        app()
    except (rd.RecdivError, checks.NotYet, OSError) as problem:
        sys.exit(str(problem))

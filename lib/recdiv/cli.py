"""The `recdiv` command. Each command imports what it needs, so that --help answers at once."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer import Option

from recdiv.errors import RecdivError

if TYPE_CHECKING:
    import pandas as pd

app = typer.Typer(
    help="Replicate two papers on recommendation diversity, on their data or on yours.",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

MODEL_HELP = "A name such as PCF, a call such as 'PCF(alpha=0.3)', or your own module:Class."
DATA_HELP = "'sample' (the default), a MovieLens name such as ml-1m, a folder or a zip."
Data = Annotated[str, Option(help=DATA_HELP, show_default=False)]
Seed = Annotated[int, Option(min=0, help="Seeds the folds, the models and the breaking of ties.")]
Format = Annotated[Literal["table", "csv", "json"], Option("--format", help="How to print.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")]
Columns = Annotated[
    list[str] | None, Option(metavar="OURS=YOURS", help="Map a column, as in item=business_id.")
]
Clicks = Annotated[bool, Option("--clicks", help="The rows are interactions, with no ratings.")]
Duplicates = Annotated[str | None, Option(help="'latest' keeps the last of repeated ratings.")]
Scale = Annotated[tuple[float, float] | None, Option(metavar="LOW HIGH", help="The rating scale.")]
Threshold = Annotated[
    float | None, Option(help="Above it a rating is relevant; default mid-scale.")
]
Dates = Annotated[str | None, Option(help="'day-first' or 'month-first', if dates are ambiguous.")]
Separator = Annotated[str | None, Option(help="What stands between categories, if not '|'.")]


@app.command()
def build(
    context: typer.Context,
    dataset: Annotated[str | None, Option(help=DATA_HELP)] = None,
    alpha: Annotated[float | None, Option(help="PCF's weight on diversity, in [0, 1].")] = None,
    parameter: Annotated[
        list[tuple[str, str]] | None,
        Option("-p", "--parameter", metavar="NAME VALUE", help="Set seed, second_dataset, ..."),
    ] = None,
    only: Annotated[
        list[str] | None, Option(metavar="CHAPTER", help="Such as pcf/07-alpha.")
    ] = None,
    out: Annotated[Path, Option(metavar="DIR", help="The site goes to DIR/html.")] = Path("_build"),
    scheduler: Scheduler = None,
    column: Columns = None,
    clicks: Clicks = False,
    duplicates: Duplicates = None,
    scale: Scale = None,
    threshold: Threshold = None,
    dates: Dates = None,
    genre_separator: Separator = None,
) -> None:
    """Execute the notebooks and build the site."""
    from recdiv.publish.build import build as build_site

    given = {"dataset": dataset, "alpha": alpha, "read_options": _read_options(context) or None}
    parameters = {name: value for name, value in given.items() if value is not None}
    for name, text in parameter or []:
        if name in parameters:
            raise RecdivError(f"the parameter {name} is given twice")
        parameters[name] = text if name.endswith("dataset") else _value(text)
    print(build_site(parameters, only or [], out, scheduler) / "index.html")


@app.command()
def evaluate(
    context: typer.Context,
    dataset: Data = "sample",
    model: Annotated[list[str] | None, Option(help=f"{MODEL_HELP} Default: the paper's.")] = None,
    protocol: Annotated[Literal["pcf", "triangle"], Option(help="Whose method to follow.")] = "pcf",
    test: Annotated[Path | None, Option(metavar="FILE", help="Your own test ratings.")] = None,
    seed: Seed = 0,
    form: Format = "table",
    scheduler: Scheduler = None,
    column: Columns = None,
    clicks: Clicks = False,
    duplicates: Duplicates = None,
    scale: Scale = None,
    threshold: Threshold = None,
    dates: Dates = None,
    genre_separator: Separator = None,
) -> None:
    """Cross-validate models, and print every metric with its 95% interval."""
    import recdiv as rd
    from recdiv.data.holdout import load_test
    from recdiv.models.by_name import model_from_text, papers_models
    from recdiv.report.terminal import metrics_text

    models = [model_from_text(text, seed) for text in model or []]
    data = rd.load(dataset, **_read_options(context))
    models = models or [model_from_text(name, seed) for name in papers_models(protocol, data)]
    held_out = test and load_test(test, data, **_read_options(context))
    table = rd.evaluate(models, data, protocol, test=held_out, seed=seed, scheduler=scheduler)
    heading = f"{data.name}, {protocol} protocol, threshold {data.threshold:g}, seed {seed}"
    _print(metrics_text(table, heading) if form == "table" else _export(table, form))


@app.command()
def recommend(
    context: typer.Context,
    dataset: Data = "sample",
    user: Annotated[list[str] | None, Option(metavar="ID", help="Default: everyone.")] = None,
    model: Annotated[str, Option(help=MODEL_HELP)] = "DiversityMatched(EASE())",
    n: Annotated[int, Option("-n", min=1, help="The length of a list.")] = 20,
    seed: Seed = 0,
    form: Format = "table",
    column: Columns = None,
    clicks: Clicks = False,
    duplicates: Duplicates = None,
    scale: Scale = None,
    threshold: Threshold = None,
    dates: Dates = None,
    genre_separator: Separator = None,
) -> None:
    """Print lists of titles, with each user's own diversity beside the list's."""
    import recdiv as rd
    from recdiv.models.by_name import model_from_text
    from recdiv.report.terminal import described, lists_text

    chosen = model_from_text(model, seed)
    data = rd.load(dataset, **_read_options(context))
    data.user_positions(user or [])  # an unknown id is refused before the fit, not after
    lists = described(chosen.fit(data).recommend(n, user), data)
    _print(lists_text(lists, user or data.users) if form == "table" else _export(lists, form))


def _read_options(context: typer.Context) -> dict[str, Any]:
    """The options of `recdiv.load` that were given."""
    names = "clicks", "duplicates", "scale", "threshold", "dates", "genre_separator"
    options = {name: context.params[name] for name in names}
    pairs = [text.partition("=") for text in context.params["column"] or []]
    for ours, equals, _ in pairs:
        if not equals:
            raise RecdivError(f"--column takes OURS=YOURS, such as item=business_id, not {ours!r}")
    options["columns"] = {ours.strip(): yours for ours, _, yours in pairs} or None
    options["scale"] = list(options["scale"]) if options["scale"] else None
    return {
        name: value for name, value in options.items() if value is not None and value is not False
    }


def _value(text: str) -> Any:
    import yaml

    try:
        return yaml.safe_load(text)
    except yaml.YAMLError:
        return text


def _export(table: "pd.DataFrame", form: str) -> str:
    from recdiv.text import to_csv

    if form == "csv":
        return to_csv(table)
    return table.to_json(orient="records", force_ascii=False, double_precision=15) + "\n"


def _print(text: str) -> None:
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    print(text, end="", flush=True)  # here, where Typer ends quietly on a closed pipe


def main() -> None:
    try:
        sys.exit(app(sys.argv[1:] or ["--help"], prog_name="recdiv", standalone_mode=False))
    except (RecdivError, OSError) as error:
        sys.exit(f"Error: {error}")
    except typer.TyperException as error:
        print(f"Error: {error.format_message()}", file=sys.stderr)
        sys.exit(2)

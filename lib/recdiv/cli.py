"""The `recdiv` command. Each command imports what it needs, so that --help answers at once."""

import inspect
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer import Option

from recdiv.errors import RecdivError

if TYPE_CHECKING:
    import pandas as pd

    from recdiv.data.dataset import Dataset

app = typer.Typer(
    help="Replicate two papers on recommendation diversity, on their data or on yours.",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

MODEL_HELP = "A name such as PCF, a call such as 'PCF(alpha=0.3)', or your own module:Class."
DATA_HELP = "'sample' (the default), a name such as ml-1m, a folder, a zip or a ratings file."
Data = Annotated[str, Option(help=DATA_HELP, show_default=False)]
Seed = Annotated[int, Option(min=0, help="Seeds the folds, the models and the breaking of ties.")]
Format = Annotated[Literal["table", "csv", "json"], Option("--format", help="How to print.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")]
Paper = Annotated[Literal["pcf", "triangle"], Option(help="Whose method to follow.")]
Split = Annotated[
    Literal["random", "temporal", "last", "rolling"], Option(help="Which ratings are held out.")
]
READ_OPTIONS: dict[str, tuple[Any, str, str]] = {  # of `recdiv.load`: type, placeholder and help
    "items": (str, "FILE", "The items' titles and categories."),
    "column": (list[str], "OURS=YOURS", "Map a column, as in item=business_id."),
    "clicks": (bool, "", "The rows are interactions, with no ratings."),
    "duplicates": (str, "latest", "Keep the last of repeated ratings."),
    "scale": (tuple[float, float], "LOW HIGH", "The rating scale."),
    "threshold": (float, "RATING", "Above it a rating is relevant; default mid-scale."),
    "unrated": (float, "RATING", "Drop the rows with this rating, such as -1."),
    "unknown_items": (str, "drop", "Drop the ratings of items that are not listed."),
    "min_ratings": (int, "K", "Keep the users and items with this many ratings."),
    "top_genres": (int, "N", "Keep this many of the commonest categories."),
    "dates": (str, "ORDER", "'day-first' or 'month-first', if dates are ambiguous."),
    "genre_separator": (str, "MARK", "What stands between categories, if not '|'."),
    "encoding": (str, "NAME", "The files' encoding, such as cp1251, if it is misjudged."),
}


def command_that_reads(command: Callable[..., None]) -> Any:
    """Offer the options of `recdiv.load`, and pass on those that were given as `read`."""

    @wraps(command)
    def run(**given: Any) -> None:
        read = {name: given.pop(name) for name in READ_OPTIONS}
        for pair in read.pop("column") or []:
            ours, equals, yours = pair.partition("=")
            if not equals:
                raise RecdivError(f"--column takes OURS=YOURS, such as item=isbn, not {ours!r}")
            read.setdefault("columns", {})[ours.strip()] = yours
        read["scale"] = list(read["scale"]) if read["scale"] else None
        command({name: v for name, v in read.items() if v is not None and v is not False}, **given)

    parameters = list(inspect.signature(command).parameters.values())[1:]
    for name, (kind, placeholder, text) in READ_OPTIONS.items():
        option = Option(f"--{name.replace('_', '-')}", metavar=placeholder or None, help=text)
        annotation: Any = Annotated[kind | None, option]
        parameters.append(parameters[0].replace(name=name, default=None, annotation=annotation))
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return app.command()(run)


@command_that_reads
def build(
    read: dict[str, Any],
    dataset: Annotated[str | None, Option(help=DATA_HELP)] = None,
    alpha: Annotated[float | None, Option(help="PCF's weight on diversity, in [0, 1].")] = None,
    model: Annotated[str | None, Option(help="Add your module:Class to the comparison.")] = None,
    parameter: Annotated[
        list[tuple[str, str]] | None,
        Option("-p", "--parameter", metavar="NAME VALUE", help="Set seed, second_dataset, ..."),
    ] = None,
    only: Annotated[
        list[str] | None, Option(metavar="CHAPTER", help="Such as pcf/07-alpha.")
    ] = None,
    out: Annotated[Path, Option(metavar="DIR", help="The site goes to DIR/html.")] = Path("_build"),
    scheduler: Scheduler = None,
) -> None:
    """Execute the notebooks and build the site."""
    from recdiv.publish.build import build as build_site

    given = {"dataset": dataset, "alpha": alpha, "model": model, "read_options": read or None}
    parameters = {name: value for name, value in given.items() if value is not None}
    for name, text in parameter or []:
        if name in parameters:
            raise RecdivError(f"the parameter {name} is given twice")
        parameters[name] = text if name.endswith("dataset") else _value(text)
    print(build_site(parameters, only or [], out, scheduler) / "index.html")


@command_that_reads
def evaluate(
    read: dict[str, Any],
    dataset: Data = "sample",
    model: Annotated[list[str] | None, Option(help=f"{MODEL_HELP} Default: the paper's.")] = None,
    lists: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Lists made elsewhere: user, rank, item.")
    ] = None,
    protocol: Paper = "pcf",
    split: Split = "random",
    length: Annotated[int | None, Option(metavar="L", help="Default: the paper's.")] = None,
    test: Annotated[Path | None, Option(metavar="FILE", help="Your own test ratings.")] = None,
    seed: Seed = 0,
    form: Format = "table",
    scheduler: Scheduler = None,
) -> None:
    """Cross-validate models, and print every metric with its 95% interval."""
    import recdiv as rd
    from recdiv.data.holdout import load_test
    from recdiv.models.by_name import model_from_text, papers_models
    from recdiv.report.terminal import metrics_text

    changes = {"split": split, "seed": seed} | ({} if length is None else {"length": length})
    chosen = rd.Protocol.named(protocol, **changes)
    models = [model_from_text(text, seed) for text in model or []]
    models += [rd.Lists(file) for file in lists or []]
    data = _load(dataset, read)
    models = models or [model_from_text(name, seed) for name in papers_models(protocol, data)]
    held_out = None if test is None else load_test(test, data, **read)
    _tell([] if held_out is None else held_out.attrs["dropped"])
    table = rd.evaluate(models, data, chosen, test=held_out, scheduler=scheduler)
    heading = (
        f"{data.name}, {protocol} protocol, {'your' if test else split} split, "
        f"lists of {chosen.length}, threshold {data.threshold:g}, seed {seed}"
    )
    _print(metrics_text(table, heading) if form == "table" else _export(table, form))


@command_that_reads
def recommend(
    read: dict[str, Any],
    dataset: Data = "sample",
    user: Annotated[list[str] | None, Option(metavar="ID", help="Default: everyone.")] = None,
    history: Annotated[
        Path | None, Option(metavar="FILE", help="Your own ratings: title or item, and rating.")
    ] = None,
    model: Annotated[str, Option(help=MODEL_HELP)] = "DiversityMatched(EASE())",
    n: Annotated[int, Option("-n", min=1, help="The length of a list.")] = 20,
    seed: Seed = 0,
    form: Format = "table",
) -> None:
    """Print lists of titles, with each user's own diversity beside the list's."""
    from recdiv.models.by_name import model_from_text
    from recdiv.report.terminal import described, lists_text

    chosen, data = model_from_text(model, seed), _load(dataset, read)
    if history:
        from recdiv.data.history import read_history

        you = "you"
        while you in data.users:
            you += "'"
        data, user = data.with_user(you, read_history(history, **read)), [you, *(user or [])]
    data.user_positions(user or [])  # an unknown id is refused before the fit, not after
    lists = described(chosen.fit(data).recommend(n, user), data)
    _print(lists_text(lists, user or data.users) if form == "table" else _export(lists, form))


@command_that_reads
def split(
    read: dict[str, Any],
    out: Annotated[Path, Option(metavar="DIR", help="A new or empty folder.")],
    dataset: Data = "sample",
    protocol: Paper = "pcf",
    split: Split = "random",
    seed: Seed = 0,
) -> None:
    """Write the folds of `evaluate` as train-0.csv, test-0.csv and so on, for another library."""
    import recdiv as rd

    if out.exists() and any(out.iterdir()):
        raise RecdivError(f"{out} is not empty: choose another --out")
    folds = rd.folds(_load(dataset, read), protocol, split=split, seed=seed)
    for number, parts in enumerate(folds):
        out.mkdir(parents=True, exist_ok=True)
        for name, part in zip(("train", "test"), parts, strict=True):
            text = _export(part.to_frame(), "csv")
            (out / f"{name}-{number}.csv").write_text(text, encoding="utf-8", newline="")


def _load(source: str, read: dict[str, Any]) -> "Dataset":
    from recdiv.data.loading import load

    data = load(source, **read)
    _tell(data.dropped)
    return data


def _tell(sentences: Iterable[str]) -> None:
    from recdiv.text import printable

    sys.stderr.writelines(f"{printable(sentence)}\n" for sentence in sentences)


def _value(text: str) -> Any:
    """As papermill reads -p, so 010 is ten; and a list or dictionary as it reads -y."""
    import yaml

    for kind in (int, float, *[yaml.safe_load] * text.startswith(("[", "{"))):
        with suppress(ValueError, yaml.YAMLError):
            return kind(text)
    return {"True": True, "False": False, "None": None}.get(text, text)


def _export(table: "pd.DataFrame", form: str) -> str:
    from recdiv.text import to_csv, to_json

    return to_csv(table) if form == "csv" else to_json(table)


def _print(text: str) -> None:
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    print(text, end="", flush=True)  # here, where Typer ends quietly on a closed pipe


def main() -> None:
    try:
        sys.exit(app(sys.argv[1:] or ["--help"], prog_name="recdiv", standalone_mode=False))
    except (RecdivError, OSError) as error:
        sys.exit(f"Error: {error}")
    except MemoryError:
        sys.exit("Error: out of memory: try --min-ratings, --top-genres or a shorter list")
    except typer.TyperException as error:
        print(f"Error: {error.format_message()}", file=sys.stderr)
        sys.exit(2)

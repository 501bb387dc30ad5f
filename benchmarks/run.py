"""Measure recdiv beside its peers, and print the performance page's tables as Markdown.

Every measurement is a process of its own, with an empty result cache. Run it on a quiet machine.
"""

import argparse
import json
import os
import pickle
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil
from shapes import generate

import recdiv as rd

HERE = Path(__file__).parent
SCRATCH = tempfile.TemporaryDirectory()
FOLDER = Path(SCRATCH.name)
RECDIV = [sys.executable, "-m", "recdiv"]
SHAPES = {  # users, items, ratings
    "many users": (30_000, 1_000, 150_000),
    "many items": (1_000, 40_000, 150_000),
    "quarter": (17_500, 10_000, 2_500_000),
    "half": (35_000, 10_000, 5_000_000),
    "ML-10M's size": (70_000, 10_000, 10_000_000),
}
PEER_JOBS = {
    "user kNN": ["PCF", "UBCF", "UBCF(neighbours=40, denominator='positive')"],
    "item kNN": ["IICF(neighbours=40)"],
    "EASE": ["EASE"],
    "MF": ["SVD"],
}


def measure(*command: object, cache_name: str = "") -> dict[str, float]:
    """Wall seconds and the peak memory of a process and its children, and any JSON it ends on."""
    print(*command, file=sys.stderr)
    with tempfile.TemporaryDirectory() as empty, tempfile.TemporaryFile("w+") as out:
        environment = os.environ | {"RECDIV_CACHE": str(FOLDER / (cache_name or empty))}
        start, peak, looked = time.perf_counter(), 0, 0.0
        process = psutil.Popen([*map(str, command)], stdout=out, env=environment)
        while process.poll() is None:
            if time.perf_counter() - looked > 0.1:
                with suppress(psutil.Error):
                    family = [process, *process.children(recursive=True)]
                    peak = max(peak, sum(member.memory_info().rss for member in family))
                looked = time.perf_counter()
            time.sleep(0.005)
        found = {"wall": time.perf_counter() - start, "GB": peak / 1e9}
        if process.returncode:
            sys.exit(f"That failed, with status {process.returncode}.")
        out.seek(0)
        last = out.read().strip().rpartition("\n")[2]
    return found | (json.loads(last) if last.startswith("{") else {})


@cache
def pickled(name: str) -> Path:
    data = generate(*SHAPES[name]) if name in SHAPES else rd.load(name)
    file = FOLDER / f"{name}.pickle"
    file.write_bytes(pickle.dumps(data))
    return file


def ours(job: str, data: str, model: str) -> dict[str, float]:
    return measure(sys.executable, HERE / "ours.py", job, pickled(data), model)


def table(header: list[str], rows: Iterable[list[object]]) -> None:
    print()
    for row in [header, ["---"] * len(header), *rows]:
        cells = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in row)
        print("|", " | ".join(cells), "|", flush=True)


def peers() -> None:
    parts = rd.Protocol().train_test(rd.load("ml-1m"))
    for part, name in zip(parts, ["train", "test"], strict=True):
        part.to_frame()[["user", "item", "rating"]].to_csv(FOLDER / f"{name}.csv", index=False)
    rows: list[list[object]] = []
    for job, models in PEER_JOBS.items():
        libraries = ["LensKit", "Cornac"] + ["Surprise"] * (job != "EASE")
        theirs = {
            name: measure(peer_python(), HERE / "peers.py", name, job, FOLDER) for name in libraries
        }
        fastest = min(found["seconds"] for found in theirs.values())
        for name, found in theirs.items():
            rows.append(
                [
                    job,
                    name,
                    found["seconds"],
                    "",
                    "",
                    "" if job == "EASE" else found["rmse"],
                    found["GB"],
                ]
            )
        for model in models:
            found = ours("like peers", "ml-1m", model)
            ahead = f"{fastest / found['seconds']:.1f}× / {fastest / found['one pass']:.1f}×"
            error = "" if job == "EASE" else found["rmse"]
            rows.append(
                [job, f"`{model}`", found["seconds"], found["one pass"], ahead, error, found["GB"]]
            )
    table(["Job", "Who", "Seconds", "In one pass", "Ahead of the fastest", "RMSE", "GB"], rows)


def peer_python() -> Path:
    """The peers' interpreter: the one given, or that of an environment made for them."""
    if ARGUMENTS.peers:
        return ARGUMENTS.peers
    python = HERE / ".venv-peers/bin/python"
    if not python.exists():
        subprocess.run([ARGUMENTS.python, "-m", "venv", python.parents[1]], check=True)
    subprocess.run([python, "-m", "pip", "install", "-qr", HERE / "peers.txt"], check=True)
    return python


def wide() -> None:
    names = ["sample", "ml-1m", "many users", "many items"]
    rows = []
    for model in rd.MODELS:
        folds = [ours("pcf fold", name, model) for name in names]
        links = ours("triangle fold", "ml-1m", model)["seconds"]
        commands = [
            measure(*RECDIV, "recommend", "--dataset", name, "--model", model, "--format", "csv")
            for name in names[:2]
        ]
        peak = max(found["GB"] for found in folds)
        rows.append(
            [model, *(f["seconds"] for f in folds), links, *(c["wall"] for c in commands), peak]
        )
    table(["Model", *names, "ml-1m, triangle", "command, sample", "command, ml-1m", "GB"], rows)
    by_data = [ours("metrics", name, "SVD") for name in names]
    metrics = [name for name in by_data[0] if name not in ("wall", "GB")]
    table(["Metric, ms", *names], ([m, *(round(1e3 * t[m]) for t in by_data)] for m in metrics))
    rerankers = ["EASE", "DiversityMatched", "MMR", "Calibrated"]
    table(
        ["Everyone's lists", *names],
        ([m, *(ours("reranking", n, m)["seconds"] for n in names)] for m in rerankers),
    )


def large() -> None:
    names = ["quarter", "half", "ML-10M's size"]
    rows = []
    for model in rd.MODELS:
        folds = [ours("pcf fold", name, model) for name in names]
        growth = (folds[2]["seconds"] / folds[0]["seconds"]) ** 0.5
        rows.append([model, *(found["seconds"] for found in folds), growth, folds[2]["GB"]])
    table(["Model", *names, "Growth a doubling", "GB"], rows)


def book() -> None:
    build = [*RECDIV, "build", "--out", FOLDER / "site"]
    papers = ["--dataset", "ml-1m", "-p", "second_dataset", "ml-100k"]
    runs = {
        "The book on the sample": measure(*build, cache_name="sample"),
        "Again, with another α": measure(*build, "--alpha", 0.35, cache_name="sample"),
        "The book on the papers' data": measure(*build, *papers),
    }
    table(["Run", "Seconds", "GB"], ([name, r["wall"], r["GB"]] for name, r in runs.items()))


def commands() -> None:
    load = "import time, recdiv; load = recdiv.load; t = time.perf_counter(); load('ml-1m');"
    report = "print('{\"wall\": %f}' % (time.perf_counter() - t))"
    runs = {
        "`recdiv --help`": measure(*RECDIV, "--help"),
        "`load('ml-1m')`": measure(sys.executable, "-c", load + report),
        "`recdiv recommend --user 1`": measure(*RECDIV, "recommend", "--user", 1),
        "`recdiv evaluate`": measure(*RECDIV, "evaluate"),
        "`recdiv evaluate --dataset ml-1m`": measure(*RECDIV, "evaluate", "--dataset", "ml-1m"),
    }
    table(["Run", "Seconds"], ([name, found["wall"]] for name, found in runs.items()))


if __name__ == "__main__":
    sections = {section.__name__: section for section in (peers, commands, book, wide, large)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=sections, help="default: all")
    parser.add_argument("--python", default="python3.13", help="makes the peers' environment")
    parser.add_argument("--peers", type=Path, help="an interpreter that already has the peers")
    ARGUMENTS = parser.parse_args()
    for chosen in ARGUMENTS.only or sections:
        sections[chosen]()

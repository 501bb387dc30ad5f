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
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from ours import pools
from shapes import generate

import recdiv as rd

Rows = list[dict[str, Any]]

HERE = Path(__file__).parent
SCRATCH = tempfile.TemporaryDirectory()
FOLDER = Path(SCRATCH.name)
RECDIV = [sys.executable, "-m", "recdiv"]
SHAPES = {  # users, items, ratings
    "many users": (30_000, 1_000, 150_000),
    "many items": (1_000, 40_000, 150_000),
    "10 million": (70_000, 10_000, 10_000_000),
}
LIST_JOBS = {  # the peers, and our models
    "item kNN": (["implicit", "irspack"], ["IICF"]),
    "user kNN": (["irspack"], ["UBCF", "PCF"]),
    "EASE": (["irspack"], ["EASE"]),
    "MMR": (["pyversity"], ["MMR", "DiversityMatched"]),
    "DPP": (["pyversity"], ["DPP"]),
}
RATING_JOBS = {
    "user kNN": ["PCF", "UBCF(neighbours=40, denominator='positive')"],
    "item kNN": ["IICF(neighbours=40)"],
    "EASE": ["EASE"],
    "MF": ["SVD"],
}


def measure(*command: object, **variables: str) -> dict[str, float]:
    """Wall seconds and the peak memory of a process and its children, and any JSON it ends on."""
    print(*command, file=sys.stderr)
    with tempfile.TemporaryDirectory() as empty, tempfile.TemporaryFile("w+") as out:
        environment = os.environ | {"RECDIV_CACHE": empty} | variables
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


def table(header: list[str], rows: Rows) -> None:
    print()
    for line in [
        header,
        ["---"] * len(header),
        *([row.get(h, "") for h in header] for row in rows),
    ]:
        cells = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in line)
        print("|", " | ".join(cells), "|", flush=True)


@cache
def peers_folder() -> Path:
    """The split and the pools that our own jobs use, as files."""
    data = rd.load("ml-1m")
    for part, name in zip(next(rd.folds(data)), ["train", "test"], strict=True):
        part.to_frame()[["user", "item", "rating"]].to_csv(FOLDER / f"{name}.csv", index=False)
    _, pool, relevance = pools(data)
    vectors = {"relevance": relevance.astype(np.float32), "genres": data.genres.astype(np.float32)}
    np.savez(FOLDER / "pools.npz", pools=pool, **vectors)
    return FOLDER


def race(job: str, script: str, libraries: list[str], our_job: str, names: list[str]) -> Rows:
    """Each peer's figures, and then ours with their lead over the fastest."""
    command = peer_python(), HERE / script
    theirs = {name: measure(*command, name, job, peers_folder()) for name in libraries}
    fastest = min(found["seconds"] for found in theirs.values())
    rows = [{"job": job, "who": name} | found for name, found in theirs.items()]
    for model in names:
        found = ours(our_job, "ml-1m", model)
        rows.append({"job": job, "who": f"`{model}`", "lead": fastest / found["seconds"]} | found)
    return rows


def lists() -> None:
    rows = []
    for job, (libraries, names) in LIST_JOBS.items():
        our_job = "reranking" if libraries == ["pyversity"] else "lists"
        rows += race(job, "list_peers.py", libraries, our_job, names)
    table(["job", "who", "seconds", "lead", "added", "fit"], rows)


def ratings() -> None:
    rows = []
    for job, names in RATING_JOBS.items():
        libraries = ["LensKit", "Cornac"] + ["Surprise"] * (job != "EASE")
        rows += race(job, "peers.py", libraries, "ratings", names)
    table(["job", "who", "seconds", "lead", "rmse"], rows)


@cache
def peer_python() -> Path:
    """The peers' interpreter: the one given, or that of an environment made for them."""
    if ARGUMENTS.peers:
        return ARGUMENTS.peers
    python = HERE / ".venv-peers/bin/python"
    if not python.exists():
        subprocess.run([ARGUMENTS.python, "-m", "venv", python.parents[1]], check=True)
    subprocess.run([python, "-m", "pip", "install", "-qr", HERE / "peers.txt"], check=True)
    return python


def models() -> None:
    names = ["sample", "ml-1m", "anime", "movietweetings", "many users", "many items"]
    rows = []
    for model in rd.MODELS:
        suitable = [name for name in names if (model, name) != ("Triangle", "anime")]
        rows.append({"model": model} | {n: ours("fold", n, model)["seconds"] for n in suitable})
    table(["model", *names], rows)


def large() -> None:
    names = ["PCF", "IICF", "SVD", "MassDiffusion", "Triangle", "EASE", "DiversityMatched"]
    table(
        ["model", "seconds", "GB"], [{"model": m} | ours("lists", "10 million", m) for m in names]
    )


def book() -> None:
    build = [*RECDIV, "build", "--out", FOLDER / "site"]
    papers = ["--dataset", "ml-1m", "-p", "second_dataset", "ml-100k"]
    runs = {
        "The sample, first run": measure(*build, NUMBA_CACHE_DIR=str(FOLDER / "for-book")),
        "The sample": measure(*build),
        "The published data": measure(
            *build, *papers, "-p", "other_datasets", "anime,movietweetings"
        ),
        "Anime": measure(*build, "--dataset", "anime"),
        "MovieTweetings": measure(*build, "--dataset", "movietweetings"),
    }
    table(["run", "wall", "GB"], [{"run": name} | found for name, found in runs.items()])


def chapters() -> None:
    """Each notebook by itself on the sample, with no cache, its kernel's start included."""
    papermill = sys.executable, "-m", "papermill", "--no-progress-bar", "--log-level", "ERROR"
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    rows = [
        {"page": page.stem} | measure(*papermill, page, FOLDER / "out.ipynb", PATH=path)
        for page in sorted((HERE.parent / "book").rglob("[!.]*.ipynb"))
    ]
    table(["page", "wall"], sorted(rows, key=lambda row: -row["wall"]))


def commands() -> None:
    lines = ["--help", "recommend --user 1", "evaluate"]
    lines += [f"{line} --dataset ml-1m" for line in lines[1:]]
    rows = []
    for number, line in enumerate(lines):
        fresh = {"NUMBA_CACHE_DIR": str(FOLDER / f"compiled-{number}")}
        first, later = (measure(*RECDIV, *line.split(), **fresh)["wall"] for _ in range(2))
        rows.append({"command": f"`recdiv {line}`", "first run": first, "later": later})
    table(["command", "first run", "later"], rows)


if __name__ == "__main__":
    parts = lists, ratings, models, large, commands, chapters, book
    sections = {section.__name__: section for section in parts}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=sections, help="default: all")
    parser.add_argument("--python", default="python3.13", help="makes the peers' environment")
    parser.add_argument("--peers", type=Path, help="an interpreter that already has the peers")
    ARGUMENTS = parser.parse_args()
    for chosen in ARGUMENTS.only or sections:
        sections[chosen]()

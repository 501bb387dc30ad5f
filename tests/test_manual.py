"""The manual's examples run, and its tables name what the package has."""

import inspect
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import made_up
import recdiv as rd
from recdiv.study.measures import METRICS

MANUAL = Path(__file__).parents[1] / "book" / "reference"


def blocks(page):
    return re.findall(
        r"^```(python|bash)\n(.*?)^```", (MANUAL / page).read_text("utf-8"), re.M | re.S
    )


def test_the_worked_page_runs_from_top_to_bottom(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    ratings, items = made_up.frames(users=120, items=60)
    ratings.merge(items)[["user", "item", "timestamp", "genres"]].to_csv("plays.csv", index=False)
    printed = []
    for language, code in blocks("own-method.md"):
        if language == "bash":
            command = [sys.executable, "-m", *shlex.split(code)]
            printed.append(subprocess.run(command, capture_output=True, check=True).stdout.decode())
        elif "class GenreFan" in code:
            Path("mine.py").write_text(code)
        else:
            exec(code, {"__name__": "page"})
    table = capsys.readouterr().out
    assert table.count(r"\textbf") >= 2
    assert re.search(r"LongTail, 0\.8 & .*dagger", table)
    assert Path("tradeoff.pdf").read_bytes().startswith(b"%PDF")
    assert "DiversityMatched(GenreFan)" in printed[0]
    assert re.search(r"EASE +theirs", printed[-1])


@pytest.mark.parametrize("page", ["api.md", "readings.md"])
def test_the_other_examples_run(page):
    ((_, code),) = blocks(page)
    variables = {}
    exec(code, variables)
    assert variables["data"].name == "sample"


def test_the_api_page_names_every_export_setting_and_metric():
    in_code_font = re.findall(r"`[^`\n]+`", (MANUAL / "api.md").read_text("utf-8"))
    words = set(re.findall(r"\w+", " ".join(in_code_font)))
    classes = [getattr(rd, name) for name in [*rd.MODELS, "Protocol"]]
    settings = {name for kind in classes for name in inspect.signature(kind).parameters}
    assert {*rd.__all__, *settings, *METRICS} - words == set()

"""The commands behind `make paper`, `make verify`, `make site` and `make pdf`."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from recdiv.errors import RecdivError
from recdiv.publish.build import build_stored, refresh, site_in
from recdiv.publish.printing import print_site
from recdiv.publish.verify import verify


def main(
    command: Literal["paper", "verify", "site", "pdf"],
    chapters: Annotated[list[str] | None, typer.Argument(help="For paper: only these.")] = None,
    out: Path = Path("_build"),
) -> None:
    if command == "paper":
        print(refresh(chapters or [], out) / "index.html")
    elif command == "site":
        print(build_stored(out) / "index.html")
    elif command == "pdf":
        print(print_site(site_in(out) if site_in(out).exists() else build_stored(out)))
    elif differences := verify():
        sys.exit("\n".join(["The published results were not reproduced:", *differences]))
    else:
        print("The published headline tables and verdicts were reproduced.")


if __name__ == "__main__":
    try:
        typer.run(main)
    except (RecdivError, OSError) as error:
        sys.exit(f"Error: {error}")

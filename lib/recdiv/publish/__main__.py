"""The commands behind `make paper`, `make verify` and `make site`."""

import argparse
import sys
from pathlib import Path

from recdiv.errors import RecdivError
from recdiv.publish.build import build_stored, refresh
from recdiv.publish.verify import verify


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m recdiv.publish", description=__doc__)
    parser.add_argument("command", choices=["paper", "verify", "site"])
    parser.add_argument("chapters", nargs="*", help="for paper: refresh only these")
    parser.add_argument("--out", type=Path, default=Path("_build"))
    arguments = parser.parse_args()
    try:
        if arguments.command == "paper":
            print(refresh(arguments.chapters, arguments.out) / "index.html")
        elif arguments.command == "site":
            print(build_stored(arguments.out) / "index.html")
        elif differences := verify():
            sys.exit("\n".join(["The published results were not reproduced:", *differences]))
        else:
            print("The published headline tables and verdicts were reproduced.")
    except RecdivError as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()

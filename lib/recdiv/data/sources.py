"""What can be loaded, and how much of it. Light, so that a command can refuse a source at once."""

from os.path import exists, expanduser
from pathlib import Path

from recdiv.errors import RecdivError

RELEASES = {  # how many ratings each holds
    "ml-100k": 100_000,
    "ml-latest-small": 100_836,
    "ml-1m": 1_000_209,
    "ml-10m": 10_000_054,
    "ml-25m": 25_000_095,
    "ml-32m": 32_000_204,
    "anime": 419_943,
    "movietweetings": 141_695,
}
NAMES = ("sample", *RELEASES)
LIMITS = {"bytes": 2_000_000_000, "users": 2_000_000, "items": 500_000, "categories": 2_000}


def check_source(source: object) -> None:
    """Refuse anything but a data set's name, or a file or folder that exists."""
    path = str(source) if isinstance(source, str | Path) else ""
    if path not in NAMES and not exists(expanduser(path)):  # noqa: PTH110, PTH111 (never raise)
        choices = f"a file, a folder, a zip, a DataFrame or {', '.join(NAMES)}"
        raise RecdivError(f"unknown data set {path or type(source).__name__!r}: give {choices}")


def check_limit(where: str, count: int, what: str, way_out: str = "") -> None:
    if count > LIMITS[what]:
        raise RecdivError(f"{where} holds {count:,} {what}; the limit is {LIMITS[what]:,}{way_out}")

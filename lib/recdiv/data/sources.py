"""What can be loaded, and how much of it. Light, so that a command can refuse a source at once."""

from pathlib import Path
from typing import NamedTuple

from recdiv.errors import RecdivError


class Release(NamedTuple):
    ratings: int
    checksum: str  # of the zip


MOVIELENS = {
    "ml-100k": Release(100_000, "50d2a982c66986937beb9ffb3aa76efe955bf3d5c6b761f4e3a7cd717c6a3229"),
    "ml-latest-small": Release(
        100_836, "696d65a3dfceac7c45750ad32df2c259311949efec81f0f144fdfb91ebc9e436"
    ),
    "ml-1m": Release(1_000_209, "a6898adb50b9ca05aa231689da44c217cb524e7ebd39d264c56e2832f2c54e20"),
    "ml-10m": Release(10_000_054, "md5:ce571fd55effeba0271552578f2648bd"),
    "ml-25m": Release(
        25_000_095, "8b21cfb7eb1706b4ec0aac894368d90acf26ebdfb6aced3ebd4ad5bd1eb9c6aa"
    ),
    "ml-32m": Release(32_000_204, "md5:d472be332d4daa821edc399621853b57"),
}
NAMES = ("sample", *MOVIELENS)
LIMITS = {"bytes": 2_000_000_000, "users": 2_000_000, "items": 500_000, "categories": 2_000}


def check_source(source: object) -> None:
    """Refuse anything but a data set's name, a folder or a zip."""
    if source in NAMES:
        return
    if isinstance(source, str | Path) and source != "":
        path = Path(source).expanduser()
        if path.is_dir() or (path.is_file() and path.suffix.lower() == ".zip"):
            return
        if path.is_file():
            raise RecdivError(
                f"{str(source)!r} is one file: give the folder or zip that holds "
                "ratings.csv and items.csv"
            )
        source = str(source)
    raise RecdivError(f"unknown data set {source!r}: give a folder, a zip or {', '.join(NAMES)}")


def check_limit(where: str, count: int, what: str) -> None:
    if count > LIMITS[what]:
        raise RecdivError(f"{where} holds {count:,} {what}; the limit is {LIMITS[what]:,}")

"""Finding a MovieLens release on this machine, or fetching it."""

import os
from pathlib import Path

from recdiv.data.sources import MOVIELENS
from recdiv.errors import RecdivError

URL = "https://files.grouplens.org/datasets/movielens"


def fetch(name: str) -> Path:
    """The release's folder if there is one; otherwise its zip, downloaded once."""
    home = data_folder()
    for folder in (name, name.replace("ml-10m", "ml-10M100K")):
        if (home / folder).is_dir():
            return home / folder

    import pooch

    pooch.get_logger().setLevel("WARNING")
    url, file = f"{URL}/{name}.zip", f"{name}.zip"
    try:
        # pooch renames a download into place only once its checksum matches. The zip is never
        # unpacked, so an interruption cannot leave half a folder either.
        pooch.retrieve(url, MOVIELENS[name].checksum, file, home, progressbar=True)
    except (OSError, ValueError) as error:
        cause = type(error).__name__ if isinstance(error, OSError) else "the checksum is wrong"
        damaged = f"{file} is cut short or damaged, and " if (home / file).exists() else ""
        raise RecdivError(
            f"{damaged}the download of {name} failed ({cause}): "
            f"fetch {url} by hand and save it as {home / file}"
        ) from error
    return home / file


def data_folder() -> Path:
    if folder := os.environ.get("RECDIV_DATA"):
        return Path(folder).expanduser()
    import pooch

    return pooch.os_cache("recdiv")

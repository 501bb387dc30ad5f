"""From a name, a folder or a zip to a Dataset."""

import io
import os
import zipfile
from pathlib import Path
from typing import Any

import pandas as pd

from recdiv.data.dataset import Dataset
from recdiv.data.frames import from_frames

RATINGS = ["user", "item", "rating", "timestamp"]


def load(source: Any = "sample", **options: Any) -> Dataset:
    if isinstance(source, Dataset):
        return source
    if source == "sample":
        with zipfile.ZipFile(Path(__file__).parent / "sample" / "sample.zip") as archive:
            ratings = pd.read_csv(archive.open("ratings.csv"), header=0, names=RATINGS)
            items = pd.read_csv(
                archive.open("movies.csv"), header=0, names=["item", "title", "genres"]
            )
        items["title"] = items["title"].fillna(items["item"].astype(str))
        items["genres"] = items["genres"].replace("(no genres listed)", "")
        return from_frames(ratings, items, name=source)
    folder = Path(os.environ["RECDIV_DATA"]) / source
    if source == "ml-100k":
        ratings = pd.read_csv(folder / "u.data", sep="\t", names=RATINGS)
        names = pd.read_csv(folder / "u.genre", sep="|", header=None)[0].to_numpy()
        films = pd.read_csv(folder / "u.item", sep="|", header=None, encoding="latin-1")
        genres = ["|".join(sorted(names[row])) for row in films.iloc[:, 5:].to_numpy(bool)]
        items = pd.DataFrame({"item": films[0], "title": films[1], "genres": genres})
    else:
        text = (folder / "ratings.dat").read_bytes().replace(b"::", b",")
        ratings = pd.read_csv(io.BytesIO(text), names=RATINGS)
        text = (folder / "movies.dat").read_bytes().replace(b"::", b"\t")
        items = pd.read_csv(
            io.BytesIO(text), sep="\t", names=["item", "title", "genres"], encoding="latin-1"
        )
    return from_frames(ratings, items, name=source)

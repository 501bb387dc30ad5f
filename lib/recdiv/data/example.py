"""Five made-up users and six made-up films: small enough to check every equation by hand."""

import pandas as pd

from recdiv.data.dataset import Dataset

FILMS = {
    "A": ("Avalanche (1984)", "Action"),
    "B": ("Bank Job Blues (1988)", "Action|Comedy"),
    "C": ("Canyon Chase (1992)", "Action"),
    "D": ("Dinner for Nine (1995)", "Comedy"),
    "E": ("Evening Letters (1999)", "Drama|Romance"),
    "F": ("First Dance (2003)", "Comedy|Romance"),
}

# In the order in which each user watched them. Every mean is a whole number.
HISTORIES = {
    "Ann": {"A": 5, "B": 3, "C": 4},
    "Bob": {"A": 4, "B": 2, "D": 1, "C": 5},
    "Cat": {"B": 4, "D": 5, "F": 5, "A": 2},
    "Dan": {"A": 5, "C": 4, "E": 4, "F": 3},
    "Eve": {"D": 3, "F": 4, "E": 2},
}


def example() -> Dataset:
    """The hand-sized example that the chapters share."""
    ratings = [
        (user, item, rating, day * 86_400)
        for user, history in HISTORIES.items()
        for day, (item, rating) in enumerate(history.items(), start=1)
    ]
    films = [(item, *details) for item, details in FILMS.items()]
    return Dataset.from_frames(
        pd.DataFrame(ratings, columns=["user", "item", "rating", "timestamp"]),
        pd.DataFrame(films, columns=["item", "title", "genres"]),
        name="the example",
    )

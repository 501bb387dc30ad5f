"""Step 5: the third dimension's categories, and the two sides that meet at them."""

import numpy as np
import pandas as pd

from recdiv.arrays import FloatArray, Sparse, divide
from recdiv.data.dataset import Dataset
from recdiv.errors import UnsuitableData


def item_category_weight(rating_sum: FloatArray, n_users: int, categories: Sparse) -> FloatArray:
    """Side b = an item's sum of ratings / (all users x its number of categories).

    Step 5; our reconstruction. `categories` is items x categories, with a 1 for each membership.
    """
    return divide(rating_sum, n_users * categories.sum(axis=1))


def user_category_weight(seen: Sparse, categories: Sparse) -> FloatArray:
    """Side c = the share of a user's items in a category, averaged over an item's categories.

    Step 5; our reconstruction. `seen` and the result are users x items.
    """
    in_category = (seen @ categories).toarray()
    share = divide(in_category, seen.sum(axis=1)[:, None])
    return np.ascontiguousarray(share @ categories.T) / categories.sum(axis=1)


def to_unit_range(side: FloatArray) -> FloatArray:
    """A side as a fraction of its greatest length among the user's items (our variant)."""
    return divide(side, side.max(axis=-1, keepdims=True))


def item_categories(data: Dataset, attribute: str) -> Sparse:
    """Items x categories. The items that have none make one more, like MovieLens's "unknown"."""
    if attribute in ("genre", "genres"):
        item, category = np.nonzero(data.genres)
    else:
        values = _attribute(data, attribute).reset_index(drop=True).dropna()
        names = values.astype(str).str.split("|").explode().str.strip()
        names = names[names != ""]
        item, category = names.index.to_numpy(), pd.factorize(names, sort=True)[0]
    if not len(item):
        raise UnsuitableData(f"Triangle needs the items' {attribute}: none in {data.name} has one")
    lacking = np.setdiff1d(np.arange(data.n_items), item)
    cells = np.r_[item, lacking], np.r_[category, np.full(len(lacking), category.max() + 1)]
    return Sparse((np.ones(len(cells[0]), bool), cells)).astype(float)


def _attribute(data: Dataset, attribute: str) -> pd.Series:
    catalogue = data.catalogue
    if attribute in catalogue:
        return catalogue[attribute]
    if attribute != "decade":
        known = ", ".join(map(repr, dict.fromkeys(["genre", "decade", *catalogue])))
        raise UnsuitableData(f"the items of {data.name} have no {attribute!r}: choose from {known}")
    year = pd.Series(np.nan, catalogue.index)
    for column, pattern in ("year", r"\b(\d{4})\b"), ("title", r".*\((\d{4})[-–\d]*\)"):
        if column in catalogue:
            year = year.fillna(catalogue[column].astype(str).str.extract(pattern)[0].astype(float))
    return year // 10 * 10

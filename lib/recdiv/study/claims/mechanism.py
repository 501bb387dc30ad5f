"""Why the PCF paper's results come out as they do: controls, and a look inside Eq. 2."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from recdiv.arrays import NO_ITEM, FloatArray, IntArray, divide
from recdiv.blocks import map_blocks
from recdiv.data.dataset import Dataset
from recdiv.models.user_based import UBCF, predicted_rating
from recdiv.study.claims.pcf import NOVELTY, four_models, pcf
from recdiv.study.results import Results
from recdiv.study.settings import Study


def controls(study: Study) -> Results:
    """UBCF, PCF, and PCF with a term of the same size that knows nothing about the user."""
    models = {"UBCF": four_models(study)["UBCF"], "PCF": pcf(study)}
    blind = {f"PCF, {kind}": pcf(study, control=kind) for kind in ("shuffled", "constant")}
    return study.compare(models | blind)


def novelty_controls(study: Study) -> Results:
    """PCF, PCF with the third similarity, and the same two controls for that one."""
    third = pcf(study, novelty=NOVELTY)
    blind = {
        f"PCF, novelty {kind}": replace(third, novelty_control=kind)
        for kind in ("shuffled", "constant")
    }
    return study.compare({"PCF": pcf(study), "PCF, novelty": third} | blind)


def by_trait(results: Results, metric: str, trait: FloatArray, groups: int = 6) -> pd.DataFrame:
    """Each model's metric among the users in each quantile of a trait (folds x users)."""
    values = pd.DataFrame(trait).mean()
    group = np.ceil(values.rank(pct=True) * groups)  # equal values stay together
    return pd.DataFrame(
        {"model": model, "trait": values[group == each].mean()}
        | results.estimate(model, metric, (group == each).to_numpy()).row()
        for model in results.models
        for each in np.unique(group.dropna())
    )


@dataclass(frozen=True)
class Dissection:
    """Eq. 2 at each test rating, and at each place in a list, of the first fold.

    Both frames have the columns `item`, `voters`, `weight` (the denominator over the number of
    voters; NaN if there are none), `score`, and `overshoots`: whether the score is further above
    the user's mean than any voter's rating is above theirs. `tested` also has `error`.
    """

    tested: pd.DataFrame
    listed: pd.DataFrame


def dissect(study: Study, model: UBCF) -> Dissection:
    train, test = study.split()
    fitted, length = study.seeded(model).fit(train), study.protocol().length
    assert isinstance(fitted, UBCF)
    keenest = _keenest_vote(train)

    def look_inside(users: IntArray) -> list[pd.DataFrame]:
        numerator, denominator = fitted.sums(users)
        mean = train.user_mean[users].astype(np.float32)
        scores = predicted_rating(mean, numerator, denominator)

        def at(column: IntArray, item: IntArray) -> pd.DataFrame:
            voters, score = train.item_degree[item], scores[item, column].astype(float)
            weight = divide(denominator[item, column], voters, np.nan)
            overshoots = score - mean[column] > keenest[item] + 1e-3  # beyond rounding
            parts = {"weight": weight, "score": score, "overshoots": overshoots}
            return pd.DataFrame({"item": item, "voters": voters, **parts})

        held_out = slice(*test.seen.indptr[[users[0], users[-1] + 1]])
        lists = fitted.select(users, fitted.hide_seen(users, scores.T.copy()), length)
        column, place = np.nonzero(lists != NO_ITEM)
        return [
            at(test.user[held_out] - users[0], test.item[held_out]),
            at(column, lists[column, place]),
        ]

    blocks = map_blocks(look_inside, np.arange(train.n_users), fitted.block_size)
    tested, listed = (pd.concat(part, ignore_index=True) for part in zip(*blocks, strict=True))
    return Dissection(tested.assign(error=(tested["score"] - test.rating).abs()), listed)


def gain_by_weight(plain: Dissection, blended: Dissection, edges: list[float]) -> pd.DataFrame:
    """The test ratings in bands of the plain model's |weight|, and each band's part in the gain.

    `gain` adds up to the plain model's MAE less the blended one's: where nobody votes they agree.
    """
    errors = pd.DataFrame({"plain": plain.tested["error"], "blended": blended.tested["error"]})
    bands = pd.cut(plain.tested["weight"].abs(), [0, *edges, np.inf], right=False)
    by_band = errors.groupby(bands, observed=True)
    share, mae = by_band.size() / len(errors), by_band.mean()
    return mae.assign(share=share, gain=share * (mae["plain"] - mae["blended"]))


def _keenest_vote(train: Dataset) -> FloatArray:
    """The furthest that any voter put each item above their own mean; 0 with no voters."""
    keenest = np.where(train.item_degree > 0, -np.inf, 0)
    np.maximum.at(keenest, train.item, train.rating - train.user_mean[train.user])
    return keenest

"""The figures that the PCF part's first chapters quote in fixed prose, from the example."""

import numpy as np
import pytest

import recdiv as rd
from recdiv.metrics.diversity import past_diversity

ANN, BOB, CAT, DAN, EVE = EVERYONE = np.arange(5)


@pytest.mark.parametrize(
    ("model", "user", "item", "quoted"),
    [
        (rd.UBCF(), "Ann", "E", 4.0),
        (rd.UBCF(), "Ann", "D", 18.3),
        (rd.UBCF(), "Cat", "C", 4.6),
        (rd.UBCF(), "Eve", "C", 3.0),
        (rd.UBCF(denominator="absolute"), "Cat", "C", 3.4),
        (rd.PCF(alpha=0.2), "Ann", "D", -0.3),
        (rd.PCF(alpha=0.2), "Eve", "C", -3.6),
    ],
)
def test_worked_predictions(model, user, item, quoted):
    predicted = model.fit(rd.example()).predict([user], [item], clip=False)
    assert predicted[0] == pytest.approx(quoted, abs=0.05)


@pytest.mark.parametrize(
    ("alpha", "quoted"),
    [
        (0, {BOB: 0.577, CAT: -0.707, DAN: 1, EVE: 0}),
        (0.2, {BOB: 0.640, CAT: -0.406, EVE: 0.156}),
        (1, {CAT: 0.799, DAN: 0.674}),
    ],
)
def test_anns_advisers(alpha, quoted):
    to_ann = rd.PCF(alpha).fit(rd.example()).similarity(EVERYONE)[:, ANN]
    assert {user: to_ann[user] for user in quoted} == pytest.approx(quoted, abs=5e-4)


def test_film_d_drops_from_the_top_of_anns_list_to_the_bottom():
    before, after = (
        "".join(model.fit(rd.example()).recommend(users=["Ann"])["item"])
        for model in (rd.UBCF(), rd.PCF(alpha=0.2))
    )
    assert (before, after) == ("DEF", "EFD")


def test_ann_is_the_narrowest_and_dan_the_broadest():
    diversity = past_diversity(rd.example())
    assert (diversity.argmin(), diversity.argmax()) == (ANN, DAN)
    assert diversity[[ANN, CAT]] == pytest.approx([1 / 9, 0.3125])

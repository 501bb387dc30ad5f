import math
from fractions import Fraction
from itertools import permutations

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from recdiv.models.triangle import area

length = st.builds(lambda digits, power: digits * 10.0**power, st.floats(1, 9), st.integers(-30, 3))
side = st.one_of(st.just(0.0), length)
correction = st.sampled_from(area.CORRECTIONS)


def exact_heron(*sides):
    a, b, c = map(Fraction, sides)
    s = (a + b + c) / 2
    return math.sqrt(abs(s * (s - a) * (s - b) * (s - c)))


@pytest.mark.parametrize(
    ("sides", "forms", "x", "middle", "absolute"),
    [
        ((3, 4, 5), True, 1, 6, 6),
        ((5, 2, 1), False, 7, math.sqrt(24) / 7, math.sqrt(24)),  # c grows to 5
        ((5, 2, 9), False, 1 / 3, math.sqrt(24) * 3, 12),  # c shrinks to 5
        ((5, 2, 3), False, 7 / 3, math.sqrt(24) * 3 / 7, 0),  # flat is not a triangle
        ((5, 2, 7), False, 3 / 7, math.sqrt(24) * 7 / 3, 0),
        ((5, 2, 0), False, 1, math.sqrt(24), 21 / 4),  # x is undefined
        ((2, 2, 6), False, 1, math.sqrt(3), math.sqrt(45)),  # x is 0
        ((0, 0, 0), False, 1, 0, 0),
    ],
)
def test_cases_worked_by_hand(sides, forms, x, middle, absolute):
    sides = np.array(sides, float)
    assert area.forms_triangle(*sides) == forms
    assert area.scale_factor(*sides) == pytest.approx(x)
    assert area.corrected_area(*sides) == pytest.approx(middle)
    assert area.corrected_area(*sides, "absolute") == pytest.approx(absolute)
    assert area.corrected_area(*sides, "absolute-divided") == pytest.approx(absolute / x)


@given(length, length, st.floats(0, 1))
@example(1e-25, 1.0, 0.5)
@example(0.00003, 100_000.0, 1e-6)
def test_heron_keeps_its_digits_on_needles(a, b, where):
    c = abs(a - b) + where * 2 * min(a, b)
    for sides in permutations((a, b, c)):
        assert area.heron(*sides) == pytest.approx(exact_heron(a, b, c), rel=1e-14, abs=0)


@given(side, side, side)
@example(1e-25, 1.0, 1.0)
def test_a_triangle_forms_when_exact_arithmetic_says_so(a, b, c):
    shortest, middle, longest = sorted(map(Fraction, (a, b, c)))
    assert area.forms_triangle(a, b, c) == (shortest + middle > longest)


@given(length, length, side)
def test_the_corrected_side_always_closes(a, b, c):
    assert area.forms_triangle(a, b, area.closed_side(a, b, c))
    assert area.corrected_area(a, b, c) > 0


@given(side, side, side, correction)
def test_areas_are_finite_symmetric_in_a_and_b_and_scale_as_a_square(a, b, c, correction):
    found = area.corrected_area(a, b, c, correction)
    assert 0 <= found < math.inf
    assert area.corrected_area(b, a, c, correction) == found
    assert area.corrected_area(2 * a, 2 * b, 2 * c, correction) == 4 * found


def test_tiny_areas_keep_their_order():
    assert (np.diff(area.corrected_area(np.logspace(-60, -50, 11), 0.01, 0.3)) > 0).all()

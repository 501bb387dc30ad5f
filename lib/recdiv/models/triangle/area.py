"""Steps 6 and 7: from three sides to an area, whether or not they make a triangle."""

import numpy as np

from recdiv.arrays import BoolArray, FloatArray, divide

CORRECTIONS = ("middle", "absolute", "absolute-divided")


def by_length(a: FloatArray, b: FloatArray, c: FloatArray) -> tuple[FloatArray, ...]:
    """The longest, the middle and the shortest of three sides."""
    low, high = np.minimum(a, b), np.maximum(a, b)
    return np.maximum(high, c), np.maximum(low, np.minimum(high, c)), np.minimum(low, c)


def forms_triangle(a: FloatArray, b: FloatArray, c: FloatArray) -> BoolArray:
    """Whether the two shorter sides together are longer than the third."""
    longest, middle, shortest = by_length(a, b, c)
    return shortest > longest - middle


def heron(a: FloatArray, b: FloatArray, c: FloatArray) -> FloatArray:
    """sqrt(|s (s - a) (s - b) (s - c)|), s being half the perimeter (step 6; our reconstruction).

    The absolute value is section 2.3's, for sides that make no triangle. Sorting the sides and
    keeping these brackets, as Kahan does, saves the digits of a needle-thin triangle.
    """
    a, b, c = by_length(a, b, c)
    product = (a + (b + c)) * (c - (a - b)) * (c + (a - b)) * (a + (b - c))
    return np.sqrt(np.abs(product)) / 4


def scale_factor(a: FloatArray, b: FloatArray, c: FloatArray) -> FloatArray:
    """The x that a corrected area is divided by (section 2.3; our reconstruction).

    The sides a, b and x c close for x between |a - b| / c and (a + b) / c. We take the largest x
    if c must grow and the smallest if it must shrink; 1 if neither, or if x is 0 or undefined.
    """
    must_grow = c < np.maximum(a, b)
    x = divide(np.where(must_grow, a + b, np.abs(a - b)), c)
    return np.where(forms_triangle(a, b, c) | (x == 0), 1.0, x)


def closed_side(a: FloatArray, b: FloatArray, c: FloatArray) -> FloatArray:
    """c if it makes a triangle, else the middle of the lengths that do (our reconstruction)."""
    return np.where(forms_triangle(a, b, c), c, np.maximum(a, b))


def corrected_area(
    a: FloatArray, b: FloatArray, c: FloatArray, correction: str = "middle"
) -> FloatArray:
    """The area that items are ranked by (step 7; our reconstruction)."""
    if correction == "absolute":
        return heron(a, b, c)
    if correction == "absolute-divided":
        return heron(a, b, c) / scale_factor(a, b, c)
    return heron(a, b, closed_side(a, b, c)) / scale_factor(a, b, c)

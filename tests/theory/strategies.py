import json
from fractions import Fraction
from pathlib import Path

from hypothesis import strategies as st

CASES = json.loads((Path(__file__).parents[1] / "cases" / "exact.json").read_text())


def cases(kind):
    return [case for case in CASES if case["kind"] == kind]


def fractions(low, high, denominator=8):
    return st.integers(low * denominator, high * denominator).map(
        lambda n: Fraction(n, denominator)
    )


def positions(max_size=9, least=0):
    return st.lists(st.integers(least, 6), min_size=1, max_size=max_size)


def shifts(max_shift=4, weights=None):
    weights = fractions(-1, 1) if weights is None else weights
    return st.dictionaries(st.integers(1, max_shift), weights, min_size=1, max_size=3)


wide_floats = st.builds(lambda m, e: m * 10.0**e, st.floats(1, 10), st.integers(-200, 200))

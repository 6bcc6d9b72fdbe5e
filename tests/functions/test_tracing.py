"""The trace is the function, or it ends and names the line."""

import math
import operator
import random
import sys
from collections import Counter
from contextlib import suppress
from functools import cache
from itertools import product
from numbers import Number

import numpy as np
import pytest

import psdverify as pv
from psdverify import domains
from psdverify.functions.no_verdict import NoVerdict
from psdverify.functions.tracing import Tracer
from psdverify.search.libraries import name_of
from tests.functions.kernels import matches

#: No comparison with real strings would meet this one.
RARE = "GATTACAGATTACA"


def branch(x, y):
    return sum(1 for a, b in zip(x, y, strict=True) if a == b)


def swallowed_branch(x, y):
    with suppress(BaseException):
        if x == RARE:
            return -1
    return matches(x, y)


def swallowed_type_error(x, y):
    try:
        return -1 if "".join(x) == RARE else matches(x, y)
    except TypeError:
        return matches(x, y)


def substring(x, y):
    return matches(x, y) - 99 * (RARE in x)


def cut_short(x, y):
    try:
        return -99 * any((x == RARE, y == RARE)[i] for i in range(3))
    except IndexError:
        return matches(x, y)


def counted(x, y):
    return sum((Counter(x) & Counter(y)).values())


def as_text(x, y):
    return matches(x, y) - 99 * (f"{x}" == RARE)


def by_identity(x, y):
    return matches(x, y) - 99 * ((x == RARE) is True)


def by_operator(x, y):
    return matches(x, y) - 99 * operator.is_(x == RARE, True)


def by_type(x, y):
    return matches(x, y) - 99 * (type(x) is str and x == RARE)


def by_instance(x, y):
    return matches(x, y) - 99 * (isinstance(x == RARE, bool) and x == RARE)


def by_abstract_type(x, y):
    return matches(x, y) - 99 * (isinstance(x == RARE, Number) and x == RARE)


def by_numpy_type(x, y):
    return matches(x, y) - 99 * (np.isscalar(x == RARE) and x == RARE)


def by_numpy_type_of_text(x, y):
    return matches(x, y) - 99 * (np.isscalar(x) and x == RARE)


def by_method(x, y):
    return matches(x, y) - 99 * (RARE.__eq__(x) in [True])


def by_attribute(x, y):
    return matches(x, y) - 99 * (hasattr(x, "find") and x == RARE)


def by_pattern(x, y):
    match x == RARE:
        case True:
            return -1
    return matches(x, y)


def rounded(x, y):
    return int(matches(x, y) / 2)


def rooted(x, y):
    return matches(x, y) ** 0.5


def wrapping(x, y):
    return (np.array(list(x)) == np.array(list(y))).astype(np.int8).prod()


def overflowing(x, y):
    return np.sum(np.array(list(x)) == np.array(list(y))) ** 20


def overflowing_on_one_string(x, y):
    return np.int64(2**62) * (x == RARE) * (y == RARE) * 2


def in_place(x, y):
    same = alias = np.array([a == b for a, b in zip(x, y, strict=True)], dtype=float)
    same -= 99 * (x == RARE)
    return alias.sum()


def other_numpy(x, y):
    return np.add([x == RARE], [y == RARE])[0] + matches(x, y)


def trace(function):
    return Tracer(function, domains.strings("ACGT", 14, 14)).trace((14, 14))


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (branch, r"if a == b\)`, branches on a letter.*total \+= w"),
        (swallowed_branch, "if x == RARE:`, branches"),
        (swallowed_type_error, "join.*raises TypeError"),
        (substring, "uses `in`"),
        (cut_short, "raises"),
        (counted, "Counter.*key of a dictionary"),
        (as_text, "into text"),
        (by_identity, "uses `is`"),
        (by_operator, "uses `is_`"),
        (by_type, "type\\(x\\)"),
        (by_instance, "asks for the type"),
        (by_abstract_type, "asks for the type"),
        (by_numpy_type, "uses `isscalar`"),
        (by_numpy_type_of_text, "uses `isscalar`"),
        (by_method, "uses `__eq__`"),
        (by_attribute, r"uses `\.find`"),
        (by_pattern, "case True"),
        (rounded, "rounds"),
        (rooted, "whole number"),
        (wrapping, "int8"),
        (overflowing, "overflow"),
        (overflowing_on_one_string, "may overflow"),
        (in_place, "in place"),
        (other_numpy, "NumPy"),
    ],
    ids=lambda value: name_of(value) if callable(value) else "",
)
def test_what_the_trace_cannot_follow_ends_it(function, message):
    with pytest.raises(NoVerdict, match=rf"line \d+ of test_tracing.py, `.*{message}"):
        trace(function)


def test_the_trace_is_compared_with_real_strings():
    rng = random.Random(0)
    with pytest.raises(NoVerdict, match="not the value of its trace"):
        trace(lambda x, y: rng.randint(1, 9) * matches(x, y))


@cache
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


@cache
def common_subsequences(x, y):
    if not x or not y:
        return 1
    both = (x[-1] != y[-1]) * common_subsequences(x[:-1], y[:-1])
    return common_subsequences(x[:-1], y) + common_subsequences(x, y[:-1]) - both


def test_a_cached_recursion_stays_cached():
    assert trace(lambda x, y: fibonacci(90) * (x == y)).bound == fibonacci(90)
    piece = trace(common_subsequences)
    assert piece.value((0,) * 14, (0,) * 14) == math.comb(28, 14)


def test_a_table_of_recurrences_is_traced_in_polynomial_time():
    def pairs_of_matches(x, y):
        """Counts common subsequences of two letters, by the usual table of partial sums."""
        table, total = np.zeros((len(x) + 1, len(y) + 1), object).tolist(), 0
        for (i, a), (j, b) in product(enumerate(x), enumerate(y)):
            table[i + 1][j + 1] = table[i][j + 1] + table[i + 1][j] - table[i][j] + (a == b)
            total += (a == b) * table[i][j]
        return total

    verdict = pv.verify(pairs_of_matches, length=11, alphabet="ACGT", budget=100)
    assert (verdict.status, verdict.details["route"]) == ("psd", "expansion")


def test_a_kernel_that_remembers_its_last_input_is_not_left_with_a_symbol():
    last = {"x": None}

    def remembering(x, y):
        if x != last["x"]:
            last.update(x=x, letters=list(x))
        return matches(last["letters"], y)

    verdict = pv.verify(remembering, length=2, alphabet="ACGT")
    assert (verdict.status, verdict.details["route"]) == ("psd", "enumeration")
    assert remembering("AC", "AG") == 1


def test_an_exact_power_may_be_past_the_range_of_floats():
    verdict = pv.verify(lambda x, y: 2 ** matches(x, y), length=1100, alphabet="ACGT")
    assert (verdict.status, verdict.details["route"]) == ("psd", "expansion")


def test_a_defect_on_one_rare_string_is_found():
    def penalised(x, y):
        return matches(x, y) - 99 * (x == RARE) * (y == RARE)

    verdict = pv.verify(penalised, length=14, alphabet="ACGT", budget=100)
    assert verdict.status == "not_psd" and RARE in verdict.witness.inputs


def test_the_reason_reaches_the_user():
    verdict = pv.verify(branch, length=20, alphabet="ACGT", budget=500)
    assert (verdict.status, verdict.details["route"]) == ("undecided", "search")
    assert "branches on a letter" in verdict.reason


def test_a_branch_is_still_decided_on_a_small_domain():
    verdict = pv.verify(branch, length=2, alphabet="ACGT")
    assert (verdict.status, verdict.details["route"]) == ("psd", "enumeration")


def test_the_users_module_and_debugger_are_left_as_they_were():
    earlier, names = sys.gettrace(), set(globals())
    trace(lambda x, y: int(x == y))
    assert sys.gettrace() is earlier and set(globals()) == names


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda x, y: matches(x, y) ** 10**5, "bits"),
        (lambda x, y: sum(x[0] == y[0] for _ in range(10**5)), "operations"),
    ],
)
def test_limits(function, message, monkeypatch):
    monkeypatch.setattr("psdverify.functions.tape.MAX_OPERATIONS", 10_000)
    with pytest.raises(NoVerdict, match=message):
        trace(function)

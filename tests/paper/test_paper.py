import json
from collections import Counter
from fractions import Fraction
from functools import partial

import pytest
import sympy as sp

import psdverify as pv
from psdverify.paper import results
from psdverify.paper.counterexample import WBAR
from tests.oracles.strings import codon_improved
from tests.oracles.weights import form


@pytest.mark.parametrize("q", [1, 2, 7])
def test_the_counterexample(q):
    example = pv.counterexample(q)
    printed = (1 - 2 * (2 * WBAR - 1) * q) * (1 + 2 * (2 * WBAR + 5) * q)
    assert sp.expand(example.determinant - printed) == 0
    assert example.true_threshold < example.paper_threshold == sp.Rational(2 * q + 1, 4 * q)
    edge = Fraction(str(example.true_threshold.evalf(40)))
    weight = edge + Fraction(1, 10**30)
    kernel = partial(codon_improved, window=[1] * (3 * q + 1), shift_weight=weight, d1=1, d2=1)
    assert form(example.witness(weight), kernel) < 0
    with pytest.raises(ValueError, match="verdict is psd"):
        example.witness(edge - Fraction(1, 10**30))


def test_reproduce_confirms_the_claims_and_all_ten_errata(run):
    code, out, _ = run("reproduce", "--json")
    outcomes = [claim["result"] for claim in json.loads(out)["claims"]]
    others = Counter(outcome for outcome in outcomes if outcome != "confirmed")
    assert (code, others) == (0, {"erratum": 10, "extension": 5, "convention": 1})


def test_reproduce_fails_when_a_computation_is_wrong(run, monkeypatch):
    monkeypatch.setattr(results, "beta", results.gamma)
    code, out, _ = run("reproduce")
    assert (code, out.count("MISMATCH"), "1 mismatches" in out) == (1, 1, True)
    assert max(map(len, out.splitlines())) <= 80
    assert out.index("Section 2") < out.index("Section 6") < out.index("MISMATCH")

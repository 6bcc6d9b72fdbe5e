import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from psdverify.linalg import banded, cholesky, elimination, pencil
from psdverify.linalg.band import ProportionalBand, RationalBand
from psdverify.proof.derivation import Step, check
from psdverify.terms.base import Claim, Rows
from psdverify.terms.matrices import Diagonals
from tests.oracles.weights import is_psd


@st.composite
def nearly_singular(draw):
    """RRᵀ for a banded R with some zero columns, and one diagonal entry nudged."""
    size, width = draw(st.integers(1, 8)), draw(st.integers(0, 3))
    root = np.zeros((size, size), dtype=object)
    for column in range(size):
        if draw(st.booleans()) or draw(st.booleans()):
            for row in range(column, min(column + width + 1, size)):
                root[row, column] = draw(st.integers(-3, 3))
    matrix = root @ root.T
    index = draw(st.integers(0, size - 1))
    nudge = Fraction(draw(st.integers(-1, 1)), 10 ** draw(st.sampled_from([0, 14, 16, 40, 90])))
    matrix[index, index] += nudge
    scales = np.array([Fraction(3) ** draw(st.integers(-900, 900)) for _ in range(size)])
    return matrix * np.outer(scales, scales) if draw(st.booleans()) else matrix


def check_evidence(band, decision):
    diagonals = tuple(
        (s, tuple(band.entry(i, s) for i in range(band.size - s))) for s in (0, *band.offsets)
    )
    check(Claim(Diagonals("A", diagonals), Rows(), decision.status), Step(decision.evidence()))


def as_band(matrix):
    return RationalBand(len(matrix), {s: list(matrix.diagonal(s)) for s in range(len(matrix))})


@settings(max_examples=300)
@given(nearly_singular())
def test_decisions_are_right_and_their_evidence_checks(matrix):
    band = as_band(matrix)
    decision = banded.decide(band)
    assert decision.status == ("psd" if is_psd(matrix) else "not_psd")
    assert (elimination.first_exact_failure(band) is None) == is_psd(matrix)
    check_evidence(band, decision)
    if decision.status == "not_psd":
        assert not is_psd(matrix[: decision.failure + 1, : decision.failure + 1])


def test_past_the_work_limit_a_singular_matrix_is_undecided(monkeypatch):
    monkeypatch.setattr(elimination, "MAX_EXACT_WORK", 10)
    decision = banded.decide(as_band(np.ones((3, 3), dtype=object)))
    assert (decision.status, "work limit" in decision.reason) == ("undecided", True)


@pytest.mark.parametrize("ratios", [{1: 1}, {3: -1}, {1: 1, 2: -0.5, 3: 0.25}, {2: 1, 6: 0.5}])
@pytest.mark.parametrize("spread", [0, 1])
def test_the_streaming_loop_agrees_with_exact_elimination(monkeypatch, ratios, spread):
    monkeypatch.setattr(cholesky, "_STREAM_FROM_SIZE", 1)
    monkeypatch.setattr(cholesky, "_UNCOMPILED_CALLS", 0)
    monkeypatch.setattr(pencil, "_COMPILE_FROM_SIZE", 1)
    main = 1 + spread * np.random.default_rng(0).random(41)

    def band(factor):
        return ProportionalBand(main, {s: Fraction(r) * factor for s, r in ratios.items()})

    assert cholesky.StreamedBand.of(band(1)) is not None
    lower, estimate, upper = pencil.largest_factor(band(1))
    assert upper - lower < lower * 1e-12
    factors = [lower, upper, *(estimate * (1 + Fraction(k**3, 2**52)) for k in range(-9, 10))]
    for factor in factors:
        expected = "psd" if elimination.first_exact_failure(band(factor)) is None else "not_psd"
        decision = banded.decide(one := band(factor))
        assert decision.status == expected
        check_evidence(one, decision)


@pytest.mark.parametrize("stride", [1, 2])
def test_the_margin_of_a_long_flat_band_is_bracketed_closely(stride):
    length = 450_000
    lower, _, upper = pencil.largest_factor(ProportionalBand(np.ones(length * stride), {stride: 1}))
    assert lower < 0.5 / np.cos(np.pi / (length + 1)) < upper < lower * (1 + 1e-12)


def test_one_check_of_a_million_flat_positions_loads_no_numba():
    code = (
        "import sys, psdverify as pv; print(pv.verify(pv.Weights(None, {1: 0.3, 2: 0.3}), "
        "length=10**6).margin.value, 'numba' in sys.modules)"
    )
    margin, loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert (float(margin), loaded) == (pytest.approx(40 / 27), "False")


def test_a_long_window_yields_a_negative_vector():
    band = ProportionalBand(np.ones(3000), {1: Fraction(500001, 10**6)})
    vector = banded.decide(band).vector()
    assert band.form(vector) < 0
    assert 1500 < len(vector) < 1600  # 1/(2cos(π/(n+1))) < 0.500001 from n = 1570


def test_a_nan_pivot_is_a_failure():
    storage = np.array([[1e-300, 1, 1], [0, 1, 0], [1e300, 0, 0]])
    assert cholesky.cholesky(storage, 0.0)[1] == 2

"""The checks that stand between a float proposal and a verdict reject false proposals."""

from fractions import Fraction

import numpy as np
import pytest

from psdverify.linalg.matrix.decision import find_asymmetry, prepare
from psdverify.linalg.matrix.rank import Span


def test_a_wrong_factor_has_no_small_residual():
    scaled = prepare(np.eye(50) / 2 + 0.5)
    assert find_asymmetry(scaled, Fraction(0)) is None
    factor, _ = scaled.cholesky(-scaled.fine_slack(0))
    assert scaled.has_small_residual(factor, 0)
    factor[40, 3] += 1e-12
    assert not scaled.has_small_residual(factor, 0)


@pytest.mark.parametrize(("size", "rank"), [(40, 5), (40, 30)])
@pytest.mark.parametrize("high", [5, 10**8, 10**15])
def test_a_basis_does_not_span_a_row_that_is_off_by_one(size, rank, high):
    features = np.random.default_rng(0).integers(-high, high, (size, rank)).astype(object)
    gram = (features @ features.T).astype(np.int64 if high < 10**9 else object)
    assert Span(gram, np.arange(rank)).holds()
    gram[-2, -3] = gram[-3, -2] = gram[-2, -3] + 1
    assert not Span(gram, np.arange(rank)).holds()

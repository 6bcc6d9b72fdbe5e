"""The checks that stand between a float proposal and a verdict reject false proposals."""

import numpy as np
import pytest

from psdverify.linalg.matrix.dense import Dense
from psdverify.linalg.matrix.rank import spans
from psdverify.linalg.matrix.symmetric import Allowance, Symmetric


def test_a_wrong_factor_has_no_small_residual():
    scaled = Dense(Symmetric(np.eye(50) / 2 + 0.5, Allowance()))
    factor, _ = scaled.cholesky(-scaled.fine_slack)
    assert scaled.has_small_residual(factor)
    factor[40, 3] += 1e-12
    assert not scaled.has_small_residual(factor)


@pytest.mark.parametrize(("size", "rank"), [(40, 5), (40, 30)])
@pytest.mark.parametrize("high", [5, 10**8, 10**15])
def test_a_basis_does_not_span_a_row_that_is_off_by_one(size, rank, high):
    features = np.random.default_rng(0).integers(-high, high, (size, rank)).astype(object)
    gram = (features @ features.T).astype(np.int64 if high < 10**9 else object)
    assert spans(gram, np.arange(rank))
    gram[-2, -3] = gram[-3, -2] = gram[-2, -3] + 1
    assert not spans(gram, np.arange(rank))

import numpy as np
import pytest
from scipy.linalg import eigvalsh_tridiagonal

from psdverify.linalg.pencil import _bisected


@pytest.mark.parametrize("sides", [np.ones(500), np.linspace(0.1, 1, 300), np.array([0, 1, 0.0])])
def test_bisection_finds_the_largest_factor_of_a_chain(sides):
    least = eigvalsh_tridiagonal(np.zeros(len(sides) + 1), sides)[0]
    assert _bisected(sides) == pytest.approx(-1 / least, rel=1e-13)

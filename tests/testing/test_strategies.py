import numpy as np
from hypothesis import given

import psdverify as pv
from psdverify import testing


def least_eigenvalue(weights):
    return np.linalg.eigvalsh(pv.coefficient_matrix(weights).to_numpy())[0]


@given(testing.admissible_weights())
def test_admissible_weights(weights):
    assert least_eigenvalue(weights) > -1e-12
    assert pv.verify(weights).status == "psd"


@given(testing.inadmissible_weights(3, 9, max_shift=2))
def test_inadmissible_weights(weights):
    assert 3 <= weights.length <= 9
    assert max(weights.shifts) <= 2
    assert least_eigenvalue(weights) < -1e-9
    assert pv.verify(weights).status == "not_psd"


@given(testing.character_kernels("ACGT"))
def test_character_kernels(table):
    assert np.linalg.eigvalsh([[table[a, b] for a in "ACGT"] for b in "ACGT"])[0] > -1e-12


@given(testing.string_lists("XY", 2, 5))
def test_string_lists(strings):
    assert len(strings) >= 2
    assert {len(x) for x in strings} in ({2}, {3}, {4}, {5})
    assert set("".join(strings)) <= set("XY")

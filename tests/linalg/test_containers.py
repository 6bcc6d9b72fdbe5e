"""Matrices as people hold them."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from psdverify import replay, verify


def test_a_witness_names_the_labels_of_a_frame():
    values, names = [[1, 0, 2], [0, 1, 0], [2, 0, 1]], ["oil", "gas", "coal"]
    assert verify(pd.DataFrame(values, names, names)).witness.inputs == ["oil", "coal"]
    assert verify(pd.DataFrame(values, columns=names)).witness.inputs == ["oil", "coal"]
    assert "A['oil', 'coal']" in verify(pd.DataFrame(np.triu(values), names, names)).reason


@pytest.mark.parametrize("dtype", [np.complex64, np.complex128])
def test_hermitian_matrices(tmp_path, dtype):
    x = np.random.default_rng(0).normal(size=(12, 6)).view(complex).astype(dtype)
    gram = x @ x.conj().T
    assert verify(gram).status == "psd"
    assert "not Hermitian" in verify(x @ x.T).reason
    verdict = verify(matrix := gram - np.eye(12, dtype=dtype) / 8)
    rows, c = verdict.witness.inputs, np.array(verdict.witness.coefficients)
    assert c.conj() @ matrix[np.ix_(rows, rows)] @ c == pytest.approx(
        float(verdict.witness.value), rel=1e-3
    )
    assert "12 × 12" in verdict.covers
    assert "No steps" not in verdict.explain() + repr(verdict.witness)
    verdict.save(tmp_path / "proof.json")
    assert replay(tmp_path / "proof.json").status == "not_psd"


def test_the_imaginary_part_counts():
    assert verify([[1, 2j], [-2j, 1]]).status == "not_psd"
    turn = sparse.diags_array([-1j, 1j], offsets=[-1, 1], shape=(400, 400))
    assert [verify(turn + k * sparse.eye_array(400)).status for k in (1, 2)] == ["not_psd", "psd"]


@pytest.mark.parametrize("dtype", ["bfloat16", "float16", "float32", "float64", "complex64"])
def test_tensors_with_gradients(dtype):
    torch = pytest.importorskip("torch", reason="PyTorch is in the extra named libraries")
    x = torch.linspace(0, 2, 30, dtype=torch.float64, requires_grad=True)
    gram = torch.exp(-((x[:, None] - x) ** 2))
    for matrix, status in (gram, "psd"), (gram - torch.eye(30) / 4, "not_psd"):
        verdict = verify(matrix.to(getattr(torch, dtype)))
        assert verdict.status == status or (
            status == "psd" and verdict.details["finding"] == "numerically_unstable"
        )


def test_fractions_are_as_easy_as_integers():
    features = np.random.default_rng(0).integers(0, 2, (1010, 12))
    gram = features @ features.T
    sixths = np.array([Fraction(k, 6) for k in range(13)])[gram]
    assert verify(sixths).reason.startswith("12 of its rows")
    assert verify(gram / 2, tolerance=0).reason.startswith("12 of its rows")
    assert verify([["1/2", "2/3"], ["2/3", "1/2"]]).witness.value == Fraction(-1, 3)


def test_a_quick_proof_keeps_its_own_copy_and_passes_no_nan(tmp_path):
    verdict = verify(matrix := np.eye(3))
    matrix[0, 0] = -1
    verdict.save(tmp_path / "proof.json")
    assert replay(tmp_path / "proof.json").covers == verdict.covers
    for bad in np.nan, np.inf:
        with pytest.raises(ValueError, match="finite"):
            verify(np.diag([1, bad, 1]))

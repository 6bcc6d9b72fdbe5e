import json
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from psdverify import replay, verify
from psdverify.linalg.matrix.verdict import verify_matrix
from psdverify.proof_file import document
from tests.oracles.matrices import is_psd

SINGULAR = [[4, 2, 6, 0], [2, 10, 4, 0], [6, 4, Fraction(82, 9), 0], [0, 0, 0, 0]]
MATRICES = [
    np.array([[2.0, 1.0], [1.0, 0.5]]),
    [[2, 1, 0], [1, 2, 1], [0, 1, 2]],
    [["2/3", "1/7"], ["1/7", "1/5"]],
    SINGULAR,
    [[0, 0], [0, 0]],
    [[1, 2], [2, 3]],
    [[1, 1], [0, 1]],
]


def proof_of(matrix):
    return json.loads(document.write(verify(matrix)._derivation, ""))


@pytest.mark.parametrize("negative_type", [False, True])
@pytest.mark.parametrize("matrix", MATRICES)
def test_saved_verdicts_replay_and_their_opposites_do_not(tmp_path, matrix, negative_type):
    verdict = verify_matrix(matrix, negative_type=negative_type)
    verdict.save(path := tmp_path / "proof.json")
    again = replay(path)
    assert (again.status, again.covers) == (verdict.status, verdict.covers)
    assert again.witness == verdict.witness
    assert "No steps" not in again.explain() + verdict.explain()
    opposite = {"status": "psd" if verdict.status == "not_psd" else "not_psd"}
    with pytest.raises(ValueError):
        document.read(json.dumps(json.loads(path.read_text()) | opposite))


@settings(max_examples=300)
@given(st.sampled_from(MATRICES), st.data())
def test_an_altered_claim_that_is_false_is_rejected(matrix, data):
    proof = proof_of(matrix)
    claim = proof["claim"]["term"]
    rows = [[Fraction(value) for value in row] for row in matrix]
    i, j = (data.draw(st.integers(0, len(rows) - 1)) for _ in "ij")
    rows[i][j] += data.draw(st.sampled_from([-1, 1])) * data.draw(
        st.sampled_from([0, 3, 1, Fraction(1, 10**12), Fraction(1, 10**40)])
    )
    if data.draw(st.booleans()):
        rows[j][i] = rows[i][j]
    claim["tolerance"] = data.draw(st.sampled_from([claim["tolerance"], "0", "9/10"]))
    claim["entries"] = [[i, j, str(v)] for i, row in enumerate(rows) for j, v in enumerate(row)]
    if is_psd(rows, Fraction(claim["tolerance"])) != (proof["status"] == "psd"):
        with pytest.raises(ValueError):
            document.read(json.dumps(proof))


@pytest.mark.parametrize(
    "change",
    [
        {"size": 1},
        {"tolerance": "-2"},
        {"tolerance": 0.1},
        {"block": [0, 1]},
        {"note": "trust this"},
        {"entries": [[0, 0]]},
        {"entries": [[0.0, 0, "1"]]},
    ],
)
def test_damaged_claims(change):
    proof = proof_of([[1, 0], [0, 1]])
    proof["claim"]["term"] |= change
    with pytest.raises(ValueError):
        document.read(json.dumps(proof))


def test_a_large_matrix_is_refuted_by_a_block_and_its_certificate_refused(tmp_path):
    matrix = np.eye(1500) + 0.5
    with pytest.raises(ValueError, match=r"verdict stands.*too large"):
        verify(matrix).save(tmp_path / "proof.json")
    assert not list(tmp_path.iterdir())
    matrix[3, 90] = matrix[90, 3] = 2
    verify(matrix).save(tmp_path / "proof.json")
    again = replay(tmp_path / "proof.json")
    assert again.witness.inputs == [3, 90]
    assert "block on 2 rows" in again.covers


@pytest.mark.parametrize("negative_type", [False, True])
def test_a_matrix_of_low_rank_is_saved_as_its_spanning_rows(tmp_path, negative_type):
    one_hot = np.array([np.eye(4)[list(x)].ravel() for x in product(range(4), repeat=5)])
    matches = (one_hot @ one_hot.T).astype(int)
    matrix = 5 - matches if negative_type else matches
    verify_matrix(matrix, negative_type=negative_type).save(path := tmp_path / "proof.json")
    assert path.stat().st_size < 200_000
    assert replay(path).status == "psd"
    if not negative_type:
        term = json.loads(path.read_text())["claim"]["term"]
        rows = np.array(term["rows"], dtype=int)
        assert len(rows) == 16
        np.testing.assert_allclose(
            rows.T @ np.linalg.solve(rows[:, term["basis"]], rows), matrix, atol=1e-9
        )

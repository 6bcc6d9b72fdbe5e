import json
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from psdverify import replay, verify
from psdverify.proof.matrix_claim import check
from tests.oracles.matrices import is_psd

SINGULAR = [[4, 2, 6, 0], [2, 10, 4, 0], [6, 4, Fraction(82, 9), 0], [0, 0, 0, 0]]
MATRICES = [
    [[2.0, 1.0], [1.0, 0.5]],
    [[2, 1, 0], [1, 2, 1], [0, 1, 2]],
    SINGULAR,
    [[0, 0], [0, 0]],
    [[1, 2], [2, 3]],
    [[1, 1], [0, 1]],
]


def parts(matrix, tolerance=None):
    verdict = verify(matrix, tolerance=tolerance)
    return verdict.build_claim(), verdict.status, json.loads(json.dumps(verdict.certificate))


@pytest.mark.parametrize("matrix", MATRICES)
def test_saved_verdicts_replay_and_their_opposites_do_not(tmp_path, matrix):
    verdict = verify(matrix)
    verdict.save(tmp_path / "proof.json")
    again = replay(tmp_path / "proof.json")
    assert (again.status, again.covers) == (verdict.status, verdict.covers)
    assert again.witness == verdict.witness
    claim, status, evidence = parts(matrix)
    with pytest.raises(ValueError):
        check(claim, "psd" if status == "not_psd" else "not_psd", evidence)


@settings(max_examples=300)
@given(st.sampled_from(MATRICES), st.data())
def test_an_altered_claim_that_is_false_is_rejected(matrix, data):
    claim, status, evidence = parts(matrix)
    rows = [[Fraction(value) for value in row] for row in matrix]
    i, j = (data.draw(st.integers(0, len(rows) - 1)) for _ in "ij")
    rows[i][j] += data.draw(st.sampled_from([-1, 1])) * data.draw(
        st.sampled_from([0, 3, 1, Fraction(1, 10**12), Fraction(1, 10**40)])
    )
    if data.draw(st.booleans()):
        rows[j][i] = rows[i][j]
    claim["tolerance"] = data.draw(st.sampled_from([claim["tolerance"], "0", "9/10"]))
    claim["entries"] = [[i, j, str(v)] for i, row in enumerate(rows) for j, v in enumerate(row)]
    if is_psd(rows, Fraction(claim["tolerance"])) != (status == "psd"):
        with pytest.raises(ValueError):
            check(claim, status, evidence)


def null_vector(*values):
    return {"kind": "vector", "indices": list(range(len(values))), "values": [*map(str, values)]}


@pytest.mark.parametrize(
    ("rows", "vectors"),
    [
        ([0], []),
        ([], []),
        ([0, 0], []),
        ([0], [null_vector(0, 0, 0)]),
        ([0], [null_vector(1, -1, 0), null_vector(1, 0, -1)]),
        ([0], [null_vector(0, 1, -1)]),
    ],
)
def test_rows_cannot_be_left_out_of_the_evidence(rows, vectors):
    claim, _, _ = parts([[1, 0, 0], [0, -1, -1], [0, -1, -1]])
    evidence = {"rows": rows, "null_vectors": vectors, "block": {"kind": "elimination"}}
    with pytest.raises(ValueError):
        check(claim, "psd", {"kind": "basis", **evidence})


@pytest.mark.parametrize(
    "change",
    [
        {"size": 1},
        {"tolerance": "-2"},
        {"tolerance": 0.1},
        {"block": [0, 1]},
        {"note": "trust this"},
        {"entries": [[0, 0, "-1"], [0, 0, "1"], [1, 1, "1"]]},
        {"entries": [[0, 0]]},
        {"entries": [[0.0, 0, "1"]]},
    ],
)
def test_damaged_claims(change):
    claim, status, evidence = parts([[1, 0], [0, 1]])
    with pytest.raises(ValueError):
        check(claim | change, status, evidence)


def test_a_large_matrix_is_refuted_by_a_block_and_its_certificate_refused(tmp_path):
    matrix = np.eye(1500) + 0.5
    with pytest.raises(ValueError, match=r"verdict stands.*too large"):
        verify(matrix).save(tmp_path / "proof.json")
    assert not list(tmp_path.iterdir())
    matrix[3, 90] = matrix[90, 3] = 2
    claim, status, evidence = parts(matrix)
    assert claim["block"] == check(claim, status, evidence).witness.inputs == [3, 90]
    with pytest.raises(ValueError, match="outside the stated block"):
        check(claim | {"block": [3], "entries": claim["entries"][:3]}, status, evidence)

import json

import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def clashing(tmp_path):
    (path := tmp_path / "R.csv").write_text(",a,b,c\na,1,,\nb,0.9,1,\nc,0.9,0.2,1\n")
    return path


def test_a_correlation_matrix_stays_one_and_keeps_its_labels(run, clashing, tmp_path):
    assert "0.265674" in run("repair", clashing)[1]
    fixed = tmp_path / "fixed.csv"
    assert run("repair", clashing, "-o", fixed)[0] == 0
    frame = pd.read_csv(fixed, index_col=0)
    assert frame.loc["a"].round(6).to_dict() == {"a": 1, "b": 0.795511, "c": 0.795511}
    assert run("check", fixed, "--tolerance", "0")[0] == 0
    assert json.loads(run("repair", fixed, "--json")[1])["changed"] is False


def test_the_diagonal_may_move_and_the_eigenvalues_may_be_bounded(run, clashing, tmp_path):
    options = "--no-keep-diagonal", "--min-eigenvalue", "0.1"
    assert run("repair", clashing, *options, "-o", fixed := tmp_path / "fixed.npy")[0] == 0
    assert np.load(fixed)[0, 0] > 1
    assert np.linalg.eigvalsh(np.load(fixed))[0] == pytest.approx(0.1)


def test_bad_requests_write_nothing(run, clashing, tmp_path):
    assert run("repair", clashing, "-o", clashing)[0] == 2
    assert run("repair", clashing, "-o", tmp_path / "fixed.toml")[0] == 2
    assert "cannot be kept" in run("repair", clashing, "--min-eigenvalue", "2")[2]
    assert "matrix file" in run("repair", "--shift", "1=2", "--keep-diagonal")[2]
    assert list(tmp_path.iterdir()) == [clashing]

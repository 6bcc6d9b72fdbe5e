import json
import subprocess
import sys

import numpy as np
import pytest


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "edge.toml").write_text("positions = [100, 1]\n[shifts]\n1 = 0.1\n")
    (tmp_path / "unknown.json").write_text('{"length": 3, "shift": {"1": 9}}')
    (tmp_path / "column.csv").write_text("weight\n1\n1\n0\n")
    (tmp_path / "matrix.csv").write_text("1,3\n3,1\n")
    np.save(tmp_path / "matrix.npy", 1e6 * np.outer([1, 2, 3], [1, 2, 3]))


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ("--length 60 --shift 1=0.25 --shift 3=1/8", "psd"),
        ("--length 60 --shift 1=0.6", "not_psd"),
        ("--shift shogun:10", "psd"),
        ("--positions 17,1 --shift raetsch:1", "not_psd"),
        ("--length 60 --positions peak:30,5 --shift raetsch:3", "psd"),
        ("edge.toml", "psd"),  # As a float, 0.1 is outside.
        ("column.csv --shift 1=0.1", "not_psd"),
        ("matrix.csv", "not_psd"),
        ("matrix.npy", "psd"),
        (
            "--kernel weighted-degree -k 2 --betas 1,1 --length 2 --shift 1=7/5 --alphabet AC",
            "psd",
        ),
        ("--kernel weighted-degree --degree 8 --length 60 --shift 1=0.6 --alphabet dna", "not_psd"),
        ("--kernel shifted-subtree --by preorder --shift 1=1", "undecided"),
    ],
)
def test_check_then_replay(run, arguments, status):
    expected = {"psd": 0, "not_psd": 1, "undecided": 3}[status], status
    code, out, _ = run("check", *arguments.split(), "--save", "proof.json", "--json")
    assert (code, json.loads(out)["status"]) == expected
    code, out, _ = run("replay", "proof.json", "--json")
    assert (code, json.loads(out)["status"]) == expected


@pytest.mark.parametrize(
    "arguments",
    [
        "check",
        "check --length 0",
        "check --length x",
        "check --length 99999999999 --shift 1=1",
        "check --length 5 --shift 0=1",
        "check --length 5 --shift -1=1",
        "check --length 5 --shift 1=nan",
        "check --length 5 --shift 1=1/0",
        "check --length 5 --shift 1=1e999999999",
        "check --length 5 --shift 1=0,25",
        "check --length 5 --shift 0.25",
        "check --length 5 --shift 1=0.1 --shift 1=0.2",
        "check --length 5 --positions 1,2",
        "check --length 5 --positions peak:3",
        "check --length 5 --alphabet ACGT",
        "check --length 5 --degree 3",
        "check --length 5 --save missing/proof.json",
        "check edge.toml --save edge.toml",
        "check unknown.json --save proof.json",
        "check absent.toml",
        "check column.csv",
        "check matrix.npy --shift 1=1",
        "check --frobnicate",
        "bound --positions 1,-1",
        "replay edge.toml",
        "replay unknown.json",
    ],
)
def test_bad_input_is_one_line_and_writes_nothing(run, tmp_path, arguments):
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    code, out, err = run(*arguments.split())
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_the_witness_as_fasta(run, tmp_path):
    _, out, _ = run("check", "column.csv", "--shift", "1=0.1", "--witness", "witness.fasta")
    assert "drops to 0 at position 3" in out
    assert (tmp_path / "witness.fasta").read_text().count("coefficient=") == 3


def test_bound(run):
    facts = json.loads(run("bound", "--length", 3, "--json")[1])
    assert facts["lower"] < 0.5**0.5 < facts["upper"]
    assert facts["corollary1"] == "1/2"
    assert json.loads(run("bound", "--length", 3, "--shift", 3, "--json")[1])["value"] == "inf"


def test_a_small_check_loads_no_heavy_library():
    program = (
        "import sys; from psdverify.cli import main;"
        "main(['check', '--length=200', '--shift=1=.2']);"
        "print({'numba', 'sympy', 'sklearn', 'matplotlib', 'flint', 'rich'} & set(sys.modules))"
    )
    out = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout
    assert out.startswith("PSD")
    assert out.endswith("set()\n")


def test_position_weights_are_not_taken_for_a_matrix(run, tmp_path):
    (tmp_path / "w.csv").write_text("position,weight\n1,0.5\n2,1")
    code, _, error = run("check", "w.csv")
    assert code == 2 and "add --shift" in error

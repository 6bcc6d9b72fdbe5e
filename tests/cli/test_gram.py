import csv
import json
from importlib import import_module

import networkx as nx
import numpy as np
import pytest
from Bio.Align import substitution_matrices

from psdverify import kernels, profiles

X = ["ACGTACGTAC", "ACGTTCGTAA", "TTGACCATGG"]
TREES = ["(S (A a) (B b))", "(S (A a) (B c))"]
WD = "--kernel weighted-degree --degree 3"


@pytest.fixture
def gram(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    headers = ["=one label=N", "two label=EI", "three label=N"]
    text = "".join(f">{header}\n{x.lower()}\n" for header, x in zip(headers, X, strict=True))
    (tmp_path / "x.fasta").write_text(text)
    (tmp_path / "y.csv").write_text("name,sequence,label\nfour,GGGTACGTAC,N\n")
    (tmp_path / "short.fasta").write_text(">tiny one\nACGT\n")
    (tmp_path / "w.toml").write_text('[shifts]\n1 = "1/4"\n')
    (tmp_path / "table.txt").write_text("A C G T\nA 2 0 1 0\nC 0 2 0 1\nG 1 0 2 0\nT 0 1 0 2\n")
    (tmp_path / "t.ptb").write_text("\n".join(TREES))
    return lambda line: run("gram", *line.split())


@pytest.mark.parametrize(
    ("options", "kernel"),
    [
        (WD, kernels.WeightedDegree(3)),
        (f"{WD} --normalize", kernels.WeightedDegree(3).normalized()),
        (f"{WD} --weights w.toml", kernels.WeightedDegree(3, shifts={1: "1/4"})),
        (
            f"{WD} --positions peak:5,2",
            kernels.WeightedDegree(3, positions=profiles.POSITION_PROFILES["peak"](10, 5, 2)),
        ),
        (
            f"{WD} --shift 1=2 --allow-indefinite",
            kernels.WeightedDegree(3, shifts={1: 2}, allow_indefinite=True),
        ),
        ("--kernel Spectrum -k 2 --betas 1,1/2", kernels.Spectrum(2, [1, 0.5])),
        ("--kernel subsequence --degree 2 --decay 0.5", kernels.Subsequence(2, 0.5)),
        ("--kernel ShiftedSubsequence --k 2", kernels.ShiftedSubsequence(2)),
        (
            "--kernel shifted --table blosum62",
            kernels.Shifted(substitution_matrices.load("BLOSUM62")),
        ),
        (
            "--kernel shifted --table table.txt",
            kernels.Shifted(lambda a, b: (a == b) + ((a in "AG") == (b in "AG"))),
        ),
        (
            "--kernel locality-improved --window 2,1 --d1 2 --d2 1",
            kernels.LocalityImproved([2, 1], 2, 1),
        ),
        (
            "--kernel codon-improved --window 1,1,1 --shift-weight 1/8 --d1 2 --d2 1 --confined",
            kernels.CodonImproved([1, 1, 1], "1/8", 2, 1, confined=True),
        ),
    ],
)
def test_options_state_the_kernel(gram, options, kernel):
    code, out, err = gram(f"x.fasta {options} -o K.npy --json")
    assert (code, err) == (0, "")
    assert json.loads(out)["shape"] == [3, 3]
    np.testing.assert_allclose(np.load("K.npy"), kernel(X))


def test_trees_and_graphs(gram):
    assert gram("t.ptb --kernel subset-tree --decay 1/2 -o K.npy")[0] == 0
    np.testing.assert_allclose(np.load("K.npy"), kernels.SubsetTree(0.5)(TREES))
    graph = nx.cycle_graph(4)
    nx.write_graphml(graph, "g.graphml")
    assert gram("g.graphml --kernel random-walk --decay 0.1 --steps 3 -o K.npy")[0] == 0
    np.testing.assert_allclose(np.load("K.npy"), kernels.RandomWalk(0.1, steps=3)([graph]))


def test_a_second_file_gives_the_columns(gram, tmp_path):
    assert gram(f"y.csv x.fasta {WD} -o K.csv")[0] == 0
    top, row = csv.reader((tmp_path / "K.csv").read_text().splitlines())
    assert (top, row[0]) == (["", "'=one label=N", "two label=EI", "three label=N"], "four")
    assert list(map(float, row[1:])) == kernels.WeightedDegree(3)(["GGGTACGTAC"], X)[0].tolist()
    assert gram(f"x.fasta {WD} -o K.csv --no-names")[0] == 0
    assert np.array_equal(np.loadtxt("K.csv", delimiter=","), kernels.WeightedDegree(3)(X))


def test_libsvm_numbers_classes_alike_for_training_and_test(gram, tmp_path):
    def labels(arguments):
        assert gram(f"{arguments} {WD} -o K.libsvm")[0] == 0
        return [line.split()[0] for line in (tmp_path / "K.libsvm").read_text().splitlines()]

    assert labels("x.fasta") == ["2", "1", "2"]
    assert labels("y.csv x.fasta") == ["2"]
    (tmp_path / "labels.txt").write_text("+1\n-1\n\n0.5\n")
    assert labels("x.fasta --labels labels.txt") == ["1", "-1", "0.5"]
    assert "Every label is 0" in gram(f"short.fasta {WD} -o K.libsvm")[1]


def test_headers_as_labels(gram, tmp_path):
    def labels(*headers):
        (tmp_path / "h.fa").write_text("".join(f">{header}\nACGT\n" for header in headers))
        _, _, err = gram(f"h.fa {WD} --header-labels -o K.svm")
        return err or [line.split()[0] for line in (tmp_path / "K.svm").read_text().splitlines()]

    assert labels(1, 0, -2.5) == ["1", "0", "-2.5"]
    assert labels("pos", "neg", "pos") == ["2", "1", "2"]
    assert "all differ" in labels("seq1", "seq2", "seq3")
    assert "all differ" in labels("seq0", *(f"seq{n}" for n in range(20)))
    assert "record 2" in labels(1, "", 0)


@pytest.mark.parametrize("terminal", [True, False])
def test_a_long_run_shows_progress_only_on_a_terminal(gram, monkeypatch, terminal):
    monkeypatch.setattr("sys.stderr.isatty", lambda: terminal)
    monkeypatch.setattr(import_module("psdverify.cli.gram"), "_QUIET_SECONDS", -1)
    code, out, err = gram(f"x.fasta {WD} -o K.npy --block-size 1 --json")
    assert (code, json.loads(out)["blocks"]) == (0, 6)
    assert "100%" in err if terminal else not err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("x.fasta", "--kernel is needed"),
        ("x.fasta --kernel rbf", "'rbf' is unknown"),
        ("x.fasta --kernel spectrum", "needs --degree"),
        (f"x.fasta {WD} --decay 0", "no use for --decay"),
        ("x.fasta --kernel spectrum -k 2 --shift 1=0.1", "no use for --shift"),
        ("x.fasta --kernel spectrum -k 2 --positions ramp", "no use for --positions"),
        ("x.fasta --kernel spectrum -k 2 --length 10", "no use for --length"),
        ("x.fasta --kernel shifted --table nowhere", "BLOSUM62"),
        ("x.fasta --kernel shifted --table y.csv", "NCBI"),
        ("t.ptb --kernel subset-tree --column 1", "are for sequences"),
        (f"x.fasta {WD} --unordered", "is for trees"),
        (f"x.fasta {WD} --labels y.csv", "for LIBSVM"),
        (f"x.fasta short.fasta {WD}", "record 1 of short.fasta ('tiny one') has length 4"),
        (f"x.fasta short.fasta {WD}", "--align left"),
        (f"x.fasta {WD} --shift 1=2", "--allow-indefinite"),
        (f"absent.fasta {WD}", "absent.fasta"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(gram, tmp_path, arguments, message):
    code, _, err = gram(f"{arguments} -o K.npy")
    assert code == 2
    assert message in err
    assert not list(tmp_path.glob("*K.npy*"))


def test_an_input_is_never_overwritten(gram, tmp_path):
    before = (tmp_path / "y.csv").read_text()
    assert "overwrite" in gram(f"x.fasta y.csv {WD} -o ./y.csv")[2]
    assert (tmp_path / "y.csv").read_text() == before


@pytest.mark.parametrize(
    ("label", "message"), [("NA", "missing value"), ("?", "mix numbers"), ("10,5", "decimal comma")]
)
def test_targets_never_turn_into_classes(gram, tmp_path, label, message):
    (tmp_path / "z.csv").write_text(f"sequence;label\nACGT;2.5\nACGA;{label}\n")
    code, _, err = gram(f"z.csv {WD} -o K.libsvm")
    assert code == 2
    assert message in err


def test_an_interrupted_run_says_how_to_resume(gram, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr("psdverify.scale.schedulers.compute_block", interrupt)
    code, _, err = gram(f"x.fasta {WD} -o K.npy")
    assert code == 130
    assert "again to resume" in err


def test_an_open_verdict_is_reported(run, tmp_path):
    (trees := tmp_path / "trees.ptb").write_text("(a b)\n(c (a b))\n")
    command = "gram", trees, "--kernel=shifted-subtree", "--by=preorder", "-o", tmp_path / "K.npy"
    assert "not proved PSD" in run(*command, "--shift", "1=1")[1]
    assert "pass --allow-indefinite" in run(*command, "--shift", "1=2")[2]
    assert "not proved PSD" not in run(*command, "--shift", "1=1/4")[1]
    trees.write_text("(a b)\n(b)\n")  # Two levels allow more than deep trees do.
    assert "not proved PSD" not in run(*command, "--by=depth", "--shift", "1=0.9")[1]


def test_the_output_spares_every_file_of_a_graph_set(run, tmp_path):
    (edges := tmp_path / "G_A.txt").write_text("1, 2\n2, 1\n")
    (tmp_path / "G_graph_indicator.txt").write_text("1\n1\n")
    arguments = "--kernel=random-walk", "--decay=0.1", "--format=csv", "-o"
    assert run("gram", tmp_path, *arguments, tmp_path / "K.txt")[0] == 0
    assert run("gram", tmp_path, *arguments, edges)[0] == 2
    assert edges.read_text() == "1, 2\n2, 1\n"


@pytest.mark.parametrize(
    ("files", "labels", "message"),
    [
        ("y.csv x.fasta", "pos\n", "as in the training file"),
        ("x.fasta", "a,1\nb,0\nc,1\n", "several columns"),
        ("x.fasta", "a\tpos\nb\tneg\nc\tpos\n", "several columns"),
        ("x.fasta", "pos\nNA\nneg\n", "missing value"),
    ],
)
def test_a_labels_file_never_gives_other_classes(gram, tmp_path, files, labels, message):
    (tmp_path / "labels.txt").write_text(labels)
    code, _, err = gram(f"{files} {WD} --labels labels.txt -o K.libsvm")
    assert code == 2
    assert message in err


def test_unordered_trees(gram, tmp_path):
    (tmp_path / "t.nwk").write_text("((a,b),c);\n(c,(b,a));\n")
    for option, alike in ("", False), ("--unordered", True):
        assert gram(f"t.nwk --kernel subset-tree {option} -o K.npy")[0] == 0
        assert (np.ptp(np.load("K.npy")) == 0) == alike


def test_edge_weights_under_another_name(gram):
    nx.write_graphml(nx.Graph([(0, 1, {"Weight": 3.0})]), "g.graphml")
    walks = "g.graphml --kernel random-walk --decay 1 --steps 1 -o K.npy"
    assert "--edge-weight Weight to use it, or --edge-weight none" in gram(walks)[2]
    for name, weight in ("Weight", 3), ("none", 1):
        assert gram(f"{walks} --edge-weight {name}")[0] == 0
        assert np.load("K.npy")[0, 0] == pytest.approx(2**2 + (2 * weight) ** 2)

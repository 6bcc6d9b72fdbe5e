import json

import pytest

SOURCE = """
import math
print("loading")
WORDS = ["a", "ab", "abc"]
def tanh(x, y): return math.tanh(x[0] * y[0])
def shorter(x, y): return min(len(x), len(y))
def longer(x, y): return max(len(x), len(y))
def broken(x, y): return None
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text(SOURCE)
    monkeypatch.chdir(tmp_path)


def test_a_refutation_is_printed_saved_and_replayed(run):
    code, out, _ = run("falsify", "mine:tanh", "--vectors", 1, "--low", 0, "--save", "proof.json")
    assert code == 1
    assert out.startswith("Not PSD")
    assert "c @ K @ c" in out
    assert "recorded values only" in run("replay", "proof.json")[1]


@pytest.mark.parametrize(
    "domain",
    ["--strings AB", "--series", "--sets 6", "--trees AB", "--graphs", "--domain mine.py:WORDS"],
)
def test_each_domain(run, domain):
    for name, wanted in (("longer", (1, "not_psd")), ("shorter", (3, "undecided"))):
        code, out, _ = run("falsify", f"mine.py:{name}", *domain.split(), "--budget=3000", "--json")
        assert (code, json.loads(out)["status"]) == wanted


def test_a_class_is_built_with_its_defaults(run):
    assert run("falsify", "sklearn.gaussian_process.kernels:ExpSineSquared", "--vectors=2")[0] == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("mine.py:tanh", "exactly one"),
        ("mine.py:tanh --series --graphs", "exactly one"),
        ("mine.py:tanh --vectors 0", "dim must"),
        ("mine.py:tanh --vectors 1 --max-size 3", "do not apply"),
        ("mine.py:tanh --sets 3 --low 0", "do not apply"),
        ("mine --series", "module:name"),
        ("absent:k --series", "No module"),
        ("mine.py:absent --series", "absent"),
        ("mine.py:broken --series", "returned None"),
        ("mine.py:tanh --vectors 1 --save mine.py", "mine.py"),
    ],
)
def test_bad_input(run, tmp_path, arguments, message):
    code, _, err = run("falsify", *arguments.split())
    assert code == 2
    assert message in err
    assert (tmp_path / "mine.py").read_text() == SOURCE


def test_a_named_alphabet_is_not_taken_for_its_letters(run, tmp_path):
    source = "def k(x, y): return sum((a == b) + 2 * ({a, b} == set('GT')) for a, b in zip(x, y))"
    (tmp_path / "wobble.py").write_text(source)
    assert run("falsify", "wobble.py:k", "--strings", "dna", "--budget", 5000)[0] == 1

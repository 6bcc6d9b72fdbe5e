import ast
import copy
import json
import sys
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import psdverify as pv
from psdverify import kernels, profiles, proof
from tests.oracles.weights import dense, is_psd
from tests.proof.documents import document_of, replay_document
from tests.theory import strategies as some

STORED = Path(__file__).parent / "version1"
TINY = Fraction(1, 10**40)


def test_the_checker_imports_only_itself_and_the_standard_library():
    for file in Path(proof.__file__).parent.glob("*.py"):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            for name in [node.module] if isinstance(node, ast.ImportFrom) else names:
                is_own = name.startswith("psdverify.proof")
                assert is_own or name.split(".")[0] in sys.stdlib_module_names, (file.name, name)


@pytest.mark.parametrize("file", sorted(STORED.glob("*.json")), ids=lambda file: file.stem)
def test_stored_proofs_replay_and_their_opposites_do_not(file):
    document = json.loads(file.read_text())
    assert pv.replay(file).status == document["status"]
    document["status"] = "psd" if document["status"] == "not_psd" else "not_psd"
    with pytest.raises(ValueError, match="not a valid proof"):
        replay_document(document)


@settings(max_examples=200)
@given(some.positions(max_size=4), some.shifts(), st.data())
def test_altered_weights_replay_only_if_the_claim_is_still_true(positions, shifts, data):
    document = document_of(pv.verify(pv.Weights(positions, shifts)))
    change = data.draw(st.sampled_from([TINY, -TINY]) | some.fractions(-3, 3))
    if data.draw(st.booleans()):
        positions[data.draw(st.integers(0, len(positions) - 1))] += change
    else:
        shifts[shift] = shifts.get(shift := data.draw(st.integers(1, 4)), 0) + change
    document["claim"]["positions"] = list(map(str, positions))
    document["claim"]["shifts"] = {str(s): str(weight) for s, weight in shifts.items()}
    if is_psd(dense(positions, shifts)) != (document["status"] == "psd"):
        with pytest.raises(ValueError, match="not a valid proof"):
            replay_document(document)


def places(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from places(item, (*path, key))


def altered(document, path, value):
    owner = document = copy.deepcopy(document)
    for key in path[:-1]:
        owner = owner[key]
    if value is ...:
        del owner[path[-1]]
    else:
        owner[path[-1]] = value
    return document


JUNK = [..., None, 0, -1, 3, 10**30, 1.5, True, "0", "-1", "1/0", "1e9", "x", [], {}, [[]], ["1"]]


@pytest.mark.parametrize("file", sorted(STORED.glob("*.json")), ids=lambda file: file.stem)
def test_damage_anywhere_gives_a_value_error_or_a_true_claim(file):
    document, rejected = json.loads(file.read_text()), 0
    for path in list(places(document))[1:70]:
        for value in JUNK:
            try:
                verdict = replay_document(altered(document, path, value))
            except ValueError:
                rejected += 1
            else:
                assert verdict.status == document["status"]
    assert rejected > 100


@pytest.mark.parametrize(
    ("true", "false"),
    [
        (pv.Weights([1, 1], {1: 1}), {"1": str(1 + TINY)}),
        (pv.Weights([1, 1], {1: 1 - TINY}), {"1": str(1 + TINY)}),
        (pv.Weights([1, 1], {1: "0.9"}), {"1": str(1 + TINY)}),
        (pv.Weights([1, 1], {1: 1 + TINY}), {"1": "1"}),
        (pv.Weights([1] * 70, {1: "1/4", 66: "1/4"}), {"1": "0.51"}),
        (pv.Weights(None, {1: "1/2"}), {"1": str(Fraction(1, 2) + TINY)}),
        (pv.Weights(None, profiles.shogun(2)), {"1": "1", "2": "1/4"}),
        (pv.Weights(None, {1: "0.6"}), {"1": "1/2"}),
    ],
)
def test_no_altered_evidence_supports_a_false_claim(true, false):
    document = altered(document_of(pv.verify(true)), ("claim", "shifts"), false)
    for path in places(document["evidence"], ("evidence",)):
        for value in JUNK:
            with pytest.raises(ValueError, match="not a valid proof"):
                replay_document(altered(document, path, value))


@pytest.mark.parametrize(
    ("kernel", "scope", "path", "value"),
    [
        (
            kernels.WeightedDegree(2, [1, 1], shifts={1: "7/5"}),
            (2, "AC"),
            ["alphabet"],
            list("ACG"),
        ),
        (kernels.WeightedDegree(2, [1, 1], shifts={1: "7/5"}), (2, "AC"), ["alphabet"], None),
        (
            kernels.WeightedDegree(2, [1, 1], shifts={1: "7/5"}),
            (2, "ACG"),
            ["alphabet"],
            list("AC"),
        ),
        (kernels.WeightedDegree(1, shifts={1: "0.6"}), (3, "AC"), ["length"], 9),
        (kernels.WeightedDegree(1, shifts={1: "0.6"}), (3, "AC"), ["length"], None),
        (kernels.WeightedDegree(1, shifts={1: "0.6"}), (9, "AC"), ["alphabet"], ["A"]),
        (kernels.WeightedDegree(1, shifts={1: "0.6"}), (9, "AC"), ["alphabet"], ["A", "A"]),
        (kernels.Spectrum(2), (None, None), ["formula", "parameters", "betas"], ["1", "-1"]),
        (
            kernels.ShiftedSubtree(shifts={1: 1}),
            (3, None),
            ["formula", "parameters", "by"],
            "preorder",
        ),
        (
            kernels.CodonImproved([1, 1], "0.1", 2, 1),
            (6, "ACG"),
            ["formula", "parameters", "d1"],
            "1",
        ),
        (
            kernels.CodonImproved([1, 1], "0.1", 2, 1),
            (6, "ACG"),
            ["formula", "parameters", "confined"],
            True,
        ),
        (
            kernels.CodonImproved([1, 1, 1], "0.1", 2, 1, confined=True),
            (8, "ACG"),
            ["formula", "parameters", "confined"],
            False,
        ),
    ],
)
def test_a_kernel_proof_does_not_stretch_to_a_false_claim(kernel, scope, path, value):
    document = document_of(pv.verify(kernel, length=scope[0], alphabet=scope[1]))
    assert replay_document(document).status != "undecided"
    with pytest.raises(ValueError, match="not a valid proof"):
        replay_document(altered(document, ("claim", *path), value))


@pytest.mark.parametrize(
    "text", ["", "{", "[]", "null", "[" * 10**5, '{"format": "psdverify-proof", "version": 2}']
)
def test_a_file_that_is_no_proof(tmp_path, text):
    (tmp_path / "proof.json").write_text(text)
    with pytest.raises(ValueError, match="not a valid proof"):
        pv.replay(tmp_path / "proof.json")


def test_a_repeated_key_is_rejected(tmp_path):
    text = json.dumps(document_of(pv.verify(pv.Weights([1, 1], {1: "1/2"}))))
    (tmp_path / "proof.json").write_text(text.replace('"shifts": {', '"shifts": {"1": "9", '))
    with pytest.raises(ValueError, match="repeated"):
        pv.replay(tmp_path / "proof.json")


def test_a_failed_save_keeps_the_old_file(tmp_path, monkeypatch):
    def half_written(path, text, **_):
        path.write_bytes(text[:10].encode())
        raise OSError("disk full")

    (target := tmp_path / "proof.json").write_text("old")
    monkeypatch.setattr(Path, "write_text", half_written)
    with pytest.raises(OSError, match="disk full"):
        pv.verify(pv.Weights([1])).save(target)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_text_in_a_verdict_stays_text_in_html():
    html = pv.Verdict("undecided", "<script>", "a & b")._repr_html_()
    assert "<script>" not in html
    assert "a &amp; b" in html


@pytest.mark.parametrize(
    "kernel",
    [
        kernels.Lift(list, position=len, shifts={1: "9/10"}),
        kernels.ShiftedSubtree(shifts={1: "9/10"}),
    ],
)
def test_a_bound_on_positions_does_not_pass_through_the_algebra(kernel, tmp_path):
    assert pv.verify(kernel.normalized(), length=2).status == "undecided"
    pv.verify(kernel, length=2).save(path := tmp_path / "proof.json")
    assert "positions up to 2" in pv.replay(path).covers
    proof = json.loads(path.read_text())
    part = proof["claim"]["formula"]
    proof["claim"]["formula"] = {"name": "Normalized", "parameters": {}, "parts": [part]}
    proof["evidence"] = {"rule": "parts", "parts": [proof["evidence"]]}
    path.write_text(json.dumps(proof))
    with pytest.raises(ValueError):
        pv.replay(path)

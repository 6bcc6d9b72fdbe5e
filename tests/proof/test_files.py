import copy
import json
from fractions import Fraction
from importlib import import_module
from pathlib import Path
from pkgutil import walk_packages

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import psdverify as pv
from psdverify import kernels, profiles, proof
from psdverify.proof.derivation import Deferred, Derivation, Rule, Step
from psdverify.proof.matrices.dominance import Dominance
from psdverify.proof_file.encoding import kind_of
from psdverify.terms.base import Claim, Rows
from psdverify.terms.weights import Coefficients
from tests.oracles.weights import dense, is_psd
from tests.proof.documents import STORED, document_of, name_of, replay_document, replayed
from tests.theory import strategies as some

TINY = Fraction(1, 10**40)


@pytest.mark.parametrize("file", STORED, ids=name_of)
def test_stored_proofs_replay_and_their_opposites_do_not(file):
    document = json.loads(file.read_text())
    verdict = pv.replay(file)
    assert verdict.status == document["status"]
    assert replayed(verdict).reason == verdict.reason
    document["status"] = "psd" if document["status"] == "not_psd" else "not_psd"
    with pytest.raises(ValueError, match="not a valid proof"):
        replay_document(document)


def test_each_rule_occurs_in_a_stored_proof():
    """The name and the fields of a rule are part of the format, which these files hold still."""
    for module in walk_packages(proof.__path__, "psdverify.proof."):
        import_module(module.name)
    stored = "".join(file.read_text() for file in STORED)
    rules = (rule for rule in descendants(Rule) if "check" in vars(rule))
    assert [kind for kind in map(kind_of, rules) if f'"{kind}"' not in stored] == []


def descendants(parent):
    return [rule for child in parent.__subclasses__() for rule in (child, *descendants(child))]


@settings(max_examples=200)
@given(some.positions(max_size=4), some.shifts(), st.data())
def test_altered_weights_replay_only_if_the_claim_is_still_true(positions, shifts, data):
    document = document_of(pv.verify(pv.Weights(positions, shifts)))
    change = data.draw(st.sampled_from([TINY, -TINY]) | some.fractions(-3, 3))
    if data.draw(st.booleans()):
        positions[data.draw(st.integers(0, len(positions) - 1))] += change
    else:
        shifts[shift] = shifts.get(shift := data.draw(st.integers(1, 4)), 0) + change
    stated = document["claim"]["term"]["coefficients"]
    stated["positions"] = list(map(str, positions))
    stated["shifts"] = [[s, str(weight)] for s, weight in shifts.items()]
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


COEFFICIENTS = ("claim", "term", "coefficients")
FORMULA = ["term", "term"]
JUNK = [..., None, 0, -1, 3, 10**30, 1.5, True, "0", "-1", "1/0", "1e9", "x", [], {}, [[]], ["1"]]


@pytest.mark.parametrize("file", STORED, ids=name_of)
def test_damage_anywhere_gives_a_value_error_or_a_true_claim(file):
    document, rejected = json.loads(file.read_text()), 0
    for path in list(places(document))[1:50]:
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
        (pv.Weights([1] * 70, {1: "1/4", 66: "1/4"}), {"1": "9/10", "66": "1/4"}),
        (pv.Weights(None, {1: "1/2"}), {"1": str(Fraction(1, 2) + TINY)}),
        (pv.Weights(None, profiles.shogun(2)), {"1": "1", "2": "1/4"}),
        (pv.Weights(None, {1: "0.6"}), {"1": "1/2"}),
    ],
)
def test_no_altered_evidence_supports_a_false_claim(true, false):
    shifts = [[int(shift), weight] for shift, weight in false.items()]
    document = altered(document_of(pv.verify(true)), (*COEFFICIENTS, "shifts"), shifts)
    # It must be the evidence that fails, and not the reading of the claim.
    opposite = pv.verify(pv.Weights(true.positions, false))
    assert (
        replay_document(document_of(opposite) | {"claim": document["claim"]}).status
        != document["status"]
    )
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
            ["domain", "alphabet"],
            list("ACG"),
        ),
        (
            kernels.WeightedDegree(2, [1, 1], shifts={1: "7/5"}),
            (2, "AC"),
            ["domain", "alphabet"],
            None,
        ),
        (
            kernels.WeightedDegree(2, [1, 1], shifts={1: "7/5"}),
            (2, "ACG"),
            ["domain", "alphabet"],
            list("AC"),
        ),
        (kernels.WeightedDegree(1, shifts={1: "0.6"}), (3, "AC"), ["domain", "length"], 9),
        (kernels.WeightedDegree(1, shifts={1: "0.6"}), (3, "AC"), ["domain", "length"], None),
        (kernels.WeightedDegree(1, shifts={1: "0.6"}), (9, "AC"), ["domain", "alphabet"], ["A"]),
        (
            kernels.WeightedDegree(1, shifts={1: "0.6"}),
            (9, "AC"),
            ["domain", "alphabet"],
            ["A", "A"],
        ),
        (kernels.Spectrum(2), (None, None), [*FORMULA, "weights"], ["1", "-1"]),
        (
            kernels.ShiftedSubtree(shifts={1: 1}),
            (3, None),
            [*FORMULA, "base", "by"],
            "preorder",
        ),
        (
            kernels.CodonImproved([1, 1], "0.1", 2, 1),
            (6, "ACG"),
            [*FORMULA, "d1"],
            1,
        ),
        (
            kernels.CodonImproved([1, 1], "0.1", 2, 1),
            (6, "ACG"),
            [*FORMULA, "confined"],
            True,
        ),
        (
            kernels.CodonImproved([1, 1, 1], "0.1", 2, 1, confined=True),
            (8, "ACG"),
            [*FORMULA, "confined"],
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
    (tmp_path / "proof.json").write_text(
        text.replace('"shifts": [', '"shifts": [[1, "9"]], "shifts": [')
    )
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
    proof["claim"]["domain"] = {"kind": "base.Inputs", "length": 2, "alphabet": None}
    with pytest.raises(ValueError, match="not a valid proof"):
        replay_document(proof)


def test_a_version_1_bound_on_positions_does_not_pass_through_the_algebra():
    formula = {"name": "ShiftedSubtree", "parameters": {"by": "depth"}, "weights": flat("9/10")}
    evidence = {"rule": "coefficients", "matrix": {"kind": "dominance"}}
    assert "positions up to 2" in replay_document(version1(formula, 2, "psd", evidence)).covers
    normalized = {"name": "Normalized", "parameters": {}, "parts": [formula]}
    with pytest.raises(ValueError, match="every length"):
        replay_document(version1(normalized, 2, "psd", {"rule": "parts", "parts": [evidence]}))


def flat(weight, count=1):
    return {"positions": None, "shifts": {str(shift): weight for shift in range(1, count + 1)}}


def version1(formula, length, status, evidence):
    claim = {"kind": "kernel", "formula": formula, "length": length, "alphabet": None}
    return {
        "format": "psdverify-proof",
        "version": 1,
        "status": status,
        "claim": claim,
        "evidence": evidence,
    }


@pytest.mark.parametrize("kind", ["dominance", "elimination"])
def test_a_small_proof_is_refused_before_it_takes_long(kind):
    formula = {
        "name": "WeightedDegree",
        "parameters": {"betas": ["1"]},
        "weights": flat("1/999", 99),
    }
    evidence = {"rule": "coefficients", "matrix": {"kind": kind}}
    with pytest.raises(ValueError, match="work limit"):
        replay_document(version1(formula, 10**7, "psd", evidence))


def test_flat_weights_are_summed_without_visiting_each_position():
    table = {"table": [["-1"]], "letters": ["A"]}
    formula = {"name": "Shifted", "parameters": table, "weights": flat("1", 100)}
    vector = {"kind": "vector", "indices": [0], "values": ["1"]}
    proof = version1(formula, 10**7, "not_psd", {"rule": "constant_strings", "matrix": vector})
    assert replay_document(proof).witness.value == -(201 * 10**7 - 10_100)


def test_a_high_power_is_saved_and_replayed():
    verdict = pv.verify(kernels.CodonImproved([1, 1], 0.1, d1=100_000, d2=1))
    assert replayed(verdict).status == "not_psd"


def test_a_proof_that_would_not_replay_is_not_saved(tmp_path):
    claim = Claim(Coefficients(2, None, ((1, 2),)), Rows(), "psd")
    slip = Derivation(claim, Deferred("a slip", lambda: Step(Dominance())))
    with pytest.raises(ValueError, match="would not replay"):
        pv.Verdict.of(slip, "").save(tmp_path / "proof.json")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("confined", [False, True])
def test_a_short_version_1_refutation_of_the_greatest_length(confined):
    parameters = {"window": ["1"] * 4, "shift_weight": "9", "d1": "1", "d2": "1"}
    formula = {"name": "CodonImproved", "parameters": {**parameters, "confined": confined}}
    vector = {"kind": "vector", "indices": [0, 3], "values": ["-1", "1"]}
    proof = version1(formula, 10**7, "not_psd", {"rule": "summed", "matrix": vector})
    assert replay_document(proof).status == "not_psd"

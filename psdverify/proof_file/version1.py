"""Restates a version 1 proof as a claim and a step, which are then checked like any others."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

from psdverify.proof.closure.definition import Definition
from psdverify.proof.closure.inner_product import InnerProduct
from psdverify.proof.closure.mapping import Mapping
from psdverify.proof.closure.pointwise import Pointwise
from psdverify.proof.codon.confined_window import ConfinedWindow
from psdverify.proof.codon.five_strings import FiveStrings
from psdverify.proof.codon.summed_windows import SummedWindows
from psdverify.proof.codon.unshifted import Unshifted
from psdverify.proof.derivation import Rule, Step
from psdverify.proof.lifts.constant_strings import ConstantStrings
from psdverify.proof.lifts.deep_leaves import DeepLeaves
from psdverify.proof.lifts.differences import Differences
from psdverify.proof.lifts.lemma1 import Lemma1
from psdverify.proof.lifts.mutations import Mutations
from psdverify.proof.lifts.spans import Spans
from psdverify.proof.matrices.basis import Basis
from psdverify.proof_file.encoding import Json, read, read_step
from psdverify.terms import closure, lifts
from psdverify.terms.base import Claim, Inputs, Rows, Term, UpToPosition
from psdverify.terms.checks import ProofError
from psdverify.terms.codon import Codon
from psdverify.terms.matrices import Given, plain
from psdverify.terms.numerals import read_number
from psdverify.terms.samples import Sample
from psdverify.terms.weights import Coefficients

#: For each kind of claim, the rule that each kind of evidence on a matrix has become.
_ON_BANDS = {
    "vector": "matrices.Vector",
    "dominance": "matrices.Dominance",
    "elimination": "matrices.Elimination",
    "factor": "matrices.Factor",
    "symbol_point": "weights.SymbolPoint",
    "symbol_factor": "weights.SymbolFactor",
}
_ON_GIVEN = {
    "vector": "matrices.GivenVector",
    "dominance": "matrices.GivenDominance",
    "asymmetry": "matrices.Asymmetry",
}
_ON_SAMPLES = {"vector": "samples.RecordedForm", "asymmetry": "samples.RecordedAsymmetry"}

#: The kernels that are inner products: their features, and their parameters.
_FEATURES = {
    "Spectrum": ("the counts of words", "betas"),
    "Subsequence": ("the weighted counts of subsequences", "betas decay"),
    "SubsetTree": ("the weighted counts of subset trees", "decay match"),
    "Matching": ("the indicators of values", ""),
    "RandomWalk": ("the counts of walks, wherever the series converges", "decay series steps"),
    "Fisher": ("the transformed scores", ""),
    "Diffusion": ("the entries of a symmetric matrix's exponential", "beta"),
    "LocalityImproved": ("the products of matches within windows", "window d1 d2"),
    "ScoredLocality": ("the products of scores within windows", "window d1 d2"),
}
_LIFTS = {
    "Shifted": "table letters",
    "WeightedDegree": "betas",
    "ShiftedSubsequence": "betas",
    "ShiftedSubtree": "by",
    "Lift": "",
}


def upgrade(status: Any, claim: Json, evidence: Json) -> tuple[Claim, Step]:
    """The claim and the step that a version 1 file states."""
    match claim["kind"]:
        case "weights":
            _only(claim, "kind positions shifts")
            term = lifts.Lift(_coefficients(claim), lifts.EveryCharacterKernel())
            rule = Lemma1() if status == "psd" else Differences()
            return Claim(term, Inputs(), status), Step(rule, [_leaf(evidence)])
        case "kernel":
            return _kernel_claim(status, _only(claim, "kind formula length alphabet"), evidence)
        case "matrix":
            matrix = read({"block": None, **claim, "kind": "matrices.Given"}, Given)
            return Claim(matrix, Rows(), status), _on_given(evidence)
        case "sample":
            sample = read({**claim, "kind": "samples.Sample"}, Sample)
            return Claim(sample, Rows(), status), _leaf(evidence, _ON_SAMPLES)
    raise ProofError(f"unknown kind of claim {claim['kind']!r:.40}")


def _only(record: Json, keys: str) -> Json:
    """The record, unless a reader could take another key in it for part of what was checked."""
    if unknown := record.keys() - keys.split():
        raise ProofError(f"unknown key {min(unknown)!r:.40}")
    return record


def _leaf(evidence: Json, rules: dict[str, str] = _ON_BANDS) -> Step:
    return read_step({**evidence, "kind": rules[evidence["kind"]], "premises": []})


def _on_given(evidence: Json) -> Step:
    if evidence["kind"] != "basis":
        return _leaf(evidence, _ON_GIVEN)
    _only(evidence, "kind rows null_vectors block")
    vectors = ((tuple(v["indices"]), _numbers(v["values"])) for v in evidence["null_vectors"])
    return Step(Basis(tuple(evidence["rows"]), tuple(vectors)), [_leaf(evidence["block"])])


def _numbers(texts: Any) -> Any:
    return read(texts, tuple[Fraction, ...])


def _count(text: Any) -> Any:
    return plain(read_number(text))


def _coefficients(weights: Json) -> Coefficients:
    positions = _numbers(weights["positions"])
    shifts = tuple((_count(s), read_number(w)) for s, w in weights["shifts"].items())
    return Coefficients(None if positions is None else len(positions), positions, shifts)


def _kernel_claim(status: Any, claim: Json, evidence: Json) -> tuple[Claim, Step]:
    formula, length = claim["formula"], claim.get("length")
    term, step = _kernel(formula, evidence)
    domain: Any = Inputs(length, read(claim.get("alphabet"), tuple[str, ...]))
    if isinstance(term, lifts.Lift) and not term.is_on_strings:
        domain = UpToPosition(length) if length else Inputs()
    return Claim(closure.Named(formula["name"], term), domain, status), Step(Definition(), [step])


def _kernel(formula: Json, evidence: Json) -> tuple[Term, Step]:
    name, given = formula["name"], formula["parameters"]
    if name in _FEATURES:
        features, keys = _FEATURES[name]
        _only(formula, "name parameters")
        _only(given, keys)
        weights = [*_numbers(given.get("betas") or given.get("window") or [])]
        weights += [read_number(given["decay"])] if "decay" in given else []
        return closure.Features(features, tuple(weights)), Step(InnerProduct())
    if name == "CodonImproved":
        _only(formula, "name parameters")
        counts = {key: _count(given[key]) for key in ("d1", "d2")}
        return read({**given, **counts, "kind": "codon.Codon"}, Codon), _on_codon(evidence)
    pairs = zip(formula.get("parts", ()), evidence.get("parts", ()), strict=True)
    inner = [_kernel(part, proof) for part, proof in pairs]
    parts, steps = tuple(part for part, _ in inner), [step for _, step in inner]
    if name in _LIFTS:
        _only(formula, "name parameters weights" + (" parts" if name == "Lift" else ""))
        coefficients = _coefficients(_only(formula["weights"], "positions shifts"))
        term = lifts.Lift(coefficients, _base(name, _only(given, _LIFTS[name]), parts))
        return term, _on_lift(term, evidence, steps)
    _only(formula, "name parameters parts")
    _only(given, {"Scaled": "factor", "Power": "exponent"}.get(name, ""))
    match name, parts:
        case "Sum", _:
            return closure.Sum(parts), Step(Pointwise(), steps)
        case "Product", _:
            return closure.Product(parts), Step(Pointwise(), steps)
        case "Scaled", [part]:
            factor = closure.Constant(read_number(given["factor"]))
            return closure.Product((factor, part)), Step(
                Pointwise(), [Step(InnerProduct()), *steps]
            )
        case "Power", [part]:
            return closure.Power(part, _count(given["exponent"])), Step(Pointwise(), steps)
        case "Normalized", [part]:
            return closure.Normalized(part), Step(Pointwise(), steps)
        case "Mapped", [part]:
            return closure.Pullback(part), Step(Mapping(), steps)
        case "Convolution", _:
            return closure.Convolution(parts), Step(Mapping(), steps)
    raise ProofError(f"unknown kernel {name!r:.40}")


def _base(name: str, given: Json, parts: tuple[Term, ...]) -> Any:
    if name == "Lift":
        (kernel,) = parts
        return lifts.Parts(kernel)
    if name == "ShiftedSubtree":
        return lifts.Subtrees(given["by"])
    if name != "Shifted":
        base = lifts.Words if name == "WeightedDegree" else lifts.Subsequences
        return base(_numbers(given["betas"]))
    if given["table"] is None:
        return lifts.Words()
    return lifts.Table(tuple(given["letters"]), tuple(map(_numbers, given["table"])))


def _on_lift(term: lifts.Lift, evidence: Json, parts: list[Step]) -> Step:
    own = [_leaf(evidence[key]) for key in ("matrix", "table") if key in evidence]
    own += map(_leaf, evidence.get("matrices", ()))
    necessary: Rule = Differences() if term.is_on_strings else DeepLeaves()
    if "letters" in evidence:
        necessary = Mutations(tuple(evidence["letters"]))
    rules = {
        "zero": Lemma1(),
        "coefficients": Lemma1(),
        "necessary": necessary,
        "constant_strings": ConstantStrings(),
        "spans": Spans(),
        "constant": Spans(),
        "span": Spans(evidence.get("span", 0)),
    }
    return Step(rules[evidence["rule"]], own + parts)


def _on_codon(evidence: Json) -> Step:
    if evidence["rule"] == "five_strings":
        return Step(FiveStrings(evidence["reach"]))
    if evidence["rule"] == "unshifted":
        return Step(Unshifted())
    rule = {"window": ConfinedWindow(), "summed": SummedWindows()}[evidence["rule"]]
    return Step(rule, [_leaf(evidence["matrix"])])

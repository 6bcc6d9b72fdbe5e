"""Proofs carry through the algebra. Refutations do not: another part may outweigh one."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from psdverify.proof.closure.definition import Definition
from psdverify.proof.closure.inner_product import InnerProduct
from psdverify.proof.closure.mapping import Mapping
from psdverify.proof.closure.pointwise import Pointwise
from psdverify.proof.derivation import Derivation, Rule
from psdverify.terms import closure
from psdverify.terms.base import Domain, Inputs, Term
from psdverify.theory.prover import (
    Finding,
    attempt,
    decide,
    find_witness,
    load_tactics,
    margin_of,
    natural_domain,
    tactic,
)
from psdverify.verdict import Witness


@tactic.register
def _named(term: closure.Named, domain: Domain) -> Finding:
    inner = decide(term.term, domain)
    if not inner.derivation:
        return inner
    return attempt(Definition(), term, domain, inner.derivation.claim.status, [inner])


@margin_of.register
def _named_margin(term: closure.Named, domain: Domain) -> Any:
    return margin_of(load_tactics(term.term), domain)


@natural_domain.register
def _named_domain(term: closure.Named, inputs: Inputs) -> Domain:
    return natural_domain(load_tactics(term.term), inputs)


@find_witness.register
def _named_witness(term: closure.Named, derivation: Derivation) -> Witness | None:
    return find_witness(term.term, derivation.premises[0])


@tactic.register
def _inner_product(term: closure.Features | closure.Constant, domain: Domain) -> Finding:
    finding = attempt(InnerProduct(), term, domain, "psd")
    if not finding.derivation:
        return finding
    if isinstance(term, closure.Constant):
        return replace(finding, reason="it is a constant that is not negative")
    return replace(finding, reason=f"it is an inner product of {term.features}, with weights ≥ 0")


@tactic.register
def _pointwise(
    term: closure.Sum | closure.Product | closure.Power | closure.Normalized, domain: Domain
) -> Finding:
    return _by_parts(Pointwise(), term, domain)


@tactic.register
def _mapping(term: closure.Pullback | closure.Convolution, domain: Domain) -> Finding:
    return _by_parts(Mapping(), term, domain)


def _by_parts(rule: Rule, term: Term, domain: Domain) -> Finding:
    finding = attempt(rule, term, domain, "psd")
    if finding.derivation:
        return replace(
            finding, reason="it is built from PSD kernels in a way that keeps them PSD", details={}
        )
    return part_failure(finding.premises[-1]) if finding.premises else finding


def part_failure(part: Finding) -> Finding:
    """Why a kernel stays open when a part of it is not proved."""
    if part.reason.startswith("a part "):
        return Finding(part.reason)
    fault = "is not PSD, which refutes only that part" if part.derivation else "is open"
    return Finding(f"a part {fault}: {part.reason}")

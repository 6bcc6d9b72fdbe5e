"""Decides a function of two strings from the polynomial that it traces."""

from __future__ import annotations

from itertools import product
from typing import Any

from psdverify.functions.no_verdict import NoVerdict
from psdverify.functions.strings import PLAIN
from psdverify.functions.tactics import decide_polynomial
from psdverify.functions.tracing import Tracer
from psdverify.proof.comparisons.trace import Trace
from psdverify.proof.derivation import Derivation, Step, check
from psdverify.search.domain import Domain
from psdverify.search.libraries import name_of
from psdverify.search.sequences import Strings
from psdverify.terms.base import Claim, letter_names
from psdverify.terms.comparisons import OwnStrings, Polynomial, Traced
from psdverify.verdict import Verdict

MAX_LENGTHS = 64
MAX_LETTERS = 1_000

_COMPARED_INPUTS = 12


def by_expansion(function: Any, domain: Domain, negative_type: bool) -> Verdict:
    """The verdict on all strings of the domain; raises ``NoVerdict`` if there is none."""
    if type(domain) is not Strings:  # A subclass may hold other strings.
        raise NoVerdict("the domain is not one of `domains.strings`")
    if len(domain.alphabet) > MAX_LETTERS:
        raise NoVerdict(f"the alphabet has more than {MAX_LETTERS:,} letters")
    if any(type(letter) not in PLAIN for letter in domain.alphabet):
        raise NoVerdict("its letters are not plain strings or numbers")
    tracer, sizes = Tracer(function, domain, negative_type), domain.sizes
    # A refutation at one length refutes them all, and needs one trace only.
    found = _decide(tracer, sizes[-1:])
    if len(sizes) > 1 and found.claim.status == "psd":
        proved = f"it is proved for length {sizes[-1]} alone, but"
        if len(sizes) > MAX_LENGTHS:
            raise NoVerdict(f"{proved} the domain has more than {MAX_LENGTHS} lengths")
        try:
            found = _decide(tracer, sizes)
        except NoVerdict as why:
            raise NoVerdict(f"{proved} for all lengths together {why}") from None
    from psdverify.explain.comparisons import reason

    verdict = Verdict.of(
        found, f"by expansion: {reason(found.premises[0])}", details={"route": "expansion"}
    )
    if verdict.status == "not_psd" and verdict.witness is not None:
        tracer.compare_on(verdict.witness.inputs[:_COMPARED_INPUTS])
    return verdict


def _decide(tracer: Tracer, sizes: range) -> Derivation:
    pieces = tuple(map(tracer.trace, product(sizes, sizes)))
    polynomial = Polynomial(letter_names(tracer.domain.alphabet), pieces, tracer.role != "kernel")
    found = decide_polynomial(polynomial, tracer.rounding)
    if tracer.role == "exponential" and found.claim.status != "psd":
        raise NoVerdict("minus its exponent does not have negative type, which refutes nothing")
    assert isinstance(found.claim.term, Polynomial)
    term = Traced(name_of(tracer.function), tracer.role, found.claim.term)
    return check(Claim(term, OwnStrings(), found.claim.status), Step(Trace(), [found]))

"""Our own kernels where the theory leaves them open, by expansion at one length."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from contextlib import suppress

from psdverify.functions.no_verdict import NoVerdict
from psdverify.functions.tactics import decide_polynomial
from psdverify.proof.closure.definition import Definition
from psdverify.proof.closure.restriction import Restriction
from psdverify.proof.comparisons.written_out import WrittenOut
from psdverify.proof.derivation import Derivation, Step, check
from psdverify.terms.base import DNA, Claim, Inputs, Term
from psdverify.terms.checks import ProofError, allowance
from psdverify.terms.closure import Named
from psdverify.terms.comparisons import Polynomial
from psdverify.terms.lifts import Lift
from psdverify.theory.prover import stated_domain
from psdverify.verdict import Verdict

_WORK = 6 * 10**6
_WORK_TO_WRITE = 10**6
#: A table may have been computed in floats, and what that does to it refutes nothing.
_TABLE_ROUNDING = 2.0**-46


def settle(
    verdict: Verdict, term: Term, length: int | None, alphabet: Sequence[Hashable] | None
) -> Verdict:
    """A verdict in place of this undecided one, if the kernel can be expanded; else the same."""
    domain = stated_domain(term, length, alphabet)
    with suppress(NoVerdict, ProofError):
        if isinstance(domain, Inputs):
            from psdverify.explain.comparisons import reason

            found, step = _derive(term, domain)
            whole = check(Claim(term, domain, found.claim.status), step)
            why = f"written out as a polynomial in comparisons of letters, {reason(found)}"
            return Verdict.of(whole, why, build_margin=verdict.build_margin)
    return verdict


def _derive(term: Term, domain: Inputs) -> tuple[Derivation, Step]:
    """The derivation for the kernel's polynomial, and the step that leads the kernel to it."""
    if isinstance(term, Named):
        found, step = _derive(term.term, domain)
        return found, Step(Definition(), [step])
    if domain.alphabet is None:  # Only a refutation then passes the check.
        found, step = _derive(term, narrower := Inputs(domain.length, DNA))
        return found, Step(Restriction(narrower), [step])
    with allowance(_WORK_TO_WRITE):
        (needed,) = WrittenOut().needs(Claim(term, domain, "psd"))
    assert isinstance(needed.term, Polynomial)
    has_table = isinstance(term, Lift) and hasattr(term.base, "rows")
    found = decide_polynomial(needed.term, _TABLE_ROUNDING * has_table, _WORK)
    return found, Step(WrittenOut(), [found])

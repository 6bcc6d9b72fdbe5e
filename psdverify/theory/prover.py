"""Decides a term: its tactic proposes a rule, and the checker says what that rule needs."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import partial, singledispatch
from typing import Any

from psdverify.proof.derivation import Derivation, Rule, derive
from psdverify.terms.base import Claim, Decided, Domain, Inputs, Status, Term, letter_names
from psdverify.terms.checks import ProofError
from psdverify.topics import load_topic
from psdverify.verdict import Json, Verdict, Witness, narrowest_domain
from psdverify.witnesses.base import witness_of


@dataclass(frozen=True)
class Finding:
    """A derivation and its reason in one line; without a derivation, the reason why not.

    ``premises`` are the claims that were decided on the way, which the next attempt may reuse.
    """

    reason: str
    derivation: Derivation | None = None
    premises: Sequence[Finding] = ()
    details: Json = field(default_factory=dict)

    @property
    def status(self) -> Status:
        """What the derivation establishes."""
        return self.derivation.claim.status if self.derivation else "undecided"

    def is_about(self, term: Term, domain: Domain) -> bool:
        """Whether it decides this term on this domain."""
        return self.derivation is not None and self.derivation.subject == (term, domain)


@singledispatch
def tactic(term: Any, domain: Any) -> Finding:
    """What can be shown of the term. ``theory/tactics/<topic>.py`` registers its terms."""
    return Finding(f"no proof is known for {term.describe()}: search with falsify()")


@singledispatch
def margin_of(term: Any, domain: Any) -> Any:
    """How far the term's shift weights may be scaled, or None. Registered as ``tactic`` is."""
    return None


@singledispatch
def natural_domain(term: Any, inputs: Inputs) -> Domain:
    """What a user's length and alphabet mean for this term. Registered as ``tactic`` is."""
    return inputs


@singledispatch
def find_witness(term: Any, derivation: Derivation) -> Witness | None:
    """A witness for a refutation that holds none of its own. Registered as ``tactic`` is."""
    return None


def load_tactics(term: Term) -> Term:
    """The term, once the tactics of its topic are registered."""
    load_topic("theory.tactics", term.topic())
    return term


def stated_domain(term: Term, length: int | None, alphabet: Sequence[Hashable] | None) -> Domain:
    """The term's ``natural_domain`` for a length and an alphabet as the user gave them."""
    inputs = Inputs(length, None if alphabet is None else letter_names(alphabet))
    return natural_domain(load_tactics(term), inputs)


def decide(term: Term, domain: Domain) -> Finding:
    """The finding of the term's tactic, which must be about this term and domain."""
    finding = tactic(load_tactics(term), domain)
    if finding.derivation and not finding.is_about(term, domain):
        raise AssertionError(f"the tactic for {type(term).__name__} answered another question")
    return finding


def attempt(
    rule: Rule, term: Term, domain: Domain, status: Decided, known: Sequence[Finding] = ()
) -> Finding:
    """Show the status by this rule. The premises that are not ``known`` are decided in turn.

    The reason is that of the first premise, or of whatever stopped the attempt.
    """
    premises: list[Finding] = []

    def establish(need: Claim) -> Derivation | None:
        reusable = (one for one in known if one.is_about(need.term, need.domain))
        premises.append(found := next(reusable, None) or decide(need.term, need.domain))
        return found.derivation if found.status == need.status else None

    try:
        derivation = derive(Claim(term, domain, status), rule, establish)
    except ProofError as error:
        return Finding(str(error))
    if not premises:
        return Finding("", derivation)
    cause = premises[0 if derivation else -1]
    return Finding(cause.reason, derivation, premises, cause.details if derivation else {})


def verify_term(
    term: Term, length: int | None = None, alphabet: Sequence[Hashable] | None = None
) -> Verdict:
    """Whether the kernel is PSD on all inputs of this length over this alphabet; None is any."""
    domain = stated_domain(term, length, alphabet)
    finding = decide(term, domain)
    if not (derivation := finding.derivation):
        covers, margin = term.covers(domain, "undecided"), partial(margin_of, term, domain)
        return Verdict("undecided", covers, finding.reason, build_margin=margin)

    def witness() -> Witness | None:
        if finding.status == "psd":
            return None
        return witness_of(derivation) or find_witness(term, derivation)

    margin = partial(margin_of, term, narrowest_domain(derivation))
    return Verdict.of(
        derivation,
        finding.reason,
        build_witness=witness,
        build_margin=margin,
        details=finding.details,
    )

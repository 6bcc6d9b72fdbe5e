"""Rules, the steps that are proposed with them, and the derivations that checking gives."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from operator import call
from typing import Any, get_type_hints

from psdverify.terms.base import Claim
from psdverify.terms.checks import allowance, require
from psdverify.terms.data import Data, fits


class Rule(Data):
    """One way to establish a claim. Its fields are its evidence."""

    def check(self, term: Any, domain: Any, status: Any) -> Sequence[Claim]:
        """The claims from which this one follows. Raises ``ProofError`` if a condition fails.

        The annotations of the arguments are conditions too, and ``needs`` enforces them.
        """
        raise NotImplementedError

    def needs(self, claim: Claim) -> Sequence[Claim]:
        """``check``, for a claim that this rule is about."""
        given = claim.term, claim.domain, claim.status
        applies = all(map(call, _scope(type(self).check), given))
        require(applies, f"the rule {type(self).__name__} does not apply to this claim")
        with allowance():
            return self.check(*given)


@cache
def _scope(check: Callable[..., Any]) -> list[Callable[[Any], bool]]:
    hints = get_type_hints(check, include_extras=True)
    return [fits(hints[name]) for name in ("term", "domain", "status")]


@dataclass(frozen=True)
class Step:
    """A proposal: a rule, and for each claim that it needs a step or a finished derivation."""

    rule: Rule
    premises: Sequence[Step | Derivation] = ()


@dataclass(frozen=True)
class Deferred:
    """Stands for evidence that is costly to write out, such as a Cholesky factor.

    The claim was decided outside the checker, in exact arithmetic or with a proved bound, for
    the given reason. ``build`` makes the step that the checker accepts. No file holds one.
    """

    reason: str
    build: Callable[[], Step]

    @cached_property
    def step(self) -> Step:
        """The evidence, built once."""
        return self.build()


@dataclass(frozen=True)
class Derivation:
    """An established claim. Only ``derive`` and ``check`` make one with a rule."""

    claim: Claim
    rule: Rule | Deferred
    premises: Sequence[Derivation] = ()

    @property
    def subject(self) -> tuple[Any, Any]:
        """The claim's term and domain, which have the types that its rule asks for."""
        return self.claim.term, self.claim.domain

    def resolved(self) -> Derivation:
        """This derivation, with its own evidence built and checked if that was deferred."""
        if not isinstance(self.rule, Deferred):
            return self
        with allowance(math.inf):  # The limit is for files, and this evidence is our own.
            return check(self.claim, self.rule.step)


def derive(
    claim: Claim, rule: Rule, establish: Callable[[Claim], Derivation | None]
) -> Derivation | None:
    """The claim by this rule, if ``establish`` derives each claim that the rule needs."""
    premises = []
    for need in rule.needs(claim):
        if (premise := establish(need)) is None:
            return None
        premises.append(check(need, premise))
    return Derivation(claim, rule, tuple(premises))


def check(claim: Claim, step: Step | Derivation) -> Derivation:
    """The derivation of the claim. Raises ``ProofError`` unless the step establishes it."""
    if isinstance(step, Derivation):
        require(step.claim == claim, "a premise is about another claim")
        return step
    with allowance():
        needed = step.rule.needs(claim)
        require(len(needed) == len(step.premises), "each premise needs its evidence")
        return Derivation(claim, step.rule, tuple(map(check, needed, step.premises)))

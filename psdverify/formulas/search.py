"""The search for a derivation. Tactics propose rules, and the rules say what is left to show."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import takewhile
from typing import TypeVar

import numpy as np

from psdverify.formulas.gram import is_plausible, setting_of
from psdverify.formulas.refuting import FOR_RANGES, LAST, OBSTRUCTING, POINTING, REFUTING, Tactic
from psdverify.formulas.tactics import PROVING
from psdverify.proof.derivation import Derivation, Rule, Step, check
from psdverify.proof.formulas.derivative import Derivative
from psdverify.proof.formulas.multiple import Multiple
from psdverify.proof.formulas.tools.memory import forgetting, memory
from psdverify.proof.formulas.tools.setting import Inputs, Setting
from psdverify.terms.base import Claim
from psdverify.terms.checks import BASE_WORK, portion
from psdverify.terms.formulas import Formula

#: Work is counted in the checker's units, so that no verdict depends on the machine's speed.
STEP_WORK = 1_500_000
SEARCH_WORK = 6_000_000
_DEPTHS = (2, 4, 6, 8, 11, 16)

Result = TypeVar("Result")


def attempt(call: Callable[[], Result], work: float = STEP_WORK) -> Result | None:
    """The result, or None if a condition fails or the work runs out."""
    try:
        with portion(work):
            return call()
    except (ValueError, RecursionError, ArithmeticError):
        return None


def _proposals(tactics: Iterable[Tactic], at: Setting, work: float) -> Iterator[Rule]:
    seen = set()
    for tactic in tactics:
        rules = iter(tactic(at))
        while (rule := attempt(partial(next, rules, None), work)) is not None:
            if rule not in seen:
                seen.add(rule)
                yield rule


class Prover:
    """Depth first, to growing depths. A goal that looks false in floats is not pursued."""

    def __init__(self) -> None:
        self.proved: dict[Claim, Step] = {}
        self.failed_at: dict[Claim, float] = {}
        self.tried: dict[Claim, list[tuple[Rule, Sequence[Claim]]]] = {}
        self.untried: dict[Claim, Iterator[Rule]] = {}

    def prove(self, claim: Claim, depth: int) -> Step | None:
        if claim in self.proved or self.failed_at.get(claim, 0) >= depth:
            return self.proved.get(claim)
        self.failed_at[claim] = depth  # Which also stops a claim from resting on itself.
        for rule, needed in self._options(claim):
            left = depth - (not isinstance(rule, Multiple | Derivative))
            premises = list(takewhile(bool, (self.prove(one, left) for one in needed)))
            if len(premises) == len(needed):
                self.proved[claim] = Step(rule, [one for one in premises if one])
                break
        return self.proved.get(claim)

    def _options(self, claim: Claim) -> Iterator[tuple[Rule, Sequence[Claim]]]:
        if claim not in self.tried:
            self.tried[claim] = []
            self.untried[claim] = _proposals(PROVING, setting_of(claim), STEP_WORK)
        yield from list(self.tried[claim])
        while (rule := next(self.untried[claim], None)) is not None:
            needed = attempt(partial(rule.needs, claim))
            if needed is not None and all(map(looks_true, needed)):
                self.tried[claim].append((rule, needed))
                if isinstance(rule, Multiple) and setting_of(claim).kernel.op == "*":
                    self.untried[claim] = iter(())  # Whatever else would do, does for the part.
                yield rule, needed


def looks_true(claim: Claim) -> bool:
    return bool(attempt(lambda: is_plausible(setting_of(claim))))


def prove(claim: Claim, work: float) -> Step | None:
    prover = Prover()
    with portion(work):
        return next(filter(None, (prover.prove(claim, depth) for depth in _DEPTHS)), None)


def refute(claim: Claim, tactics: Sequence[Tactic], work: float) -> Step | None:
    """By the first rule that these tactics propose and that holds."""
    with portion(work):
        for rule in _proposals(tactics, setting_of(claim), work / 2):
            needed = attempt(partial(rule.needs, claim), work / 2)
            premises = [refute(one, tactics, work / 2) for one in needed or []]
            if needed is not None and all(premises):
                return Step(rule, [one for one in premises if one])
    return None


def decide(term: Formula, domain: Inputs, work: float = SEARCH_WORK) -> Derivation | None:
    """A checked derivation of either status, or None. Each stage of the search gets this work."""
    valid, invalid = Claim(term, domain, "psd"), Claim(term, domain, "not_psd")
    work = work if term.parameters else SEARCH_WORK
    with memory(), np.errstate(all="ignore"):
        is_hopeful = looks_true(valid)
        obstruction = refute(invalid, OBSTRUCTING, STEP_WORK)
        nameless = None if obstruction else refute(invalid, LAST, STEP_WORK // 5)
        step = prove(valid, work) if is_hopeful and not (obstruction or nameless) else None
        claim = valid if step else invalid
        if term.parameters:
            step = step or obstruction or nameless or refute(invalid, FOR_RANGES, 2 * work)
        else:  # Points are the plainest evidence, so they are sought even after an obstruction.
            step = step or refute(invalid, POINTING, work) or obstruction
            step = step or refute(invalid, REFUTING, work) or nameless
    with forgetting():  # It is checked afresh, as a saved proof would be.
        return attempt(partial(check, claim, step), BASE_WORK) if step else None

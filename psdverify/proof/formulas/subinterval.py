"""What is PSD on an interval is PSD on a part of it."""

from __future__ import annotations

from psdverify.proof.derivation import Rule
from psdverify.proof.formulas.tools.boxes import Box, Sign
from psdverify.proof.formulas.tools.memory import memory
from psdverify.proof.formulas.tools.setting import constant, span_of
from psdverify.proof.formulas.tools.signs import holds
from psdverify.terms.base import Claim, Proved
from psdverify.terms.checks import require
from psdverify.terms.formulas import Formula, Line, Range
from psdverify.terms.formulas.expr import NAN


class Subinterval(Rule):
    #: The larger interval is all numbers above this one.
    start: str

    @memory()
    def check(self, term: Formula, domain: Line, status: Proved) -> list[Claim]:
        low = span_of(domain.span).low or NAN
        require(
            holds(low - constant(self.start), Sign.POSITIVE, Box()), "the interval starts sooner"
        )
        return [Claim(term, Line(Range(self.start, None, False, False)), status)]

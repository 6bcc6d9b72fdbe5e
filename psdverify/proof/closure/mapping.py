"""A kernel stays PSD after a map of its inputs, and so does Haussler's convolution of kernels.

Nothing is known of the images or the pieces, so each part must be PSD on all that it accepts.
"""

from __future__ import annotations

from psdverify.proof.derivation import Rule
from psdverify.terms.base import Claim, Domain, Inputs, Proved
from psdverify.terms.closure import Convolution, Pullback


class Mapping(Rule):
    def check(self, term: Pullback | Convolution, domain: Domain, status: Proved) -> list[Claim]:
        parts = term.parts if isinstance(term, Convolution) else [term.part]
        return [Claim(part, Inputs(), status) for part in parts]

"""By depth, C is necessary: paths that end in enough equal leaves make all else negligible."""

from __future__ import annotations

from psdverify.proof.derivation import Rule
from psdverify.terms.base import Claim, Inputs, Refuted, Rows, UpToPosition
from psdverify.terms.checks import require
from psdverify.terms.lifts import Lift, Subtrees


class DeepLeaves(Rule):
    def check(self, term: Lift, domain: Inputs | UpToPosition, status: Refuted) -> list[Claim]:
        require(term.base == Subtrees("depth"), "this holds only for subtrees by depth")
        # The paths need labels of their own, and have no one length.
        require(isinstance(domain, UpToPosition) or domain == Inputs(), "the trees must be free")
        return [Claim(term.block(domain), Rows(), status)]

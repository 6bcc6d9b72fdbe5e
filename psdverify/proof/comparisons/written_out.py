"""From one of our own kernels, at one length and on one alphabet, to its polynomial."""

from typing import Annotated

from psdverify.proof.derivation import Rule
from psdverify.terms.base import Claim, Decided, Inputs
from psdverify.terms.codon import Codon
from psdverify.terms.comparisons import OwnStrings, Polynomial
from psdverify.terms.lifts import Lift, Subsequences, Table
from psdverify.terms.literal import write_codon, write_subsequences, write_table

Writable = Codon | Annotated[Lift, lambda lift: isinstance(lift.base, Table | Subsequences)]
Stated = Annotated[Inputs, lambda inputs: inputs.length and inputs.alphabet]


class WrittenOut(Rule):
    """The kernel has the status of its definition, written as a polynomial in comparisons."""

    def check(self, term: Writable, domain: Stated, status: Decided) -> list[Claim]:
        assert domain.length and domain.alphabet
        letters = domain.alphabet
        if isinstance(term, Codon):
            piece = write_codon(term, domain.length)
        elif isinstance(term.base, Subsequences):
            piece = write_subsequences(term.block(domain), term.base)
        else:
            table = term.table_on(domain)
            piece, letters = write_table(term.block(domain), table), table.letters
        return [Claim(Polynomial(letters, (piece,)), OwnStrings(), status)]

"""Checks the M_m criterion, which decides the weighted-degree kernel over a given alphabet."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from itertools import accumulate

from psdverify.proof.band_evidence import Matrix, check_band, negative_form, read_vector
from psdverify.proof.fields import read_field, require, require_keys
from psdverify.proof.verdict import Json, Status, Witness
from psdverify.proof.weights_claim import StatedWeights
from psdverify.proof.witnesses import periodic_witness, span_witness

#: The limit on degree² × length × shifts.
MAX_SPAN_WORK = 5 * 10**7


def check_spans(
    weights: StatedWeights,
    betas: Sequence[Fraction],
    length: int,
    alphabet: Sequence[str],
    status: Status,
    evidence: Json,
) -> Callable[[], Witness | None] | None:
    """Raises unless the evidence shows the status. ``betas`` ends at the top order in use."""
    degree, rule = len(betas), evidence["rule"]
    blocks = [weights.matrix(length - n + 1) for n in range(1, degree + 1)]
    work = degree**2 * length * (len(blocks[0].offsets) + 1)
    require(work <= MAX_SPAN_WORK, "the matrices M_m are past the work limit")
    orders = [beta / len(alphabet) ** n for n, beta in enumerate(betas, 1)]
    up_to = [Fraction(0), *accumulate(orders)]

    def span_matrix(span: int) -> Matrix:
        def entry(column: int, offset: int) -> Fraction:
            total = Fraction(0)
            for back in range(min(column, degree - span) + 1):
                # The orders n ≥ span + back whose block Cₙ still holds this entry.
                top = min(degree, length - (column - back + offset))
                total += (up_to[top] - up_to[span + back - 1]) * blocks[0].entry(
                    column - back, offset
                )
            return total

        return Matrix(blocks[span - 1].size, blocks[span - 1].offsets, entry)

    if rule == "span":
        require_keys(evidence, "rule", "span", "matrix")
        span = read_field(evidence, "span", int)
        require(status == "not_psd" and 1 <= span <= degree, "the span does not refute")
        require(len(alphabet) > 1, "this refutation needs two letters")
        vector = read_vector(read_field(evidence, "matrix", dict), length - span + 1)
        form = negative_form(span_matrix(span), vector)
        return partial(span_witness, vector, form, length, alphabet, span, degree)
    pairs = zip(orders, blocks, strict=True)
    constant = sum((order * block.total() for order, block in pairs), Fraction(0))
    if rule == "constant":
        require_keys(evidence, "rule")
        require(status == "not_psd" and constant < 0, "the constant term does not refute")
        return partial(periodic_witness, constant, length, alphabet, degree)
    require_keys(evidence, "rule", "matrices")
    require(rule == "spans" and status == "psd", f"rule {rule!r:.40} does not show this status")
    require(constant >= 0, "the constant term is negative")
    matrices = read_field(evidence, "matrices", list)
    require(len(matrices) == (degree if len(alphabet) > 1 else 0), "each M_m needs its evidence")
    for span, own in enumerate(matrices, 1):
        check_band(span_matrix(span), "psd", own)
    return None

"""Guesses at where a verdict changes: the roots of the signs that a search could not settle."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial

from psdverify.formulas.search import attempt
from psdverify.proof.formulas.tools.algebra import polynomial
from psdverify.proof.formulas.tools.boxes import Box, Sign
from psdverify.proof.formulas.tools.pieces import roots
from psdverify.proof.formulas.tools.signs import holds, limit
from psdverify.terms.formulas.expr import NAN, ZERO, Expr, symbol

_MAX_DOUBTS = 80


def _in_parameters(e: Expr, box: Box, parameters: Box) -> Iterator[Expr]:
    """Expressions in the parameters alone whose signs bear on that of this one."""
    own = [one for one in box.variables if one not in parameters.variables and e.has(one)]
    if not own:
        yield e
    elif len(own) == 1 and (powers := polynomial(e, own[0])):
        used = [power for power in powers if power != ZERO]
        yield from (*used[:1], *used[-1:])
        if len(used) == 3:
            yield used[1] ** 2 - 4 * used[0] * used[2]
    elif len(own) == 1:
        span = box[own[0]]
        yield from (
            limit(e, own[0], end, side, box) for end, side in ((span.low, 1), (span.high, -1))
        )


def _roots(e: Expr, box: Box, parameters: Box) -> list[tuple[Expr, Expr]]:
    parts = (one for one in _in_parameters(e, box, parameters) if len(one.symbols) == 1)
    pairs = ((part, symbol(*part.symbols)) for part in parts)
    return [
        (name, root)
        for part, name in pairs
        if name in parameters.variables
        for root in roots(part, name)
    ]


def _is_plain(root: Expr) -> bool:
    """A long fraction is the rounded end of a ball."""
    numbers = (node.value for node in root.nodes() if node.value)
    return len(root.text) < 60 and all(number.denominator < 2**24 for number in numbers)


def thresholds(doubts: Iterable[tuple[Expr, Box]], parameters: Box) -> list[tuple[Expr, Expr]]:
    """Parameters and values in their closed spans, the most often met first."""
    names = {name for name, _ in parameters.spans}
    relevant = sorted(
        (one for one in doubts if one[0].symbols & names), key=lambda one: len(one[0].text)
    )
    counts: Counter[tuple[Expr, Expr]] = Counter()
    for e, box in relevant[:_MAX_DOUBTS]:
        counts.update(attempt(partial(_roots, e, box, parameters), 30_000) or [])

    def is_inside(name: Expr, root: Expr) -> bool:
        low, high, has_low, has_high = parameters[name]
        if (root == low and has_low) or (root == high and has_high):
            return True
        gaps = root - (low or NAN), (high or NAN) - root
        return all(holds(gap, Sign.POSITIVE, Box()) for gap in gaps)

    return [pair for pair, _ in counts.most_common() if _is_plain(pair[1]) and is_inside(*pair)]

"""Text with formulas, which renders as Markdown, HTML or LaTeX. Users' text always stays text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import singledispatch
from string import Template
from typing import Any

from psdverify.proof.derivation import Derivation
from psdverify.terms.base import Claim, Inputs, Rows, Term
from psdverify.terms.numerals import bit_size, show_number

_SHOWN_ITEMS = 20
_EXACT_BITS = 64  # So that a reader can recompute a form from the text.


@dataclass(frozen=True)
class TeX:
    """A formula of our own making, with amsmath and amssymb at most. Never a user's text."""

    source: str
    displayed: bool = False


#: Plain text and formulas, in order.
Prose = tuple[str | TeX, ...]


@dataclass(frozen=True)
class Argument:
    """One step: the result that it uses by name, its reasoning, and what it takes on trust."""

    title: str
    reasoning: Prose
    trusts: Sequence[str] = ()


@singledispatch
def argue(rule: Any, step: Derivation) -> Argument:
    """Why the claim follows from its premises. ``explain/<topic>.py`` registers its rules."""
    raise NotImplementedError(f"no explanation is written for {type(rule).__name__}")


@singledispatch
def describe(term: Term) -> Prose:
    """The term as the subject of a sentence. A topic may register one with its formula."""
    return (term.describe(),)


@singledispatch
def state(term: Term, claim: Claim) -> Prose:
    """The claim as a sentence. A topic may register one for a term that has its own wording."""
    verb = " is PSD" if claim.status == "psd" else " is not PSD"
    is_plain = claim.domain in (Rows(), Inputs())
    where = "" if is_plain else f" on {claim.domain.describe(claim.status)}"
    return (*describe(term), f"{verb}{where}.")


class _Template(Template):
    delimiter = "@"


def say(template: str, **values: Any) -> Prose:
    """Our own text, with formulas between $ or $$, and each @name replaced by its value.

    Outside a formula a value is prose, ``TeX``, a number or any text. Inside, it is ``TeX``, a
    number or a list of numbers.
    """
    prose: list[str | TeX] = []
    for piece in re.split(r"(\$\$.*?\$\$|\$.*?\$)", " ".join(template.split())):
        if piece.startswith("$"):
            formula = _Template(piece.strip("$"))
            sources = {name: tex(values[name]).source for name in formula.get_identifiers()}
            prose.append(TeX(formula.substitute(sources), piece.startswith("$$")))
            continue
        for place, part in enumerate(re.split(r"@([A-Za-z_]\w*)", piece)):
            prose.extend(_as_prose(values[part]) if place % 2 else [part])
    return tuple(part for part in prose if part)


def _as_prose(value: Any) -> Iterable[str | TeX]:
    if isinstance(value, tuple):
        return value
    return [value if isinstance(value, str | TeX) else show_number(value)]


def tex(value: Any) -> TeX:
    """A number, or the first few of a list of numbers. What is rounded is marked by dots."""
    if isinstance(value, TeX):
        return value
    if isinstance(value, Sequence) and not isinstance(value, str):
        more = [r"\ldots"] if len(value) > _SHOWN_ITEMS else []
        items = [tex(item).source for item in value[:_SHOWN_ITEMS]]
        return TeX(", ".join(items + more))
    if isinstance(value, complex):
        return TeX(f"{value.real:.17g}{value.imag:+.17g}i")
    if not isinstance(value, int | float | Fraction):
        raise TypeError(f"only numbers and TeX go into a formula, not {value!r:.40}")
    is_short = not isinstance(value, float) and bit_size(value) <= _EXACT_BITS
    shown = str(value) if is_short else show_number(value)
    dots = "" if isinstance(value, float) or Fraction(shown) == value else r"\ldots"
    mantissa, _, exponent = shown.partition("e")
    return TeX(mantissa + dots + (rf" \cdot 10^{{{int(exponent)}}}" if exponent else ""))

"""A whole derivation as numbered steps, in Markdown, HTML or LaTeX."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from html import escape

from psdverify.explain.prose import Argument, Prose, TeX, argue, say, state
from psdverify.proof.derivation import Deferred, Derivation
from psdverify.terms.base import Claim
from psdverify.terms.data import Data
from psdverify.topics import load_topic
from psdverify.witnesses.base import Witness

_SHOWN_INPUTS = 20
_SHOWN_CHARACTERS = 70
_ARITHMETIC = "the checker of psdverify, and Python's exact arithmetic"
_FLOATS = (
    "the code that decided a step without writing out its evidence, with its proved bound on "
    "rounding errors in IEEE double precision; save() writes that evidence, and replay() checks "
    "it in exact arithmetic"
)
_PREAMBLE = (
    "\\documentclass{article}\n\\usepackage[T1]{fontenc}\n\\usepackage{amsmath,amssymb}\n"
    "\\begin{document}\n"
)


@dataclass(frozen=True)
class Paragraph:
    """A heading that runs into its text, and a list below."""

    heading: str
    text: Prose
    items: tuple[Prose, ...] = ()


def paragraphs(
    derivation: Derivation | None, witness: Witness | None, is_distance: bool
) -> list[Paragraph]:
    """Each step after those that it uses, then the witness, then all that is taken on trust."""
    steps: list[Paragraph] = []
    trusts: dict[str, None] = {}
    numbers: dict[tuple[Prose, Prose, tuple[int, ...]], int] = {}

    def visit(step: Derivation) -> int:
        used = tuple(dict.fromkeys(map(visit, step.premises)))
        argument, statement = argument_for(step), _statement(step.claim)
        trusts.update(dict.fromkeys(argument.trusts))
        if (key := (statement, argument.reasoning, used)) not in numbers:
            numbers[key] = len(steps) + 1
            text = (*statement, " ", *argument.reasoning, _uses(used))
            steps.append(Paragraph(f"Step {len(steps) + 1} ({argument.title}).", text))
        return numbers[key]

    if derivation:
        visit(derivation)
    if witness and witness.coefficients:
        steps.append(_witness(witness, is_distance))
    if derivation:
        items = tuple((f"{trust}.",) for trust in map(_capital, (*trusts, _ARITHMETIC)))
        steps.append(Paragraph("Taken on trust.", ("Besides the results named above:",), items))
    return steps


def argument_for(step: Derivation) -> Argument:
    """The reasoning of one step. A refutation's evidence is small, so it is shown."""
    if step.claim.status == "not_psd":
        step = step.resolved()
    if isinstance(step.rule, Deferred):
        return Argument("computation", (f"{_capital(step.rule.reason)}.",), [_FLOATS])
    _load(step.rule)
    return argue(step.rule, step)


def summary(derivation: Derivation) -> str:
    """One line on a replayed proof: its rules, and what they take on trust."""
    titles: dict[str, None] = {}
    trusts: dict[str, None] = {}
    pending = [derivation]
    while pending:
        argument = argument_for(step := pending.pop())
        titles[argument.title] = None
        trusts.update(dict.fromkeys(argument.trusts))
        pending.extend(step.premises)
    trusted = f". Taken on trust: {'; '.join(trusts)}" if trusts else ""
    return f"each step of the proof holds ({', '.join(reversed(titles))}){trusted}"


def _load(record: Data) -> None:
    load_topic("explain", record.topic())


def _statement(claim: Claim) -> Prose:
    _load(claim.term)
    first, *rest = state(claim.term, claim)
    return (_capital(first) if isinstance(first, str) else first, *rest)


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:] if text[:1].isascii() else text


def _uses(numbers: tuple[int, ...]) -> str:
    if len(numbers) < 2:
        return "".join(f" This uses step {number}." for number in numbers)
    return f" This uses steps {', '.join(map(str, numbers[:-1]))} and {numbers[-1]}."


def _witness(witness: Witness, is_distance: bool) -> Paragraph:
    count = len(witness.inputs)
    text = say(
        r"""On these @count inputs $x_i$ with coefficients $c_i$, the sum
        $\sum_{i,j} @first c_j K(x_i, x_j)$ is $@value$. A PSD kernel never makes it negative.""",
        count=str(count),
        first=TeX(r"\bar c_i" if complex in map(type, witness.coefficients) else "c_i"),
        value=witness.value,
    )
    if is_distance:
        text += (" ", *say("Here $K$ is minus the distance, and the coefficients add up to $0$."))
    pairs = zip(witness.coefficients[:_SHOWN_INPUTS], witness.inputs[:_SHOWN_INPUTS], strict=False)
    items = [say("$@c$ for @x", c=c, x=_shortened(x)) for c, x in pairs]
    if count > _SHOWN_INPUTS:
        items.append((f"and {count - _SHOWN_INPUTS} more, which the verdict's witness lists",))
    return Paragraph("The witness.", text, tuple(items))


def _shortened(item: object) -> str:
    text = item if isinstance(item, str) and item.isprintable() and item else repr(item)
    if len(text) <= _SHOWN_CHARACTERS:
        return text
    return f"{text[:_SHOWN_CHARACTERS]}... ({len(text)} characters)"


def as_markdown(title: str, content: list[Paragraph]) -> str:
    """With formulas between dollar signs."""

    def plain(text: str) -> str:
        return re.sub(r"([\\`*_\[\]<>$&|~#])", r"\\\1", re.sub(r"\s", " ", text))

    blocks = [f"### {title}"]
    for one in content:
        blocks.append(f"**{plain(one.heading)}** {_joined(one.text, plain, '${}$', _DISPLAYED)}")
        blocks.append("\n".join(f"- {_joined(item, plain, '${}$', '${}$')}" for item in one.items))
    return "\n\n".join(block.strip() for block in blocks if block) + "\n"


_DISPLAYED = "\n\n$${}$$\n\n"


def as_html(content: list[Paragraph]) -> str:
    """For a notebook, folded away. MathJax is kept off all text."""

    def plain(text: str) -> str:
        return f'<span class="tex2jax_ignore mathjax_ignore">{escape(text)}</span>'

    def line(prose: Prose) -> str:
        safe = (TeX(escape(p.source), p.displayed) if isinstance(p, TeX) else p for p in prose)
        return _joined(tuple(safe), plain, "${}$", "$${}$$")

    body = "".join(
        f"<p><b>{plain(one.heading)}</b> {line(one.text)}</p>"
        + (
            f"<ul>{''.join(f'<li>{line(item)}</li>' for item in one.items)}</ul>"
            if one.items
            else ""
        )
        for one in content
    )
    return f"<details><summary>The argument, step by step</summary>{body}</details>" if body else ""


def as_latex(title: str, content: list[Paragraph], standalone: bool) -> str:
    """In ASCII, so that any engine compiles it."""
    from psdverify.explain.latex import latex_text

    blocks = [f"\\subsection*{{{title}}}"]
    for one in content:
        text = _joined(_breakable(one.text), latex_text, "${}$", "\n\\[{}\\]\n")
        blocks.append(f"\\paragraph{{{latex_text(one.heading)}}} {text}")
        items = (f"\\item{{}} {_joined(item, latex_text, '${}$', '${}$')}\n" for item in one.items)
        blocks.append(f"\\begin{{itemize}}\n{''.join(items)}\\end{{itemize}}" if one.items else "")
    body = "\n\n".join(filter(None, blocks)) + "\n"
    return f"{_PREAMBLE}{body}\\end{{document}}\n" if standalone else body


def _breakable(prose: Prose) -> Prose:
    """LaTeX does not break a line at a comma in a formula unless it is told that it may."""
    return tuple(
        replace(part, source=part.source.replace(", ", r",\allowbreak "))
        if isinstance(part, TeX)
        else part
        for part in prose
    )


def _joined(prose: Prose, plain: Callable[[str], str], inline: str, displayed: str) -> str:
    return "".join(
        plain(part)
        if isinstance(part, str)
        else (displayed if part.displayed else inline).format(part.source)
        for part in prose
    )

"""Derivations about formulas, in words. The text of each rule is in ``formula_rules``."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import fields
from fractions import Fraction
from typing import Any

from psdverify.explain.formula_rules import ARGUMENTS, BASICS
from psdverify.explain.prose import Argument, Prose, TeX, argue, describe, say, state
from psdverify.explain.symbolic import latex_of
from psdverify.proof.derivation import Derivation, Rule
from psdverify.proof.formulas.tools.algebra import together
from psdverify.proof.formulas.tools.memory import memory
from psdverify.proof.formulas.tools.series import Expansion, H
from psdverify.proof.formulas.tools.setting import Setting, setting, size
from psdverify.proof.formulas.tools.signs import by_expansion
from psdverify.proof.formulas.tools.singularities import rough_part
from psdverify.proof.formulas.tools.transforms import density
from psdverify.terms.base import Claim
from psdverify.terms.formulas import Falling, Formula, Rising, Sphere
from psdverify.terms.formulas.expr import ZERO, Expr, expr

_TOOLS = (
    "Arb's ball arithmetic and FLINT's polynomials, and the checker's own derivatives, expansions "
    "and integrals"
)
#: With negative type, the rules' fields hold minus the functions that the reader sees.
_SIGNED = {"parts", "part", "number", "outer", "profile"}
_ROUTINE = {
    "a positive multiple",
    "a constant",
    "a change of sign",
    "a derivative",
    "fixing the constant",
}
_REFUTED = {
    "NegativeForm": "a form on {count} has the wrong sign",
    "Level": "its limit at infinity is negative or infinite",
    "Asymmetry": "it is not symmetric",
    "Origin": "its expansion at the distance 0 is not that of a valid kernel",
    "Knot": "it is too rough at the distance {distance}, for how smooth it is at 0",
    "NegativeDensity": "its spectral density has the wrong sign {where}",
    "NegativeIntegral": "its spectral density has the wrong sign near the frequency {frequency}",
    "NegativeDerivative": "its derivative of order {order} has the wrong sign for high dimensions",
    "NegativeCoefficient": "its Gegenbauer coefficient of degree {degree} has the wrong sign",
}


def reason_for(step: Derivation) -> str:
    """One line, which needs no SymPy."""
    rule: Any = step.rule
    if step.claim.status == "not_psd":
        if step.premises:
            return reason_for(step.premises[0])
        return _REFUTED[type(rule).__name__].format(**_plain_values(rule))
    titles = list(dict.fromkeys(_titles(step)))
    titles = [title for title in titles if title not in _ROUTINE] or titles
    return f"it follows from {', '.join(titles[:-1])}{' and ' * (len(titles) > 1)}{titles[-1]}"


def _titles(step: Derivation) -> Iterator[str]:
    yield _text(step)[0]
    for premise in step.premises:
        yield from _titles(premise)


def _text(step: Derivation) -> tuple[str, str, str | None]:
    rule: Any = step.rule
    term, domain = step.subject
    name = type(rule).__name__
    if name == "Basic":
        return f"the basic function '{rule.name}'", *BASICS[rule.name]
    if name == "Anchor" and isinstance(domain, Falling | Rising):
        return ARGUMENTS[f"Anchor, {type(domain).__name__.lower()}"]
    if name == "Anchor" and rule.point is None:
        return ARGUMENTS["Anchor, at infinity"]
    return ARGUMENTS.get(f"{name}, negative type" if term.negative_type else name, ARGUMENTS[name])


def _plain_values(rule: Any) -> dict[str, Any]:
    values = {field.name: getattr(rule, field.name) for field in fields(rule)}
    frequency = values.get("frequency")
    far = "at all high frequencies" if frequency is None else "at all low frequencies"
    where = f"at the frequency {frequency}" if frequency else far
    count = len(values.get("points", ()))
    return values | {"count": f"{count} rational point{'s' * (count > 1)}", "where": where}


def _values(rule: Any, at: Setting, text: str) -> dict[str, Any]:
    values = _plain_values(rule)
    is_mirrored = type(rule).__name__ in ("VaryingScale", "Difference", "Product")
    for field in fields(rule):
        own = values[field.name]
        is_signed = field.name in _SIGNED or type(rule).__name__ == "Separable"
        shown = "-({})" if at.is_conditional and is_signed and not is_mirrored else "{}"
        if field.name == "parts":
            values["parts"] = _listed([latex_of(shown.format(part)) for part in own])
        elif isinstance(own, str) and field.name != "name":
            values[field.name] = latex_of(shown.format(own))
    values["subject"] = "minus the formula" if at.is_conditional else "the formula"
    if hasattr(rule, "features"):
        values["distance"] = latex_of(
            at.squared_distance(rule.features) if rule.features else "r**2"
        )
    if "@density" in text:
        _, spectrum = density(at.profile[0], size(at.domain), at.box)
        values["density"] = latex_of(together(spectrum))
    if hasattr(rule, "culprit"):
        exponent, coefficient = rule.culprit(at)
        values["term"] = latex_of(coefficient * H**exponent)
    if type(rule).__name__ == "Knot":
        values["dimension"] = size(at.domain) - isinstance(at.domain, Sphere)
        values["smoothness"] = latex_of(_smoothness(at))
    for name in "order", "gap":
        if callable(getattr(rule, name, None)):
            values[name] = latex_of(getattr(rule, name)(at))
    return values


def _smoothness(at: Setting) -> Expr:
    """The exponent of the first term at 0 that is no even power, or else a lower bound for it."""
    profile, variable, _ = at.profile
    found = []

    def first(expansion: Expansion) -> Expr:
        rough = rough_part(expansion, profile, variable, ZERO, 1)
        found.append(expr(Fraction(min(expansion.valuation(rough), 1000)).limit_denominator(1000)))
        return expansion.leading(rough)[0]

    return by_expansion(at.parameters, first) or found[-1]


def _listed(items: list[TeX]) -> Prose:
    joints = [*[", "] * (len(items) - 2), *[" and "] * (len(items) > 1), ""]
    return tuple(part for pair in zip(items, joints, strict=True) for part in pair)


@memory()
def _argument(rule: Rule, step: Derivation) -> Argument:
    title, text, cited = _text(step)
    reasoning = say(text, **_values(rule, setting(*step.subject), text))
    return Argument(title, reasoning, [*filter(None, [cited]), _TOOLS])


def _register() -> None:
    from importlib import import_module
    from pkgutil import iter_modules

    from psdverify.proof import formulas

    for module in iter_modules(formulas.__path__):
        import_module(f"{formulas.__name__}.{module.name}")
    for rule in Rule.__subclasses__():
        if rule.topic() == "formulas":
            argue.register(rule, _argument)


_register()


@describe.register
def _formula(term: Formula) -> Prose:
    ranges = "".join(f", for every {name} in {span}," for name, span in term.parameters)
    return say("$@formula$@ranges", formula=latex_of(term.text), ranges=ranges)


@state.register
def _claim(term: Formula, claim: Claim) -> Prose:
    domain, is_false = claim.domain, claim.status == "not_psd"
    if isinstance(domain, Falling):
        verb = (
            "has a completely monotone derivative"
            if term.negative_type
            else "is completely monotone"
        )
        return say(f"@subject {verb} for $s > 0$.", subject=describe(term))
    if isinstance(domain, Rising):
        which = (
            "positive coefficient but the first" if term.negative_type else "negative coefficient"
        )
        where = " for $|z| < @radius$" if domain.radius else ""
        text = f"@subject is a power series without a {which}{where}."
        return say(text, subject=describe(term), radius=latex_of(domain.radius or "0"))
    verbs = (
        ("has negative type", "does not have negative type")
        if term.negative_type
        else ("is PSD", "is not PSD")
    )
    return (*describe(term), f" {verbs[is_false]} on {domain.describe(claim.status)}.")

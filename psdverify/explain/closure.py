"""The closure rules in words."""

from __future__ import annotations

from psdverify.explain.prose import Argument, Prose, argue, describe, say
from psdverify.proof.closure.definition import Definition
from psdverify.proof.closure.inner_product import InnerProduct
from psdverify.proof.closure.mapping import Mapping
from psdverify.proof.closure.pointwise import Pointwise
from psdverify.proof.closure.restriction import Restriction
from psdverify.proof.derivation import Derivation
from psdverify.terms import closure

_SCHUR = "Schur's product theorem"


@describe.register
def _named(term: closure.Named) -> Prose:
    given = ", ".join(f"{name}={value}" for name, value in term.parameters)
    return say("the kernel @name", name=f"{term.name} with {given}" if given else term.name)


@describe.register
def _constant(term: closure.Constant) -> Prose:
    return say("the constant kernel $@value$", value=term.value)


@describe.register
def _features(term: closure.Features) -> Prose:
    return say("the inner product of @features", features=term.features)


@describe.register
def _combined(term: closure.Sum | closure.Product | closure.Convolution) -> Prose:
    kind = type(term).__name__.lower()
    return say("the @kind of @count kernels", kind=kind, count=len(term.parts))


@describe.register
def _power(term: closure.Power) -> Prose:
    return say("the power $k(x, y)^{@exponent}$", exponent=term.exponent)


@describe.register
def _normalized(term: closure.Normalized) -> Prose:
    return say(r"the normalised kernel $k(x, y)/\sqrt{k(x, x)\,k(y, y)}$")


@describe.register
def _pullback(term: closure.Pullback) -> Prose:
    return say("the kernel $k(f(x), f(y))$")


@argue.register
def _definition(rule: Definition, step: Derivation) -> Argument:
    named, _ = step.subject
    trust = f"that {named.name} computes the formula that is stated for it, up to rounding"
    return Argument("definition", say("It is defined as that formula."), [trust])


@argue.register
def _restriction(rule: Restriction, step: Derivation) -> Argument:
    text = say("It already fails on @inputs.", inputs=rule.to.describe("not_psd"))
    return Argument("restriction", text)


@argue.register
def _inner_product(rule: InnerProduct, step: Derivation) -> Argument:
    term, _ = step.subject
    if isinstance(term, closure.Constant):
        return Argument("inner product", say("Its form is that constant times a square."))
    text = say(
        r"""It is a sum of terms $c\,\varphi(x)\,\varphi(y)$ with $c \ge 0$, and the form of each
        such term is $c$ times a square."""
    )
    return Argument(
        "inner product", text, [f"that the kernel is an inner product of {term.features}"]
    )


@argue.register
def _pointwise(rule: Pointwise, step: Derivation) -> Argument:
    term, _ = step.subject
    if isinstance(term, closure.Sum):
        return Argument("sum", say("The form of a sum is the sum of the forms."))
    if isinstance(term, closure.Normalized):
        text = r"""It is the product of the PSD kernel $k$ and $f(x)f(y)$, where
            $f(x) = 1/\sqrt{k(x, x)}$, or $0$ if $k(x, x) = 0$."""
        return Argument(_SCHUR, say(text))
    return Argument(_SCHUR, say("A product of PSD kernels, value by value, is PSD."))


@argue.register
def _mapping(rule: Mapping, step: Derivation) -> Argument:
    trust = ["that your own functions depend on their arguments alone"]
    if isinstance(step.claim.term, closure.Pullback):
        text = say("Each of its Gram matrices is a Gram matrix of the PSD kernel $k$.")
        return Argument("map of the inputs", text, trust)
    text = say(
        """The product of the kernels on the pieces is PSD. Its sum over all ways to split the two
        inputs is an inner product of sums of its features."""
    )
    return Argument("Haussler's convolution theorem", text, trust)

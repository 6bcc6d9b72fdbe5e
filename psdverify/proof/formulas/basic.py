"""The functions from which the other rules start. Each is PSD by a theorem that is cited."""

from __future__ import annotations

from typing import Annotated, NamedTuple

from psdverify.proof.derivation import Rule
from psdverify.proof.formulas.tools.boxes import Sign
from psdverify.proof.formulas.tools.memory import memory
from psdverify.proof.formulas.tools.setting import Cones, aliases, constant, setting, swapped
from psdverify.terms.base import Claim, Proved
from psdverify.terms.checks import require
from psdverify.terms.formulas import Cuboid, Falling, Formula, Line, Rising, Space, Sphere
from psdverify.terms.formulas.expr import NAN
from psdverify.terms.formulas.functions import read


class Entry(NamedTuple):
    """A formula with a shape a and a scale c > 0, and what must not be negative in dimension d.

    For a power series, d is the radius. u and v are a positive function at the two points.
    """

    domains: tuple[type, ...]
    formula: str
    conditions: tuple[str, ...] = ()
    is_conditional: bool = False
    feature_signs: Sign = Sign.POSITIVE


_FALLING, _RISING, _SPACE, _LINE = (Falling,), (Rising,), (Space,), (Line,)
_ROOT = "(c*sqrt(s_))"

ENTRIES = {
    "inner product": Entry((Space, Sphere), "t"),
    "squared distance": Entry((Space, Sphere, Line), "-r**2", is_conditional=True),
    "white noise": Entry((Space, Sphere, Line), "Piecewise((1, Eq(r, 0)), (0, True))"),
    "power": Entry(_FALLING, "s_**(-a)", ("a",)),
    "Macdonald": Entry(_FALLING, f"{_ROOT}**a*besselk(a, {_ROOT})"),
    "Mills": Entry(_FALLING, f"exp({_ROOT}**2)*erfc{_ROOT}"),
    "sech": Entry(_FALLING, f"cosh{_ROOT}**(-a)", ("a",)),
    "csch": Entry(_FALLING, f"{_ROOT}**a*sinh{_ROOT}**(-a)", ("a",)),
    "tanh": Entry(_FALLING, f"tanh{_ROOT}/{_ROOT}"),
    "Langevin": Entry(_FALLING, f"(coth{_ROOT} - 1/{_ROOT})/{_ROOT}"),
    "sinh ratio": Entry(_FALLING, f"sinh(a*{_ROOT})/sinh{_ROOT}", ("a", "1 - a")),
    "cosh ratio": Entry(_FALLING, f"cosh(a*{_ROOT})/cosh{_ROOT}", ("a", "1 - a")),
    "scaled Bessel I": Entry(_FALLING, "exp(-c*s_)*besseli(a, c*s_)/s_**a", ("a + 1/2",)),
    "identity": Entry(_RISING, "z_"),
    "cosh": Entry(_RISING, "cosh(c*z_)"),
    "sinh": Entry(_RISING, "sinh(c*z_)"),
    "secant": Entry(_RISING, "cos(c*z_)**(-a)", ("a", "pi/2 - c*d")),
    "Bessel I": Entry(_RISING, "besseli(0, c*z_)"),
    "cosine": Entry(_SPACE, "cos(c*r)", ("1 - d",)),
    "sinc": Entry(_SPACE, "sin(c*r)/r", ("3 - d",)),
    "sinc of order 5": Entry(_SPACE, "(sin(c*r) - c*r*cos(c*r))/r**3", ("5 - d",)),
    "Bessel J": Entry(_SPACE, "besselj(a, c*r)/r**a", ("2*a + 2 - d",)),
    "Askey": Entry(_SPACE, "Max(0, 1 - c*r)**a", ("2*a - d - 1",)),
    "Brownian motion": Entry((Line, Space, Cuboid), "Min(u, v)", feature_signs=Sign.NONNEGATIVE),
    "Loewner power": Entry(_LINE, "(u**a - v**a)/(u - v)", ("a", "1 - a")),
    "Loewner inverse": Entry(_LINE, "(v**(-a) - u**(-a))/(u - v)", ("a", "1 - a")),
    "Loewner log": Entry(_LINE, "(log(u) - log(v))/(u - v)"),
    "Kwong": Entry(_LINE, "(u**a + v**a)/(u + v)", ("1 + a", "1 - a")),
    "gamma": Entry(_LINE, "gamma(u + v)"),
}


class Basic(Rule):
    name: Annotated[str, ENTRIES.__contains__]
    shape: str = "1"
    scale: str = "1"
    feature: str = "1"

    @memory()
    def check(self, term: Formula, domain: Cones, status: Proved) -> list[Claim]:
        at, entry = setting(term, domain), ENTRIES[self.name]
        require(isinstance(domain, entry.domains), "that function is for another kind of domain")
        require(at.is_conditional or not entry.is_conditional, "that function is not PSD")
        shape, scale, feature = (
            at.number(self.shape),
            at.number(self.scale),
            at.feature(self.feature),
        )
        is_positive = at.has_sign(scale, Sign.POSITIVE) and at.has_sign(
            feature, entry.feature_signs
        )
        require(is_positive, "its scale or its argument may not be positive")
        extent = domain.radius if isinstance(domain, Rising) else getattr(domain, "dimension", None)
        values = {"a": shape, "c": scale, "d": constant(str(extent)) if extent else NAN}
        holds_there = all(at.has_sign(read(one, **values)) for one in entry.conditions)
        require(holds_there, "its shape or the dimension is out of range")
        values |= {"u": feature, "v": swapped(feature)} | aliases(domain)
        at.require_equal(read(entry.formula, **values))
        return []

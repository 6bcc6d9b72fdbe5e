"""A kernel as one short class, and which subclasses keep a proof."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Annotated

import numpy as np
import pytest
from sklearn.base import clone

import psdverify as pv
from psdverify import testing
from psdverify.kernels import Kernel, Lift, Matching, Shifted, Spectrum, WeightedDegree
from psdverify.kernels.parameters import AllowIndefinite, Count, Kind, Number, Option
from psdverify.kernels.pointwise import Level
from psdverify.terms import closure, lifts
from psdverify.terms.weights import Coefficients

X = ["ACGT", "ACGA", "TTGA"]


class Shorter(Kernel):
    def pair(self, x, y):
        return min(len(x), len(y))


@dataclass(eq=False)
class Neighbours(Kernel):
    weight: Annotated[Number, Option("What a match next door counts.")]
    allow_indefinite: AllowIndefinite = False

    def pair(self, x, y):
        band = {0: 1, 1: self.weight}
        return sum(
            band.get(abs(i - j), 0) for i, a in enumerate(x) for j, b in enumerate(y) if a == b
        )

    def _term(self, length, alphabet):
        return lifts.Lift(Coefficients(None, None, ((1, self.weight),)), lifts.Words())


def test_pair_is_enough():
    kernel, words = Shorter(), ["a" * n for n in range(40)]
    testing.check_kernel((kernel + 1).normalized(), words[:5])
    assert (kernel(words) == np.minimum.outer(range(40), range(40))).all()
    assert pv.verify(kernel).status == "undecided"


def test_a_class_with_no_formula_says_so():
    class Empty(Kernel):
        pass

    with pytest.raises(TypeError, match="Empty must define pair"):
        Empty()(X)


@pytest.mark.parametrize(
    ("value", "message"), [(lambda x, y: len(x), "symmetric"), (lambda x, y: "1", "real number")]
)
def test_a_pair_that_is_no_kernel_is_refused(value, message):
    class Wrong(Kernel):
        def pair(self, x, y):
            return value(x, y)

    with pytest.raises((TypeError, ValueError), match=message):
        Wrong()(["A", "AC"])


def test_a_class_with_a_term_is_proved_and_guarded(tmp_path):
    testing.check_kernel(Neighbours("1/4"), X, Shifted(shifts={1: "1/4"}))
    assert Neighbours("1/4").pair("AC", "CA") == Fraction(1, 2)
    assert type(Neighbours(0.25).pair("AC", "CA")) is float
    pv.verify(Neighbours("1/4")).save(tmp_path / "proof.json")
    assert "Neighbours with weight='1/4'" in pv.replay(tmp_path / "proof.json").explain()
    for call in (Neighbours(5), lambda X: Neighbours(5).pair(*X[:2])):
        with pytest.raises(pv.NotPSDError):
            call(X)
    assert Neighbours(5, allow_indefinite=True).pair("AC", "CA") == 10
    with pytest.raises(ValueError, match="weight must be a finite number"):
        clone(Neighbours(0)).set_params(weight="much")(X)


class Thresholded:
    def __call__(self, X, Y=None):
        return (super().__call__(X, Y) >= 3).astype(float)


class ByMixin(Thresholded, Spectrum):
    pass


class Late(Kernel):
    def diag(self, X):
        return -super().diag(X)


class ByLateMixin(Spectrum, Late):
    pass


class ByPair(Spectrum):
    def pair(self, x, y):
        return super().pair(x, y) - 3


class ByBlocks(Spectrum):
    def _prepare(self, inputs):
        return Level(-1.0)


class ByHelper(WeightedDegree):
    def _own_blocks(self, inputs):
        return Level(-1.0)


class Grandchild(ByPair):
    __module__ = "psdverify.kernels"


@dataclass(eq=False)
class ByReader(Spectrum):
    betas: Annotated[object, Kind(lambda value, name: value)] = (-1,)


def patched():
    kernel = Spectrum(1)
    kernel._prepare = lambda inputs: Level(-1.0)
    return kernel


@pytest.mark.parametrize(
    "kernel",
    [
        ByMixin(1),
        ByLateMixin(1),
        ByPair(1),
        ByBlocks(1),
        ByHelper(1),
        Grandchild(1),
        ByReader(1),
        patched(),
    ],
)
def test_an_object_that_computes_otherwise_has_no_proof(kernel):
    assert isinstance(kernel.term(), closure.Opaque)
    for whole in (kernel, kernel + 1, kernel.normalized(), Lift(list, base=kernel)):
        assert pv.verify(whole).status == "undecided"


def test_a_class_that_is_patched_later_loses_its_proof():
    class Mine(Spectrum):
        pass

    assert pv.verify(Mine(1)).status == "psd"
    Mine.__call__ = lambda self, X, Y=None: -np.eye(len(X))
    assert pv.verify(Mine(1)).status == "undecided"


def test_a_patched_part_of_a_long_sum_has_no_proof():
    inner = Spectrum(1) + Spectrum(2)
    total = sum([Spectrum(1)] * 40, inner)
    assert pv.verify(total).status == "psd"
    inner._operation = np.subtract
    assert pv.verify(inner + Spectrum(3)).status == "undecided"


def test_every_route_follows_the_subclass():
    plain = Spectrum(1)(X)
    assert (ByPair(1)(X) == plain - 3).all()
    assert ByBlocks(1).pair("A", "A") == -1
    assert ((2 * ByMixin(1))(X) == 2 * (plain >= 3)).all()

    class Unequal(Matching):
        def pair(self, x, y):
            return 2 - super().pair(x, y)

    assert Lift(list, base=Unequal()).pair("A", "C") == 2


def test_a_subclass_that_only_adds_keeps_its_proof_and_checks():
    @dataclass(eq=False)
    class Trigrams(Spectrum):
        k: int = 3
        minimum: Count = 1

        def describe(self):
            return "trigrams"

    assert pv.verify(Trigrams()).status == "psd"
    with pytest.raises(ValueError, match="k must be at least 1"):
        Trigrams(0)(X)


def test_kernels_state_their_lengths():
    fixed, left = Shifted(positions=[1] * 4), Shifted(positions=[1] * 6, align="left")
    assert fixed.accepted_lengths() == range(4, 5)
    assert left.normalized().accepted_lengths() == range(7)
    assert (fixed + left * Spectrum(2)).accepted_lengths() == range(4, 5)
    assert 10**6 in fixed.on(lambda x: x[:4]).accepted_lengths()

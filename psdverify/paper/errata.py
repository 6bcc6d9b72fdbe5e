"""Where the sources are wrong as printed, and where we only extend them or choose otherwise."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from fractions import Fraction

import networkx as nx
import numpy as np
import sympy as sp

from psdverify.dispatch import verify
from psdverify.kernels.graphs.diffusion import Diffusion
from psdverify.kernels.graphs.random_walk import RandomWalk
from psdverify.kernels.models.fisher import Fisher
from psdverify.kernels.strings.shifted import Shifted
from psdverify.kernels.strings.shifted_subsequence import ShiftedSubsequence
from psdverify.kernels.strings.subsequence import Subsequence
from psdverify.kernels.trees.forest import tree_tag
from psdverify.kernels.trees.shifted_subtree import ShiftedSubtree
from psdverify.kernels.trees.subset_tree import SubsetTree
from psdverify.paper.claims import Claim, exact_gram, is_psd_on
from psdverify.theory.coefficients import coefficient_matrix
from psdverify.theory.conditions import corollary2
from psdverify.theory.recurrences import gamma
from psdverify.theory.weights import Weights

Erratum = tuple[str, str, str, object]


def paper_errata() -> list[Claim]:
    """Each failure of the paper as printed, beside its correction."""
    return _labelled(_paper())


def slides_errata() -> list[Claim]:
    """The same for the slides."""
    return _labelled([*_slides_on_strings_and_trees(), *_slides_on_graphs_and_models()])


def differences() -> Iterator[Claim]:
    """Where psdverify departs from the paper, although the paper is right."""
    weights = Weights([1, 1], {1: -2})
    yield Claim(
        "Theorem 2, corollaries",
        "the paper assumes w̄ ≥ 0; we allow either sign, and then its conditions need |w̄|",
        f"w = (1,1), w̄ = −2 has Σ w̄ ≤ 1/2 and is {verify(weights).status}",
        verify(weights).status == "not_psd" and corollary2(weights).status == "undecided",
        "extension",
    )
    decay = sp.Symbol("λ", positive=True)
    value = sp.expand(Subsequence(2, decay).pair("ab", "acb"))
    yield Claim(
        "§2.1",
        "the paper's span is iₙ − i₁; we add 1 as the slides do, which multiplies the kernel by λ²",
        f"ab in acb: we give {value}, and the paper's exponent is (2−1) + (3−1)",
        sp.expand(value / decay**2) == decay ** ((2 - 1) + (3 - 1)),
        "convention",
    )


def _labelled(errata: Iterable[Erratum]) -> list[Claim]:
    return [Claim(where, fix, found, bool(holds), "erratum") for where, fix, found, holds in errata]


def _paper() -> Iterator[Erratum]:
    right, unshifted = (
        sp.Matrix(exact_gram(ShiftedSubsequence(1, shifts=shifts), ["ab", "ba"]))
        for shifts in ({1: 1}, None)
    )
    printed = right - unshifted
    yield (
        "Eq. (6)",
        "w̄₀ = 0 should be w̄₀ = 1",
        f"ab and ba give {printed.tolist()} as printed, and {right.tolist()} corrected",
        verify(printed).status == "not_psd" and verify(right).status == "psd",
    )
    value = ShiftedSubtree(positions=[7]).pair("(a)", "(a)")
    yield (
        "§4, trees",
        "the position is depth + 1, the match is δ(x′, y′), and w̄₀ = 1",
        f"a lone root, at depth 0, with w₁ = 7 scores {value}",
        value == 7,
    )
    weights = Weights([1] * 4, {2: 2})
    least, determinant = gamma(weights, 1, 2), coefficient_matrix(weights).to_sympy().det()
    yield (
        "Proof of Theorem 1",
        "γ < 0 makes a principal minor negative, not det C; the theorem stands",
        f"w = (1,1,1,1), w̄₂ = 2: γ = {least}, det C = {determinant}, {verify(weights).status}",
        least < 0 < determinant and verify(weights).status == "not_psd",
    )
    kernel, status = Shifted(None, [1, 1], {1: 2}, True), verify(Weights([1, 1], {1: 2})).status
    yield (
        "Lemma 1",
        "the alphabet needs two letters",
        f"C = [[1,2],[2,1]] is {status}, yet on one letter the kernel is {kernel.pair('aa', 'aa')}",
        status == "not_psd" and is_psd_on(kernel, ["aa"]),
    )


def _slides_on_strings_and_trees() -> Iterator[Erratum]:
    decay = sp.Symbol("λ", positive=True)
    value = sp.expand(Subsequence(3, decay, [1, 1, 1]).pair("cat", "cart"))
    yield (
        "Slides, span",
        "max − min − 1 should be max − min + 1, and cat/cart sums the lengths 1 to 3",
        str(value),
        value == 2 * decay**7 + decay**5 + decay**4 + 3 * decay**2,
    )
    value = SubsetTree(match="label").pair("(A (B))", "(A (B) (C))")
    yield (
        "Slides, tree recursion",
        "S is 0 unless the numbers of children agree",
        f"A(B) against A(B,C) gives {value}, from the leaves B alone",
        value == 1,
    )
    tag, printed = tree_tag("(A (B C D) E)"), "(A(B(C)(D)))(E)"
    yield (
        "Slides, tree tag",
        f"{printed} closes too early, and not every subset tree is a substring",
        f"{tag}, which does not contain {tree_tag('(A B E)')}",
        tag == "(A(B(C)(D))(E))" and tree_tag("(A B E)") not in tag,
    )


def _slides_on_graphs_and_models() -> Iterator[Erratum]:
    right = Diffusion(nx.path_graph(2), 1)([0, 1]).sum(axis=1)
    printed = sum(sp.Matrix([[1, 1], [1, 1]]).exp()[0, :])
    yield (
        "Slides, diffusion",
        "the generator's diagonal is −degree",
        f"on one edge a row sums to {right[0]:.6g}; as printed to {printed}",
        np.allclose(right, 1) and printed != 1,
    )
    complete = nx.complete_graph(6)
    limit = RandomWalk(0).decay_limit([complete])
    sums = [RandomWalk(Fraction(1, 10), steps=n).pair(complete, complete) for n in (10, 20)]
    yield (
        "Slides, walks",
        "the sum is Σₙ λₙ 1ᵀEⁿ1, and geometric weights need λ < 1/ρ(E)",
        f"K₆ needs λ < {limit:.6g}; at 0.1 the sums to 10 and 20 steps are {float(sums[0]):.3g} "
        f"and {float(sums[1]):.3g}",
        np.isclose(limit, 1 / 25) and sums[1] > 1000 * sums[0],
    )
    scores = np.eye(2) - 0.5  # Of each class, under a softmax with equal logits.
    information = scores.T @ scores / 2
    gram = Fisher(scores.__getitem__, information)([0, 1])
    yield (
        "Slides, Fisher",
        "I⁻¹ should be the pseudo-inverse",
        f"a two-class softmax has det I = {sp.Matrix(information).det()} and the kernel "
        f"{gram.round(12).tolist()}",
        sp.Matrix(information).rank() == 1 and np.allclose(gram, [[1, -1], [-1, 1]]),
    )

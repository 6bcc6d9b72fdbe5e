"""Every claim of Shin's paper, computed."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import product
from random import Random

import sympy as sp

from psdverify.dispatch import verify
from psdverify.kernels.strings.shifted import Shifted
from psdverify.kernels.strings.weighted_degree import WeightedDegree
from psdverify.kernels.strings.windowed import CodonImproved
from psdverify.kernels.trees.shifted_subtree import ShiftedSubtree
from psdverify.paper import audit, errata
from psdverify.paper.claims import Claim, all_strings, exact_gram, form, is_psd_on, tally
from psdverify.paper.counterexample import WBAR, counterexample
from psdverify.paper.open_cases import open_cases
from psdverify.paper.table1 import table1_rows
from psdverify.theory import conditions, recurrences
from psdverify.theory.coefficients import coefficient_matrix
from psdverify.theory.margins import shift_bound
from psdverify.theory.recurrences import beta, gamma, term, w, wbar
from psdverify.theory.weights import Weights

_SAMPLES = 40


def sections() -> Iterator[tuple[str, Iterable[Claim]]]:
    """Each heading with its claims: the paper's sections in order, and then what goes past them."""
    yield "Section 2: a survey of string kernels", _survey()
    yield "Section 3: the theorems", _theorems()
    yield "Section 4: kernels on other structures", _framework()
    yield "Section 5: the proof of Theorem 1", _proof_of_theorem1()
    yield "Section 6: the proof of Corollary 1", _proof_of_corollary1()
    yield "Cases that the paper leaves open", open_cases()
    yield "Published weights, audited", audit.findings()
    yield "Where we extend the paper, or follow another convention", errata.differences()
    yield "Errata of the paper", errata.paper_errata()
    yield "Errata of the slides", errata.slides_errata()


def _samples(length: int) -> list[list[int]]:
    generator = Random(length)
    return [[generator.randint(1, 9) for _ in range(length)] for _ in range(_SAMPLES)]


def _is_psd(positions: list[int], shifts: dict[int, Fraction]) -> bool:
    return verify(Weights(positions, shifts)).status == "psd"


def _survey() -> Iterator[Claim]:
    q = sp.Symbol("q")
    grams = [counterexample(size).gram for size in range(1, 7)]
    # Each period adds the same matches, so two sizes give the line and four more test it.
    gram = (grams[0] + (q - 1) * (grams[1] - grams[0])).expand()
    is_linear = all(gram.subs(q, size) == one.expand() for size, one in enumerate(grams, 1))
    own, cross = 6 * q + 1, 4 * q + 4 * WBAR * q
    yield Claim(
        "§2.3",
        "win(x,x) = win(y,y) = 6q+1 and win(x,y) = 4q+4w̄q",
        str(gram.tolist()),
        is_linear and gram == sp.Matrix([[own, cross], [cross, own]]),
    )
    printed = (1 - 2 * (2 * WBAR - 1) * q) * (1 + 2 * (2 * WBAR + 5) * q)
    determinant = sp.factor(gram.det())
    statement = "the determinant is (1−2(2w̄−1)q)(1+2(2w̄+5)q)"
    yield Claim("§2.3", statement, str(determinant), sp.expand(determinant - printed) == 0)
    (root,) = (root for root in sp.solve(determinant, WBAR) if root.subs(q, 1) > 0)
    statement = "for w̄ > 1/2 the determinant is negative at some q"
    holds = sp.limit(root, q, sp.oo) == sp.Rational(1, 2) and determinant.subs({q: 1, WBAR: 1}) < 0
    yield Claim("§2.3", statement, f"negative for w̄ > {sp.expand(root)}", bool(holds))

    example, weight = counterexample(1), Fraction(7072, 10000)
    bound, value = shift_bound([1] * 7, 3), form(example.kernel(weight), example.witness(weight))
    yield Claim(
        "past §2.3",
        "the true threshold 1/(2cos(π/(2q+2))) is below the pair's",
        f"q = 1: {bound.value:.6f} against {example.paper_threshold}; form {value} at w̄ = 0.7072",
        bool(bound.lower < example.true_threshold < bound.upper < example.paper_threshold)
        and value < 0,
    )
    squared = CodonImproved([1, 1], "1/100", 2, 1, allow_indefinite=True)
    witness = verify(squared, length=8, alphabet="ACGT").witness
    value, count = form(squared, witness), len(witness.inputs) if witness else 0
    statement = "with d₁ = 2 even w̄ = 1/100 is not PSD"
    yield Claim("past §2.3", statement, f"{count} strings, form {float(value):.3g}", value < 0)

    shifts = {1: Fraction(1, 4), 2: Fraction(1, 4)}
    kernels = (
        WeightedDegree(2, positions=sorted(positions), shifts=shifts, allow_indefinite=True)
        for positions in _samples(4)[:5]
    )
    yield tally(
        "§2.3",
        "Eq. (1) is PSD for non-decreasing wᵢ and Σ 2w̄ₛ ≤ 1",
        (is_psd_on(kernel, all_strings("AC", 4)) for kernel in kernels),
        "exact Gram matrices of all binary strings of length 4",
    )


def _theorems() -> Iterator[Claim]:
    chains = [(a, b) for a in (1, 2) for b in (1, 2, 3)]

    def least_gamma(weights: Weights) -> Fraction:
        return Fraction(min(gamma(weights, a, b) for a, b in chains))

    trials = [Weights(p, {2: Fraction(k % 9 + 1, 10)}) for k, p in enumerate(_samples(6))]
    yield tally(
        "Theorem 1",
        "if every γ > 0, Eq. (2) is PSD",
        (verify(one).status == "psd" for one in trials if least_gamma(one) > 0),
        "sampled weights",
    )
    yield tally(
        "Theorem 1",
        "if some γ < 0, it is not PSD for some character kernel",
        (
            form(Shifted(None, one.positions, one.shifts, True), verify(one).witness) < 0
            for one in trials
            if least_gamma(one) < 0
        ),
        "witnesses negative under the kernel",
    )
    bounds = [(positions, shift_bound(positions, 2)) for positions in _samples(6)]
    yield tally(
        "§3",
        "the condition is 0 ≤ w̄ₛ < b^(s)",
        (
            least_gamma(Weights(p, {2: b.lower})) > 0 > least_gamma(Weights(p, {2: b.upper}))
            for p, b in bounds
        ),
        "brackets across which a γ changes sign",
    )
    yield tally(
        "Corollary 1",
        "w̄ₛ ≤ min wᵢ/(wᵢ₋ₛ+wᵢ) is PSD, so that is a lower bound on b^(s)",
        (b.corollary1 <= b.lower and _is_psd(p, {2: Fraction(b.corollary1)}) for p, b in bounds),
        "sampled weights",
    )
    edges = [
        (p, {s: Fraction(shift_bound(p, s).lower) * s / 6 for s in (1, 2, 3)}) for p in _samples(8)
    ]
    yield tally(
        "Theorem 2",
        "Σ w̄ₛ/b′ₛ ≤ 1 is PSD",
        (conditions.theorem2(Weights(*edge)).status == "psd" and _is_psd(*edge) for edge in edges),
        "points on the simplex's face",
    )
    half = {s: Fraction(s, 12) for s in (1, 2, 3)}
    yield tally(
        "Corollary 2",
        "w₁ ≤ … ≤ w_L and Σ w̄ₛ ≤ 1/2 is PSD",
        (_is_psd(sorted(positions), half) for positions in _samples(8)),
        "sampled weights",
    )


def _framework() -> Iterator[Claim]:
    strings = ["ACGTACGT", "CGTACGTA", "AACCGGTT", "GTACGTAA"]
    for name, lifted, direct in table1_rows():
        ours, theirs = exact_gram(lifted, strings), exact_gram(direct, strings)
        yield tally(
            "Table 1",
            f"the lift gives {name}",
            (ours[i][j] == theirs[i][j] for i, j in product(range(len(strings)), repeat=2)),
            "exact values equal",
        )
    trees = ["(a)", "(b a a)", "(b (b a a) a)", "(c (b a a))", "(c (c (b a a)) a)", "(c a a a a)"]
    yield tally(
        "§4",
        "the subtree kernel is PSD under Corollary 2, by depth and by pre-order",
        (
            is_psd_on(ShiftedSubtree(by, None, {1: "1/4", 2: "1/4"}), trees)
            for by in ("depth", "preorder")
        ),
        "exact Gram matrices",
    )


def _proof_of_theorem1() -> Iterator[Claim]:
    signs = {(a, b): 1 if a == b else -1 for a in "AC" for b in "AC"}
    trials = [(p, {1: Fraction(k % 8 + 1, 8)}) for k, p in enumerate(_samples(3))]
    yield tally(
        "Lemma 1",
        "C is PSD exactly when its kernel is, for every PSD character kernel",
        (
            _is_psd(*trial) == is_psd_on(Shifted(signs, *trial, True), all_strings("AC", 3))
            for trial in trials
        ),
        "agree with all binary strings under k = ±1",
    )
    symbols = Weights.symbolic(length=10, shift=3)
    matrix = coefficient_matrix(symbols)
    whole, (x, y) = matrix.to_sympy(), ("ACGACGTTAC", "TCAACGACGC")
    by_matrix = sum(whole[i, j] for i, j in product(range(10), repeat=2) if x[i] == y[j])
    value = sp.expand(Shifted(None, symbols.positions, symbols.shifts).pair(x, y))
    yield Claim("§5", "Eq. (2) is Σ cᵢⱼ k(xᵢ, yⱼ)", str(value), value == sp.expand(by_matrix))
    chains = matrix.chains()
    order = [position - 1 for chain in chains for position in chain.positions]
    yield Claim(
        "§5",
        "a permutation makes C the direct sum of s chains",
        f"L = 10, s = 3: sizes {[chain.size for chain in chains]}",
        whole.extract(order, order) == sp.diag(*(chain.to_sympy() for chain in chains)),
    )
    derived = recurrences.recurrence("gamma").rhs
    printed = w(0) * term("gamma", 1) - (w(1) * wbar) ** 2 * term("gamma", 2)
    statement = "Laplace expansion of det C_b gives the recurrence"
    yield Claim("Eq. (3), (7)", statement, str(derived), sp.expand(derived - printed) == 0)
    yield tally(
        "§5",
        "γ_b^(a) = det C_b^(a)",
        (
            sp.expand(chain.to_sympy()[:b, :b].det() - gamma(symbols, a, b)) == 0
            for a, chain in enumerate(chains, 1)
            for b in range(1, chain.size + 1)
        ),
        "symbolic determinants",
    )


def _proof_of_corollary1() -> Iterator[Claim]:
    derived = recurrences.recurrence("beta").rhs
    printed = wbar * w(0) * term("gamma", 1) - (wbar * w(1)) ** 2 * term("gamma", 2)
    statement = "Laplace expansion of det B_b gives the first line"
    yield Claim("§6", statement, str(derived), sp.expand(derived - printed) == 0)
    step = recurrences.induction_step()
    identity, surplus, gap = step["identity"], step["inequality"], step["gap"]
    yield Claim("§6", "the second line equals the first", f"difference {identity}", identity == 0)
    statement = "β_b ≥ w̄·w·β_{b−1}, with t ≥ 0 the room in Eq. (4)"
    yield Claim("§6, Eq. (8)", statement, f"surplus {surplus}", bool(surplus.is_nonnegative))
    yield Claim("§6", "γ_b > β_b", f"gap {gap}", bool(gap.is_positive))
    at_bound = [Weights(p, {1: shift_bound(p).corollary1}) for p in _samples(7)]
    yield tally(
        "§6",
        "under Eq. (4) every γ and β is positive",
        (all(gamma(one, 1, b) > beta(one, 1, b) > 0 for b in range(1, 8)) for one in at_bound),
        "sampled weights at the bound",
    )

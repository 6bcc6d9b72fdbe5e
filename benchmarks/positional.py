"""The position-aware kernels against strkernels and the SciPy baseline."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from Bio.Align import substitution_matrices
from strkernels import LocalityImprovedStringKernel, WeightedDegreeStringKernel

from benchmarks import baselines
from benchmarks.timing import DATA, Row, best_time, print_table
from psdverify import profiles
from psdverify.io import read_fasta
from psdverify.kernels import LocalityImproved, Shifted, WeightedDegree

AMINO_ACIDS = "ACDEFGHIKLMNPQRSTVWY"
DEGREE = 20
SHIFTS = {s: 1 / (2 * (s + 1)) for s in range(1, 6)}
#: What strkernels computes with length=3, inner_degree=2 and outer_degree=1.
LOCALITY = LocalityImproved([4 / 28, 3 / 28, 2 / 28, 1 / 28], d1=3, d2=2)


def random_strings(count: int, length: int, letters: str = "ACGT", rate: float = 1) -> list[str]:
    """Copies of one string, with each letter drawn again at this rate."""
    rng = np.random.default_rng(count + length)
    codes = rng.integers(len(letters), size=(count, length))
    codes = np.where(rng.random(codes.shape) < rate, codes, codes[0])
    return [row.tobytes().decode() for row in np.frombuffer(letters.encode(), np.uint8)[codes]]


def peaked(length: int) -> baselines.Floats:
    """Position weights that peak in the middle."""
    return 0.2 + np.exp(-(((np.arange(length) - length / 2) / (length / 5)) ** 2))


def _row(
    job: str,
    baseline: str,
    theirs: Callable[[], Any],
    ours: Callable[[], Any],
    target: float,
    check: bool = True,
) -> Row:
    """Time both sides, and compare what they gave."""
    results: list[Any] = [None]
    their_time = best_time(lambda: results.__setitem__(0, theirs()), seconds=0.2)
    if check:
        np.testing.assert_allclose(ours(), results[0], rtol=1e-9, atol=1e-9)
    return Row(job, baseline, their_time, best_time(ours, seconds=0.3), target)


def weighted_degree(name: str, X: Sequence[str], Y: Sequence[str], target: float) -> Row:
    peer = WeightedDegreeStringKernel(normalizer=None, degree=DEGREE)
    kernel = WeightedDegree(DEGREE, betas=range(DEGREE, 0, -1))
    job = f"weighted degree {DEGREE}, {name}"
    return _row(job, "strkernels", partial(peer, X, Y), partial(kernel, X, Y), target)


def with_shifts(name: str, X: Sequence[str], flat: bool, target: float) -> Row:
    positions = np.ones(len(X[0])) if flat else peaked(len(X[0]))
    kernel = WeightedDegree(DEGREE, positions=None if flat else positions, shifts=SHIFTS)
    job = f"weighted degree {DEGREE}, 5 shifts, {'flat' if flat else 'peaked'}, {name}"
    theirs = partial(baselines.weighted_degree, X, DEGREE, positions, SHIFTS)
    return _row(job, "`weighted_degree`", theirs, partial(kernel, X), target)


def by_position(X: Sequence[str], flat: bool) -> Iterator[Row]:
    """Shift weights that vary by position may take twice the time of the usual ones."""
    rng, length = np.random.default_rng(0), len(X[0])
    usual = WeightedDegree(DEGREE, positions=None if flat else peaked(length), shifts=SHIFTS)
    usual_time = best_time(partial(usual, X), seconds=0.3)
    varied = {
        "a reach": profiles.limited(SHIFTS, rng.integers(0, 6, length)),
        "a shift weight": {s: w * rng.random(length - s) for s, w in SHIFTS.items()},
    }
    for name, shifts in varied.items():
        kernel = WeightedDegree(DEGREE, None, usual.positions, shifts, allow_indefinite=True)
        job = f"weighted degree {DEGREE}, {'flat' if flat else 'peaked'}, {name} for each position"
        ours = best_time(partial(kernel, X), seconds=0.3)
        yield Row(job, "ours with one weight for each shift", usual_time, ours, 0.5)


def locality(name: str, X: Sequence[str], Y: Sequence[str], target: float) -> Row:
    peer = LocalityImprovedStringKernel(normalizer=None, length=3, inner_degree=2, outer_degree=1)
    # strkernels adds three windows that hang over the end. They score 0 if the ends differ.
    ended = [x + "<" * 6 for x in X[:20]], [y + ">" * 6 for y in Y[:20]]
    np.testing.assert_allclose(LOCALITY(*ended), peer(*ended), rtol=1e-9)
    calls = partial(peer, X, Y), partial(LOCALITY, X, Y)
    return _row(f"locality-improved, ℓ = 3, {name}", "strkernels", *calls, target, check=False)


def substitution(name: str, X: Sequence[str], target: float) -> Row:
    blosum = substitution_matrices.load("BLOSUM62")

    def one_product() -> baselines.Floats:
        code_of = np.zeros(128, int)
        letters = sorted(set("".join(X)))
        code_of[[ord(letter) for letter in letters]] = range(len(letters))
        codes = code_of[np.frombuffer("".join(X).encode(), np.uint8)].reshape(len(X), -1)
        scores = np.array([[blosum[a, b] for b in letters] for a in letters])[codes]
        profiles = scores.copy()
        for shift, weight in SHIFTS.items():
            profiles[:, :-shift] += weight * scores[:, shift:]
            profiles[:, shift:] += weight * scores[:, :-shift]
        return np.eye(len(letters))[codes].reshape(len(X), -1) @ profiles.reshape(len(X), -1).T

    ours = partial(Shifted(blosum, shifts=SHIFTS, allow_indefinite=True), X)
    return _row(f"BLOSUM62, 5 shifts, {name}", "one-hot product", one_product, ours, target)


def other_inputs() -> Iterator[tuple[str, list[str]]]:
    """Sets that the loops were not tuned to."""
    yield "500 strings that differ by 1%", random_strings(500, 200, rate=0.01)
    yield "500 proteins", random_strings(500, 200, AMINO_ACIDS)
    dna = random_strings(500, 200)
    yield "500 strings with one N", ["N" + dna[0][1:], *dna[1:]]
    yield "20 strings", dna[:20]
    yield "40 strings of length 10,000", random_strings(40, 10_000)
    for name in ("splice", "celegans_acceptor_398"):
        if (path := DATA / f"{name}.fasta").exists():
            yield f"500 of {name}", list(read_fasta(path).sequences[::4][:500])


def rows() -> Iterator[Row]:
    dna, name = random_strings(1000, 200), "1000 DNA strings of length 200"
    yield weighted_degree(name, dna, dna, 200)
    yield with_shifts(name, dna, True, 40)
    yield with_shifts(name, dna, False, 15)
    yield from by_position(dna, True)
    yield from by_position(dna, False)
    yield locality(name, dna, dna, 30)
    yield substitution("1000 proteins of length 200", random_strings(1000, 200, AMINO_ACIDS), 2)
    many = random_strings(10_000, 200)
    yield weighted_degree("one string against 10,000", dna[:1], many, 2)
    yield locality("one string against 10,000", dna[:1], many, 2)
    for name, X in other_inputs():
        yield weighted_degree(name, X, X, 2)
        yield with_shifts(name, X, False, 2)
        yield locality(name, X, X, 2)


if __name__ == "__main__":
    print_table(rows())

"""The gapped k-mer kernels against sparse products, and prediction against our own blocks."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import combinations

import numpy as np
import scipy.sparse

from benchmarks.baselines import Floats
from benchmarks.timing import DATA, Row, best_time, print_table
from psdverify import io, profiles, scale
from psdverify.kernels import GappedKmer, Kernel, Mismatch, Spectrum, WeightedDegree

_MASKS = 15  # The baseline takes the same time for each mask, so it is scaled from a sample.
_ROWS = 128  # And the dense product for each row.


def random_strings(count: int, shortest: int, longest: int, letters: str = "ACGT") -> list[str]:
    rng = np.random.default_rng(count + longest)
    codes = np.frombuffer(letters.encode(), np.uint8)[
        rng.integers(len(letters), size=(count, longest))
    ]
    lengths = rng.integers(shortest, longest + 1, count)
    return [row[:length].tobytes().decode() for row, length in zip(codes, lengths, strict=True)]


def by_masks(strings: Sequence[str], length: int, masks: Sequence[tuple[int, ...]]) -> Floats:
    """What a skilled user writes with SciPy: a sparse product for each set of kept positions."""
    seen, letters = np.unique(
        np.frombuffer("".join(strings).encode(), np.uint8), return_inverse=True
    )
    letters = letters.astype(np.int32)
    owners = np.repeat(np.arange(len(strings), dtype=np.int32), [len(x) for x in strings])
    starts = np.flatnonzero(owners[length - 1 :] == owners[: len(owners) - length + 1])
    columns = [letters[starts + at] for at in range(length)]
    rows, gram = owners[starts], np.zeros((len(strings), len(strings)))
    for mask in masks:
        words = sum(columns[at] * len(seen) ** n for n, at in enumerate(mask))
        shape = len(strings), len(seen) ** len(mask)
        counts = scipy.sparse.csr_array((np.ones(len(starts)), (rows, words)), shape)
        gram += (counts @ counts.T).toarray()
    return gram


def once(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def gram_row(name: str, X: Sequence[str], length: int, kept: int, target: float) -> Row:
    kernel, masks = GappedKmer(length, kept), list(combinations(range(length), kept))
    few = [x[:200] for x in X[:40]]
    np.testing.assert_array_equal(kernel(few), by_masks(few, length, masks))
    sample = masks[:: -(-len(masks) // _MASKS)]
    theirs = best_time(partial(by_masks, X, length, sample), 1e-9) * len(masks) / len(sample)
    baseline = "sparse products" + f" ({len(sample)} masks, scaled)" * (sample != masks)
    ours = best_time(partial(kernel, X), seconds=0.3)
    return Row(f"gapped {length}/{kept}, {name}", baseline, theirs, ours, target)


def lsgkm_row(name: str, X: Sequence[str], one_strand: Row) -> Row:
    kernel = Mismatch(11, profiles.lsgkm(), reverse_complement=True).repaired()
    ours = best_time(partial(kernel, X), seconds=0.3)
    job = f"LS-GKM's weights, both strands, {name}"
    return Row(job, "our gapped 11/7 on one strand", one_strand.ours, ours, 0.4)


def prediction_row(name: str, kernel: Kernel, T: list[str], V: list[str], target: float) -> Row:
    alpha = np.random.default_rng(0).normal(size=len(V))
    scale.gram_operator(kernel, T[:2000], V[:2000]) @ alpha[:2000]  # Compiles.
    start = time.perf_counter()
    scores = scale.gram_operator(kernel, T, V) @ alpha
    ours = time.perf_counter() - start
    expected = kernel(T[:8], V) @ alpha
    np.testing.assert_allclose(scores[:8], expected, atol=1e-9 * abs(expected).max())
    # Only the rows' share is scaled, not the reading of V that each call repeats.
    fixed, sampled = (once(lambda n=n: kernel(T[:n], V) @ alpha) for n in (1, 1 + _ROWS))
    theirs = fixed + (sampled - fixed) * len(T) / _ROWS
    job = f"prediction, {name}, {len(T):,} against {len(V):,}"
    return Row(job, f"our `k(T, V) @ alpha` ({_ROWS} rows, scaled)", theirs, ours, target)


def rows() -> Iterator[Row]:
    sets = {"2,000 DNA strings of 100": random_strings(2000, 100, 100)}
    if DATA.is_dir():
        sets["2,000 CTCF sites"] = list(io.read_fasta(DATA / "CTCF.train.fasta").sequences)
    for name, X in sets.items():
        yield (row := gram_row(name, X, 11, 7, 100))
        yield lsgkm_row(name, X, row)
    yield gram_row("1,000 DNA strings of 20 to 300", random_strings(1000, 20, 300), 11, 7, 20)
    yield gram_row("20 DNA strings of 100", random_strings(20, 100, 100), 11, 7, 2)
    yield gram_row("100 DNA strings of 10,000", random_strings(100, 10_000, 10_000), 6, 4, 2)
    if DATA.is_dir():
        proteins = list(io.read_fasta(DATA / "scop_1.1.train.fasta").sequences)
        yield gram_row("SCOP proteins", proteins, 5, 3, 2)

    strings = random_strings(110_000, 200, 200)
    T, V = strings[:10_000], strings[10_000:]
    degree = WeightedDegree(20, shifts=profiles.raetsch(5))
    yield prediction_row("weighted degree 20, 5 shifts", degree, T, V, 11)
    yield prediction_row("spectrum 6, normalised", Spectrum(6).normalized(), T, V, 2)
    uneven = random_strings(44_000, 50, 150)
    gapped = GappedKmer(11, 7, reverse_complement=True).normalized()
    yield prediction_row(
        "gapped 11/7, both strands, normalised", gapped, uneven[:4000], uneven[4000:], 2
    )
    if DATA.is_dir():
        sites = list(io.read_fasta(DATA / "celegans_acceptor_398.fasta").sequences)
        yield prediction_row(
            "weighted degree 20, 5 shifts, acceptor sites", degree, sites[::2], sites[1::2], 1
        )


if __name__ == "__main__":
    print_table(rows())

"""The spectrum and subsequence kernels against scikit-learn's word counts and strkernels."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer

from benchmarks import baselines
from benchmarks.baselines import Floats
from benchmarks.timing import DATA, Row, compare, print_table
from psdverify.io import read_fasta
from psdverify.kernels import Spectrum, Subsequence

PROTEIN = "ACDEFGHIKLMNPQRSTVWY"


def random_strings(count: int, length: int, letters: str = "ACGT") -> list[str]:
    codes = np.random.default_rng(count).choice(list(letters.encode()), (count, length))
    return [row.tobytes().decode() for row in codes.astype(np.uint8)]


def near_identical(count: int, length: int) -> list[str]:
    """One string, with an A written at another place in each copy."""
    (x,) = random_strings(1, length)
    return [x[: i % length] + "A" + x[i % length + 1 :] for i in range(count)]


def counted(X: list[str], Y: list[str] | None, k: int, *, dense: bool) -> Floats:
    """``baselines.spectrum`` for blocks too, and with sparse counts where those are faster."""
    if dense and Y is None:
        return baselines.spectrum(X, k)
    counter = CountVectorizer(analyzer="char", ngram_range=(k, k), lowercase=False, dtype=float)
    rows = counter.fit_transform(X)
    return (rows @ (rows if Y is None else counter.transform(Y)).T).toarray()


def checked(
    job: str, baseline: str, theirs: Callable[[], Floats], ours: Callable[[], Floats], target: float
) -> Row:
    np.testing.assert_allclose(ours(), theirs(), rtol=1e-9, err_msg=job)
    return compare(job, baseline, theirs, ours, target)


def spectrum_row(
    job: str, k: int, X: list[str], Y: list[str] | None = None, *, dense: bool, target: float = 2
) -> Row:
    baseline = "CountVectorizer, " + ("dense product" if dense else "sparse product")
    theirs, ours = partial(counted, X, Y, k, dense=dense), partial(Spectrum(k), X, Y)
    return checked(f"spectrum {k}, {job}", baseline, theirs, ours, target)


def subsequence_row(
    job: str, k: int, X: list[str], Y: list[str] | None = None, *, target: float = 2
) -> Row:
    from strkernels import SubsequenceStringKernel

    peer = SubsequenceStringKernel(normalizer=None, maxlen=k, ssk_lambda=0.5)
    theirs, ours = partial(peer, X, X if Y is None else Y), Subsequence(k, 0.5, [1] * k)
    job = f"subsequence up to {k}, {job}"
    return checked(job, "strkernels", theirs, partial(ours, X, Y), target)


def rows() -> Iterator[Row]:
    dna = random_strings(1000, 200)
    yield spectrum_row("1000 DNA strings of 200", 5, dna, dense=True, target=5)
    yield subsequence_row("64 DNA strings of 200", 5, dna[:64], target=10)

    yield spectrum_row("20 strings", 5, dna[:20], dense=True)
    yield spectrum_row("one N", 5, ["N" + dna[0][1:], *dna[1:]], dense=True)
    yield spectrum_row("the same 1000 strings", 20, dna, dense=False)
    yield spectrum_row("near-identical", 40, near_identical(1000, 200), dense=True)
    yield spectrum_row("one against 10,000", 5, dna[:1], random_strings(10_000, 200), dense=False)
    yield spectrum_row("100 strings of 10,000", 6, random_strings(100, 10_000), dense=True)
    yield subsequence_row("one against 10,000 of 60", 5, dna[:1], random_strings(10_000, 60))
    yield subsequence_row("one N", 5, ["N" + dna[0][1:], *dna[1:32]])
    yield subsequence_row("near-identical", 5, near_identical(32, 200))
    yield subsequence_row("20 strings", 12, dna[:20])
    yield subsequence_row("2 strings of 3,000", 3, random_strings(2, 3000))
    yield subsequence_row("20 random proteins", 5, random_strings(20, 200, PROTEIN))
    if DATA.is_dir():
        splice, acceptors, proteins = (
            list(read_fasta(DATA / f"{name}.fasta").sequences)
            for name in ("splice", "celegans_acceptor_398", "scop_1.1.train")
        )
        yield spectrum_row("splice sites", 5, splice, dense=True)
        yield spectrum_row("acceptor sites", 5, acceptors, dense=True)
        yield spectrum_row("SCOP proteins", 3, proteins, dense=False)
        yield subsequence_row("200 splice sites", 5, splice[::16])
        yield subsequence_row("64 SCOP proteins", 3, proteins[::37])
        yield subsequence_row("64 SCOP proteins", 5, proteins[::37])


if __name__ == "__main__":
    print_table(rows())

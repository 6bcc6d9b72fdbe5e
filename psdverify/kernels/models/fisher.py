"""The Fisher kernel of a generative model."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from psdverify.alphabets import Alphabet
from psdverify.kernels.algebra import Kernel
from psdverify.kernels.driver import ROUNDING, Blocks, Floats
from psdverify.kernels.errors import KernelError
from psdverify.kernels.inner_products import InnerProducts, project
from psdverify.kernels.inputs import as_inputs, record_name
from psdverify.kernels.memory import require_memory
from psdverify.kernels.models.fisher_scores import HMMScore, MarkovScore, SequenceScore
from psdverify.kernels.parameters import Function
from psdverify.kernels.symmetric import read_symmetric
from psdverify.numbers import whole_number
from psdverify.terms.base import Term

_ROUNDING = 1e-8  # A negative eigenvalue of this size, at unit diagonal, is taken for a zero.
_SCALE_RATIO = 1e6


@dataclass(eq=False)
class Fisher(Kernel):
    """The Fisher kernel, which compares inputs by their gradients under a generative model.

    Its value is U(x)ᵀ I⁺ U(y), where ``score`` gives U(x) = ∇ log P(x | θ) and ``information`` is
    I.

    I⁺ is the pseudo-inverse, which is the inverse if there is one. With no ``information`` the
    kernel is U(x)ᵀU(y). I is a parameter, and never estimated from the inputs of a call.
    """

    score: Function
    information: Any = None

    @classmethod
    def markov_chain(
        cls, start: Any, transitions: Any, alphabet: Any = None, *, length: int | None = None
    ) -> Self:
        """The Fisher kernel of a Markov chain.

        With ``length``, I is the exact information of strings of that length.
        """
        score = MarkovScore(start, transitions, alphabet)
        if length is None:
            return cls(score)
        return cls(score, score.information(whole_number(length, "length")))

    @classmethod
    def hmm(cls, model: Any, alphabet: Any = None) -> Self:
        """The Fisher kernel of hmmlearn's ``CategoricalHMM``, whose probabilities it copies.

        Symbol n is ``alphabet[n]``, or the integer n if there is no alphabet.
        """
        return cls(HMMScore(model, alphabet))

    def with_information(self, sample: Iterable[Any]) -> Self:
        """A new kernel whose I is the mean of U(x)U(x)ᵀ over this sample, fixed from now on."""
        if not len(scores := self.scores(as_inputs(sample, "sample"))):
            raise ValueError("sample is empty: pass training inputs, or draws from the model")
        require_memory(48 * scores.shape[1] ** 2, "the information matrix", "do without it")
        return replace(self, information=scores.T @ scores / len(scores))

    def scores(self, X: Iterable[Any]) -> Floats:
        """The scores U(x), in one row for each input."""
        return self._checked()._scores(as_inputs(X, "X"))

    def _root(self) -> Floats | None:
        return None if self.information is None else _inverse_root(self.information)

    def _term(self, length: int | None, alphabet: Alphabet | None) -> Term:
        self._root()  # The proof needs the information to be PSD.
        return self._inner_product("the transformed scores")

    def _prepare(self, inputs: list[Any]) -> Blocks:
        root, scores = self._root(), self._scores(inputs)
        if root is None:
            return InnerProducts(scores.T)
        if len(root) != scores.shape[1]:
            raise ValueError(
                f"information has {len(root)} rows, but a score has {scores.shape[1]} entries: "
                "give a row and a column for each parameter"
            )
        blocks = InnerProducts(project(root, scores.T))
        # A score in the null space of I leaves only rounding in each feature, which is squared.
        blocks.unsigned = lambda: InnerProducts(project(abs(root), abs(scores.T)) * ROUNDING**0.5)
        return blocks

    def _scores(self, inputs: list[Any]) -> Floats:
        if isinstance(self.score, SequenceScore):
            return self.score.of_all(inputs)
        rows: list[Floats] = []
        for index, x in enumerate(inputs):
            try:
                given = self.score(x)
            except Exception as error:
                error.add_note(f"while scoring {record_name(inputs, index)}")
                raise
            rows.append(_read_score(given, inputs, index))
            if len(rows[-1]) != len(rows[0]):
                raise KernelError(
                    "the score of ",
                    record_name(inputs, index),
                    f" has {len(rows[-1])} entries, and that of ",
                    record_name(inputs, 0),
                    f" {len(rows[0])}: give one for each parameter",
                )
        scores = np.array(rows) if rows else np.empty((0, 0))
        if not (finite := np.isfinite(scores).all(axis=1)).all():
            raise KernelError(
                "the score of ",
                record_name(inputs, finite.argmin()),
                " is not finite: check that the model gives it a positive probability",
            )
        return scores


def _read_score(given: Any, inputs: list[Any], index: int) -> Floats:
    try:
        if given is not None and (score := np.asarray(given)).dtype.kind in "biufO":
            # A copy, in case the function reuses its array.
            return score.astype(np.float64).ravel()
    except (TypeError, ValueError):
        pass
    raise TypeError(
        f"the score of {record_name(inputs, index)} must be an array of real numbers, "
        f"not {given!r:.40}"
    )


def _inverse_root(information: Any) -> Floats:
    """R with RRᵀ = I⁺. The rank is judged at unit diagonal, so parameters may have any units."""
    matrix = read_symmetric(information, "information").toarray()
    diagonal = matrix.diagonal()
    unused = abs(diagonal).max(initial=0) or 1
    scales = 1 / np.sqrt(np.where(diagonal != 0, abs(diagonal), unused))[:, None]
    with np.errstate(over="ignore"):
        # An entry beyond ±1 already makes it indefinite, and must not overflow.
        values, vectors = np.linalg.eigh(np.clip(scales * matrix * scales.T, -2, 2))
    largest = values.max(initial=0)
    if values.min(initial=0) < -_ROUNDING * largest or matrix[diagonal == 0].any():
        raise ValueError(
            "information is not positive semidefinite: pass E[UUᵀ] or the negated expected "
            "Hessian, in double precision, or estimate it by with_information(sample)"
        )
    # The most negative eigenvalue shows how far rounding has moved the zeros.
    noise = max(4 * len(values) * np.finfo(float).eps * largest, -4 * values.min(initial=0))
    kept = values > noise
    root: Floats = scales * vectors[:, kept] / np.sqrt(values[kept])
    # Scaling gave a generalised inverse, which equals I⁺ on the scores that the model can give.
    # Projecting out the null space makes it I⁺ on all, but scales rounding up by the same ratio.
    if len(scales) and scales.max() <= _SCALE_RATIO * scales.min():
        null = np.linalg.qr(scales * vectors[:, ~kept]).Q
        root -= null @ (null.T @ root)
    return root

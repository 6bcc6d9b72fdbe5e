"""The random-walk kernel between graphs."""

from __future__ import annotations

import math
import sys
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from decimal import ROUND_DOWN, Context
from typing import Annotated, Any

import numpy as np

from psdverify.alphabets import Alphabet
from psdverify.kernels.algebra import Kernel
from psdverify.kernels.driver import Blocks
from psdverify.kernels.errors import KernelError, Setting
from psdverify.kernels.graphs import walk_exact
from psdverify.kernels.graphs.encoding import Graphs, encode_graphs
from psdverify.kernels.graphs.walk_counts import CountedWalks
from psdverify.kernels.graphs.walk_limit import MARGIN, PRECISION, least_limit
from psdverify.kernels.graphs.walk_products import ProductWalks, make_series
from psdverify.kernels.inputs import Inputs, as_inputs, record_name
from psdverify.kernels.parameters import (
    MAX_ORDER,
    Attribute,
    Decay,
    Kind,
    Option,
    as_floats,
    has_floats,
    one_of,
)
from psdverify.numbers import is_symbolic, whole_number
from psdverify.terms.base import Term


def _read_steps(steps: Any, name: str) -> int:
    return whole_number(steps, name, least=0, limit=MAX_ORDER)


@dataclass(eq=False)
class RandomWalk(Kernel):
    """The random-walk kernel, which counts the walks that two graphs share.

    Its value is Σₙ λₙ 1ᵀEⁿ1 from n = 0, where E is the adjacency matrix of their product.

    λₙ is ``decay``ⁿ for the geometric series and ``decay``ⁿ/n! for the exponential one, and
    ``steps`` ends either at n = ``steps``. ``label`` and ``edge_label`` name attributes that must
    agree along the two walks. Edges that have the attribute ``weight`` are weighted by it.
    """

    compares = "graphs"

    decay: Decay
    series: Annotated[
        str, one_of("geometric", "exponential"), Option("Walk weights: geometric or exponential.")
    ] = "geometric"
    steps: Annotated[int | None, Kind(_read_steps, int), Option("The longest walk.")] = None
    label: Annotated[Attribute, Option("The node attribute that must match.", "node_label")] = None
    _: KW_ONLY
    edge_label: Annotated[Attribute, Option("The edge attribute that must match.")] = None
    weight: Annotated[
        Attribute, Option("The edge attribute to weigh by, or none.", "edge_weight")
    ] = "weight"

    def decay_limit(self, graphs: Iterable[Any]) -> float:
        """The decay below which the whole geometric series converges on all these graphs."""
        encoded = self._encode(as_inputs(graphs, "graphs"))
        return least_limit(encoded, range(len(encoded)), math.inf)[0]

    def pair(self, x: Any, y: Any) -> Any:
        """One value: exact or symbolic like the decay, but for the whole exponential series."""
        decay, exponential, inputs = self.decay, self.series == "exponential", Inputs([x, y], 1)
        if exponential and self.steps is None:
            if is_symbolic(decay):
                raise TypeError("a symbolic decay needs steps, or the geometric series")
            return self._float_pair(inputs)
        graphs = self._encode(inputs)
        # NetworkX stores the ones of an adjacency matrix as 1.0, which should not cost exactness.
        rounded = has_floats(graphs.given_weights) and (graphs.arrays.weights % 1).any()
        if rounded and not is_symbolic(decay):
            return self._float_pair(inputs)
        if self.steps is not None:
            return walk_exact.finite_sum(graphs, decay, exponential, self.steps)
        if not is_symbolic(decay):
            self._refuse_divergent(inputs, graphs, range(2), as_floats([decay], "decay")[0])
        return walk_exact.geometric_sum(graphs, decay)

    def _term(self, length: int | None, alphabet: Alphabet | None) -> Term:
        return self._inner_product("the counts of walks, wherever the series converges")

    def _prepare(self, inputs: list[Any]) -> Blocks:
        (decay,) = as_floats([self.decay], "decay").tolist()
        series = make_series(decay, self.series == "exponential", self.steps)
        graphs = self._encode(inputs)
        # Decided by the parameters, as another batch of the same graphs may show more labels.
        labelled = self.label is not None or self.edge_label is not None
        if labelled and not series.resolvent:
            return ProductWalks(graphs, series)
        counted = CountedWalks(graphs, series)
        if series.resolvent:
            # Terms that have halved prove convergence, and labels only remove walks.
            suspects = np.flatnonzero(counted.tails > 0.5).tolist()
            self._refuse_divergent(inputs, graphs, suspects, series.decay)
        if labelled:
            return ProductWalks(graphs, series)
        if len(overflowed := counted.overflowed()):
            raise KernelError(
                "the kernel's value on ",
                record_name(inputs, overflowed[0]),
                " with itself overflows: use a smaller decay, smaller edge weights or fewer steps",
            )
        return counted

    def _encode(self, inputs: list[Any]) -> Graphs:
        graphs = encode_graphs(
            inputs, lambda g: record_name(inputs, g), self.weight, self.label, self.edge_label
        )
        if (negative := graphs.arrays.weights < 0).any():
            g = next(g for g in range(len(graphs)) if negative[graphs.edges(g)].any())
            raise KernelError(
                record_name(inputs, g),
                f" has an edge with a negative {self.weight!r}: "
                "keep signs in an edge_label, or pass ",
                Setting("weight", None),
            )
        return graphs

    def _refuse_divergent(
        self, inputs: list[Any], graphs: Graphs, suspects: Iterable[int], decay: float
    ) -> None:
        limit, culprit = least_limit(graphs, suspects, float(decay) * (1 + MARGIN))
        if culprit is None:
            return
        if limit < sys.float_info.min:
            raise KernelError(
                "the edge weights of ",
                record_name(inputs, culprit),
                " are too large for the geometric series at any decay that floats hold: "
                "scale them down",
            )
        largest = Context(6, ROUND_DOWN).create_decimal(limit * (1 - 2 * MARGIN))
        beyond = decay > limit * (1 + 4 * PRECISION)
        fault = "diverges" if beyond else "is at or too near its limit"
        weighted = (graphs.arrays.weights[graphs.edges(culprit)] != 1).any()
        raise KernelError(
            f"with decay={self._original.decay} the geometric series {fault} on ",
            record_name(inputs, culprit),
            f"{', whose edges have weights' if weighted else ''}: "
            f"it converges only below {limit:.10g}, so use decay={float(largest)} or less, "
            'or steps, or series="exponential"',
        )

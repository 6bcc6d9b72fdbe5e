"""Kernels of other families than the zoo's, with other kinds of noise and of defect.

As there, ``psd`` describes the formula in exact arithmetic.
"""

import math
from collections import Counter
from difflib import SequenceMatcher
from fractions import Fraction
from functools import cache
from operator import eq, ne
from random import Random

import networkx as nx
import numpy as np

from psdverify import domains
from tests.cases.zoo import (
    Entry,
    dot,
    edit_distance,
    edit_exp,
    rbf_expanded,
    series,
    sets,
    shift_bound,
    shift_kernel,
    spectrum2,
    strings,
    truncated_power,
    vectors,
)

dist, exp, f32 = math.dist, math.exp, np.float32


def hamming(x, y):
    return sum(map(ne, x, y))


def rbf(x, y):
    return exp(-(dist(x, y) ** 2))


def cosine(k):
    own = cache(lambda x: k(x, x))
    return lambda x, y: k(x, y) / math.sqrt(own(x) * own(y))


def jaccard(x, y):
    return len(x & y) / len(x | y)


def arc(x, y):
    return math.acos(max(-1.0, min(1.0, dot(x, y) / math.sqrt(dot(x, x) * dot(y, y)))))


def subsequence_length(x, y):
    row = [0] * (len(y) + 1)
    for a in x:
        new = [0]
        for j, b in enumerate(y):
            new.append(row[j] + 1 if a == b else max(row[j + 1], new[j]))
        row = new
    return row[-1]


@cache
def embedding(text, offset=0.0):
    """The sum of a fixed random vector for each letter and place."""
    parts = [Random(f"{i}{a}") for i, a in enumerate(text)]
    return tuple(offset + sum(part.gauss(0, 0.2) for part in parts) for _ in range(3))


@cache
def composition(text, offset):
    return tuple(offset + text.count(letter) / 7 for letter in "ACG")


def dot32(x, y):
    return float(np.dot(f32(x), f32(y)))


def periodic_cosines(x, y):
    """One Fourier coefficient of 25 is negative."""
    gap = x[0] - y[0]
    return sum((-0.001 if n == 19 else 1 / (1 + n)) * math.cos(n * gap) for n in range(25))


def letter_table(x, y):
    """Three letters of twenty have scores that no vectors have."""
    scores = {"KR": 0.9, "RK": 0.9, "RH": 0.9, "HR": 0.9, "KH": 0.55, "HK": 0.55}
    return sum(1.0 if a == b else scores.get(a + b, 0.0) for a, b in zip(x, y, strict=True))


def weak_position(x, y):
    weights = [1.0] * 40
    weights[27] = -0.01
    return dot(weights, map(eq, x, y))


def far_pair(x, y):
    return sum(map(eq, x, y)) - 0.3 * (x[2] == y[2] and x[11] == y[11])


def degrees(graph):
    return Counter(degree for _, degree in graph.degree)


def multiset_product(a, b):
    return sum(count * b[key] for key, count in a.items())


def edge_overlap(g, h):
    return (1 + len(set(g.edges) & set(h.edges))) / (1 + min(g.size(), h.size()))


def data(points):
    return {"kind": "data", "points": points}


spectrum_cosine = cosine(spectrum2)

_RNG = np.random.default_rng(0)
_LINE, _PLANE, _SPACE = vectors(1, -3, 3), vectors(2, -3, 3), vectors(3, -2, 2)
_DNA, _SHORT, _SETS = strings("ACGT", 12, 12), strings("ACGT", 2, 9), sets(12, 1, 8)
_TREES = {"kind": "trees", "labels": "AB", "min_size": 1, "max_size": 7}
_GRAPHS = {"kind": "graphs", "min_size": 1, "max_size": 6}

VALID = {
    "rbf_3_decimals": (lambda x, y: round(rbf(x, y), 3), _PLANE),
    "rbf_2_decimals": (lambda x, y: round(rbf(x, y), 2), _LINE),
    "rbf_1_decimal": (lambda x, y: round(rbf(x, y), 1), _LINE),
    "rbf_rounded_then_scaled": (lambda x, y: math.pi * round(rbf(x, y), 4), _PLANE),
    "rbf_truncated_digits": (lambda x, y: math.floor(rbf(x, y) * 777) / 777, _LINE),
    "rbf_float16": (lambda x, y: float(np.float16(rbf(x, y))), _PLANE),
    "rbf_float32_plus_linear": (lambda x, y: float(f32(rbf(x, y))) + dot(x, y), _PLANE),
    "rbf_cancelled": (lambda x, y: (rbf(x, y) + 1e10) - 1e10, _LINE),
    "rbf_expanded_far": (rbf_expanded, vectors(2, 1e7, 1e7 + 3)),
    "rbf_narrow_rounded": (lambda x, y: 0.7 * round(rbf(x, y), 5), vectors(1, -500, 500)),
    "rbf_tiny": (lambda x, y: 1e-200 * rbf(x, y), _PLANE),
    "laplace_expanded": (
        lambda x, y: exp(-math.sqrt(max(0, dot(x, x) - 2 * dot(x, y) + dot(y, y)))),
        vectors(2, 100, 101),
    ),
    "arc_cosine": (lambda x, y: 1 - arc(x, y) / math.pi, _PLANE),
    "fractional_brownian": (
        lambda x, y: abs(x[0]) ** 1.9 + abs(y[0]) ** 1.9 - dist(x, y) ** 1.9,
        vectors(1, -100, 100),
    ),
    "pinned_cosine": (
        lambda x, y: math.cos(x[0] - y[0]) - math.cos(x[0]) - math.cos(y[0]) + 1,
        vectors(1, -0.01, 0.01),
    ),
    "fast_cosine": (lambda x, y: math.cos(1e6 * x[0] - 1e6 * y[0]), _LINE),
    "linear_float32_dim_30": (lambda x, y: dot32(x, y) / 30, vectors(30, -1, 1)),
    "linear_rounded": (lambda x, y: round(dot(x, y), 2), _PLANE),
    "cubic_5_digits": (lambda x, y: float(f"{(1 + dot(x, y)) ** 3:.5g}"), _PLANE),
    "cosine_similarity": (cosine(dot), _SPACE),
    "same_cell": (lambda x, y: float(math.floor(x[0]) == math.floor(y[0])), _PLANE),
    "askey_3d": (truncated_power(2), _SPACE),
    "finite_difference": (
        lambda x, y: (2 * rbf(x, y) - rbf((x[0] + 1e-4,), y) - rbf((x[0] - 1e-4,), y)) / 1e-8,
        _LINE,
    ),
    "series_means_float32": (
        lambda x, y: exp(-(float(f32(sum(x) / len(x)) - f32(sum(y) / len(y))) ** 2)),
        series(2, 6, -1, 1),
    ),
    "series_rounded": (lambda x, y: round(dot(x, y), 3) / 3, series(1, 5, -1, 1)),
    "hamming_3_decimals": (lambda x, y: round(exp(-0.02 * hamming(x, y)), 3), _DNA),
    "hamming_2_decimals": (lambda x, y: round(exp(-0.1 * hamming(x, y)), 2), _DNA),
    "hamming_float16": (lambda x, y: float(np.float16(exp(-0.01 * hamming(x, y)))), _DNA),
    "hamming_float32_scaled": (lambda x, y: 0.3 * float(f32(exp(-0.001 * hamming(x, y)))), _DNA),
    "hamming_cancelled": (lambda x, y: (exp(-0.01 * hamming(x, y)) + 1e11) - 1e11, _DNA),
    "spectrum_4_decimals": (lambda x, y: round(spectrum_cosine(x, y), 4), _SHORT),
    "spectrum_4_digits": (lambda x, y: float(f"{spectrum_cosine(x, y):.4g}"), _SHORT),
    "spectrum_rounded_then_scaled": (
        lambda x, y: round(spectrum_cosine(x, y), 4) / 3,
        _SHORT,
    ),
    "spectrum_percent": (lambda x, y: float(round(100 * spectrum_cosine(x, y))), _SHORT),
    "embedding_float32": (cosine(lambda x, y: dot32(embedding(x), embedding(y))), _SHORT),
    "embedding_rounded_then_normalised": (
        cosine(lambda x, y: round(1 + dot(embedding(x), embedding(y)), 4)),
        _SHORT,
    ),
    "embedding_expanded": (lambda x, y: rbf_expanded(embedding(x, 1e5), embedding(y, 1e5)), _DNA),
    "composition_expanded": (
        lambda x, y: rbf_expanded(composition(x, 1e5), composition(y, 1e5)),
        _DNA,
    ),
    "hamming_rounded_then_scaled": (lambda x, y: round(exp(-0.02 * hamming(x, y)), 3) / 3, _DNA),
    "spectrum_thirds": (lambda x, y: round(spectrum2(x, y) / 3, 2), strings("AB", 1, 8)),
    "sets_fixed_point": (lambda x, y: 1e4 * len(x & y) // math.sqrt(len(x) * len(y)), _SETS),
    "rbf_few_levels": (lambda x, y: 1.3 * round(rbf(x, y) ** 1e-5, 4), _LINE),
    "jaccard_2_decimals": (lambda x, y: round(jaccard(x, y), 2), _SETS),
    "jaccard_float32": (lambda x, y: f32(jaccard(x, y)), _SETS),
    "jaccard_exact": (lambda x, y: Fraction(len(x & y), len(x | y)), _SETS),
    "set_sums_rounded_plus_count": (
        lambda x, y: round(exp(-((sum(x) - sum(y)) ** 2) / 200), 5) + len(x) * len(y) / 7,
        _SETS,
    ),
    "large_counts_float32": (lambda x, y: float(f32((7 + len(x & y)) ** 9)), sets(14, 1, 14)),
    "data_expanded": (rbf_expanded, data([tuple(p) for p in 1e6 + _RNG.random((200, 2))])),
    "data_float32": (lambda x, y: float(x @ y) / 3, data(f32(_RNG.normal(size=(200, 5))))),
    "integers_expanded": (
        lambda x, y: rbf_expanded((x / 30,), (y / 30,)),
        data(list(range(10**7, 10**7 + 150))),
    ),
    "tree_characters": (lambda x, y: round(spectrum_cosine(x, y), 6), _TREES),
    "graph_degrees": (lambda g, h: multiset_product(degrees(g), degrees(h)), _GRAPHS),
}

INVALID = {
    "box": (lambda x, y: float(dist(x, y) < 1), _LINE),
    "rbf_cut_at_2": (lambda x, y: rbf(x, y) * (dist(x, y) < 2), _LINE),
    "rbf_cut_at_3": (lambda x, y: rbf(x, y) * (dist(x, y) < 3), vectors(1, -5, 5)),
    "epanechnikov": (lambda x, y: max(0, 1 - dist(x, y) ** 2), _LINE),
    "askey_1.4_in_2d": (truncated_power(1.4), vectors(2, -5, 5)),
    "askey_1.5_in_3d": (truncated_power(1.5), _SPACE),
    "askey_1.1_in_2d": (truncated_power(1.1), vectors(2, -10, 10)),
    "askey_1.2_in_3d": (truncated_power(1.2), vectors(3, -4, 4)),
    "askey_0.9_in_1d": (truncated_power(0.9), _LINE),
    "spherical_in_5d": (
        lambda x, y: 1 - 1.5 * (d := min(1, dist(x, y))) + 0.5 * d**3,
        vectors(5, -1, 1),
    ),
    "sinc_in_4d": (lambda x, y: float(np.sinc(dist(x, y))), vectors(4, -2, 2)),
    "damped_cosine_2d": (
        lambda x, y: exp(-0.8 * dist(x, y)) * math.cos(dist(x, y)),
        vectors(2, -9, 9),
    ),
    "laplace_chebyshev_3d": (lambda x, y: exp(-max(map(abs, map(float.__sub__, x, y)))), _SPACE),
    "gaussian_manhattan": (
        lambda x, y: exp(-(sum(map(abs, map(float.__sub__, x, y))) ** 2)),
        _PLANE,
    ),
    "power_exp_2.001": (lambda x, y: exp(-(dist(x, y) ** 2.001)), _LINE),
    "power_exp_narrow": (lambda x, y: exp(-(dist(x, y) ** 2.1)), vectors(2, -1e4, 1e4)),
    "power_exp_float32": (lambda x, y: float(f32(exp(-(dist(x, y) ** 2.1)))), _PLANE),
    "power_exp_tiny": (lambda x, y: 1e-150 * exp(-(dist(x, y) ** 2.1)), _PLANE),
    "power_exp_dim_20": (lambda x, y: exp(-(dist(x, y) ** 2.05)), vectors(20, -1, 1)),
    "tanh_rounded": (lambda x, y: round(math.tanh(dot(x, y) + 1), 3), _PLANE),
    "rbf_less_a_constant": (lambda x, y: rbf(x, y) - 0.2, vectors(1, -8, 8)),
    "rbf_less_a_narrow_one": (lambda x, y: rbf(x, y) - 1e-7 * exp(-9 * dist(x, y) ** 2), _LINE),
    "local_bandwidth": (
        lambda x, y: exp(-(dist(x, y) ** 2) / ((1.1 + math.sin(x[0])) * (1.1 + math.sin(y[0])))),
        _LINE,
    ),
    "fractional_power": (lambda x, y: (1 + dot(x, y)) ** 2.5, vectors(1, 0, 2)),
    "absolute_cosine": (lambda x, y: abs(cosine(dot)(x, y)), _PLANE),
    "sphere_gaussian": (lambda x, y: exp(-(arc(x, y) ** 2)), _SPACE),
    "one_negative_harmonic": (periodic_cosines, vectors(1, 0, math.tau)),
    "one_negative_axis": (lambda x, y: dot(x, y) - 1.001 * x[37] * y[37], vectors(60, -1, 1)),
    "wrong_in_a_corner": (
        lambda x, y: rbf(x, y) * (1.01 if x != y and min(*x, *y) > 2.4 else 1),
        _PLANE,
    ),
    "slightly_asymmetric": (lambda x, y: rbf(x, y) + 1e-7 * (x[0] - y[0]), _PLANE),
    "hausdorff": (
        lambda x, y: exp(-max(min(abs(a - b) for a in p) for p, q in ((x, y), (y, x)) for b in q)),
        series(1, 4, -1, 1),
    ),
    "best_lag": (
        lambda x, y: max(dot(x[i:] + x[:i], y) for i in range(len(x))),
        series(4, 4, -1, 1),
    ),
    "common_subsequence": (subsequence_length, _SHORT),
    "common_subsequence_tenths": (
        lambda x, y: subsequence_length(x, y) / 10,
        strings("AB", 10, 10),
    ),
    "edit_ratio": (lambda x, y: 1 - edit_distance(x, y) / max(len(x), len(y)), _SHORT),
    "edit_exp_rounded": (lambda x, y: round(edit_exp(0.3)(x, y), 4), _SHORT),
    "edit_exp_dna": (edit_exp(1.0), strings("ACGT", 5, 14)),
    "difflib_ratio": (lambda x, y: SequenceMatcher(None, x, y).ratio(), _SHORT),
    "hamming_gaussian": (lambda x, y: exp(-0.02 * hamming(x, y) ** 2), _DNA),
    "hamming_power_1.1": (lambda x, y: exp(-(hamming(x, y) ** 1.1)), _DNA),
    "letter_table": (letter_table, strings("ACDEFGHIKLMNPQRSTVWY", 8, 8)),
    "weak_position": (weak_position, strings("ACGT", 40, 40)),
    "far_pair": (far_pair, strings("ACGT", 16, 16)),
    "shift_normalised": (cosine(shift_kernel(1.02 * shift_bound(60))), strings("ACGT", 60, 60)),
    "shift_decimal_weight": (shift_kernel(0.51), strings("ACGT", 50, 50)),
    "shift_L200": (shift_kernel(1.001 * shift_bound(200)), strings("AB", 200, 200)),
    "exact_and_slight": (
        lambda x, y: (
            10**30 + Fraction(sum(map(eq, x, y))) - Fraction(len(x) ** 2 * len(y) ** 2, 99)
        ),
        strings("AB", 1, 6),
    ),
    "sets_meet": (lambda x, y: float(bool(x & y)), _SETS),
    "sets_root_of_count": (lambda x, y: math.sqrt(len(x & y)), _SETS),
    "sets_log_count": (lambda x, y: math.log(2 + len(x & y)), sets(40, 5, 15)),
    "sets_gaussian": (lambda x, y: exp(-0.05 * len(x ^ y) ** 2), sets(100, 10, 30)),
    "data_tanh": (lambda x, y: math.tanh(0.1 * x @ y + 1), data(_RNG.normal(size=(500, 8)))),
    "integers_power": (lambda x, y: exp(-((abs(x - y) / 20) ** 2.1)), data(list(range(1000)))),
    "tree_tags_edit": (edit_exp(0.2), _TREES),
    "graph_edge_overlap": (edge_overlap, _GRAPHS),
    "graph_sizes_max": (
        lambda g, h: max(nx.number_connected_components(g), nx.number_connected_components(h)),
        _GRAPHS,
    ),
}

#: Whole numbers on a discrete domain are taken for exact, unless ``noise`` says otherwise.
TAKEN_FOR_EXACT = {"spectrum_percent"}

ZOO = {
    name: Entry(name, k, domain, psd, "", "")
    for psd, cases in ((True, VALID), (False, INVALID))
    for name, (k, domain) in cases.items()
}


def domain_of(entry):
    """The domain of an entry of any zoo."""
    if isinstance(entry.domain, domains.Domain):
        return entry.domain
    options = dict(entry.domain)
    kind = options.pop("kind")
    return options["points"] if kind == "data" else getattr(domains, kind)(**options)

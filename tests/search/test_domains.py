import math
from fractions import Fraction
from random import Random

import pytest

from psdverify import domains
from psdverify.kernels import tree_tag
from psdverify.search.domain import Request

DOMAINS = [
    domains.strings("ACGT", 0, 9),
    domains.strings("A", 0, 0),
    domains.strings("A", 3, 3),
    domains.strings(["the", "cat", 3], 2, 4),
    domains.vectors(1, 1e5, 1e5 + 4),
    domains.vectors(3, -1e-9, 0),
    domains.vectors(40, -1, 2),
    domains.vectors(3, [0, "1/3", -5], [1e-3, 100, -4]),
    domains.series(0, 3, 5, 6),
    domains.series(4, 4, -1, 1),
    domains.sets(1, 0, 5),
    domains.sets(30, 4, 9),
    domains.sets("abcde", 5, 5),
    domains.trees("A", 1, 1),
    domains.trees(["NP", "VP"], 4, 7),
    domains.graphs(0, 3),
    domains.graphs(9, 9, labels="CN"),
]


@pytest.mark.parametrize("domain", DOMAINS, ids=repr)
def test_every_proposal_lies_in_the_domain(domain):
    rng = Random(0)
    for turn, size in enumerate([12, 3, 40, 12, 110, 12]):
        request = Request(rng, size, turn, lambda x, others: [rng.random() for _ in others])
        for name, tactic in domain.tactics().items():
            points = domain.distinct(tactic(request), size)
            assert all(point in domain for point in points), name
            for simpler in domain.simpler(points[:3]) if points else ():
                assert len(simpler) == len(points[:3])
                assert all(point in domain for point in simpler), name


def test_small_trees_and_graphs_are_all_listed():
    trees = list(domains.trees("A", 1, 6).smallest())
    assert len(set(trees)) == 1 + 1 + 2 + 5 + 14 + 42
    assert trees == list(map(tree_tag, trees))
    assert len(list(domains.graphs(4, 5).smallest())) == 11 + 34


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: domains.strings("", 1, 2), "alphabet is empty"),
        (lambda: domains.strings(4, 1, 2), "alphabet must"),
        (lambda: domains.strings("AB", 3, 2), "max_size must be at least 3"),
        (lambda: domains.strings("AB", 3, 10**9), "limit"),
        (lambda: domains.vectors(0, 0, 1), "dim must"),
        (lambda: domains.vectors(2, 1, 1), "low < high"),
        (lambda: domains.vectors(2, 0, math.inf), "finite"),
        (lambda: domains.series(1, 2, "a", 1), "low must"),
        (lambda: domains.sets(3, 4, 5), "universe has 3"),
        (lambda: domains.vectors(3, [0, 0], 1), "or 3 of them"),
        (lambda: domains.sphere(1), "at least 2"),
        (lambda: domains.interval("oo", 1), "low < high"),
        (lambda: domains.interval(math.nan, 1), "finite"),
        (lambda: domains.trees(["a b"]), "without spaces"),
    ],
)
def test_bad_domains(build, message):
    with pytest.raises((ValueError, TypeError), match=message):
        build()


@pytest.mark.parametrize(
    ("domain", "size"),
    [
        (domains.strings("ABC", 0, 3), 40),
        (domains.sets(5, 0, 9), 32),
        (domains.sets(6, 2, 3), 35),
        (domains.trees("ABC", 1, 3), 3 + 9 + 2 * 27),
        (domains.graphs(0, 3, labels="CN"), 1 + 2 + 2 * 4 + 8 * 8),
    ],
    ids=repr,
)
def test_a_finite_domain_lists_each_point_once(domain, size):
    points = list(domain.every())
    assert domain.size() == size == len(points) == len(set(map(domain.key, points)))
    assert all(point in domain for point in points)


def test_vast_domains_count_as_infinite():
    vast = [domains.strings("AB", 1, 10**5), domains.sets(10**5, 5 * 10**4, 10**5)]
    assert {domain.size() for domain in [*vast, domains.vectors(1)]} == {math.inf}


def test_ends_are_exact():
    interval = domains.interval("1/3", "oo")
    assert (interval.low, interval.high) == (Fraction(1, 3), math.inf)
    assert repr(interval) == "interval('1/3', 'oo')"
    assert domains.vectors(2, [0, "0.1"], 1).lows == (0, Fraction(1, 10))

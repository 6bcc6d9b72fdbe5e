"""Sums of coefficients by word, which make a product with a Gram matrix take linear time.

Arrays of coefficients have a row for each string or word. ``width`` has an item for each of their
columns: the length of a tuple is compiled in, which rids a single column of its inner loops.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numba import uintp

from psdverify.runtime import compiled

_LEAST_CELLS = 64


@compiled(_nrt=False)
def spell(codes: Any, places: Any, distances: Any, letters: int, keys: Any) -> None:
    """Read the letters at these distances before each place as the digits of its key."""
    for item in range(len(places)):
        key = 0
        for distance in distances:
            key = key * letters + codes[uintp(places[item] - distance)]
        keys[item] = key


@compiled(_nrt=False)
def spread(starts: Any, stops: Any, keys: Any, vectors: Any, width: Any, table: Any) -> None:
    """Add each string's coefficients to the table, once for each of its keys."""
    for string in range(len(starts)):
        for item in range(uintp(starts[string]), uintp(stops[string])):
            for column in range(len(width)):
                table[uintp(keys[item]), column] += vectors[string, column]


@compiled(_nrt=False)
def collect(starts: Any, stops: Any, keys: Any, table: Any, width: Any, out: Any) -> None:
    """Add to each string's row the table's rows at its keys."""
    for string in range(len(starts)):
        for column in range(len(width)):
            total = 0.0
            for item in range(uintp(starts[string]), uintp(stops[string])):
                total += table[uintp(keys[item]), column]
            out[string, column] += total


@compiled(_nrt=False)
def equal_pairs(starts: Any, stops: Any, keys: Any, seen: Any, out: Any) -> None:
    """For each string, the number of pairs of its items with one key. ``seen`` holds zeros."""
    for string in range(len(starts)):
        items = keys[starts[string] : stops[string]]
        total = 0
        for key in items:
            total += 2 * seen[uintp(key)] + 1
            seen[uintp(key)] += 1
        for key in items:
            seen[uintp(key)] = 0
        out[string] = total


@compiled()
def prefix_sums(
    letters: Any, base: int, betas: Any, job: Any, firsts: Any, vectors: Any, width: Any, out: Any
) -> None:
    """Add to ``out`` the weighted-degree terms in which the columns' words start at one position.

    ``letters[position, string]`` holds ``base`` where a word cannot go on. ``firsts`` are the
    strings of the first row and column. The rows' words start at ``starts``, with coefficients.

    Words that agree so far form a class. Each round sorts every class by its next few letters into
    a tree, adds up the coefficients in the tree, and keeps the leaves that both sides reach.
    """
    position, starts, coefficients = job
    stride = letters.shape[1]
    asking = _words(starts * stride + firsts[0], len(out), coefficients)
    giving = _words(np.full(1, position * stride + firsts[1]), len(vectors), np.ones(1))
    flat, depth, classes = letters.reshape(-1), 0, 1
    while classes and depth < len(betas):
        budget = max(_LEAST_CELLS, len(asking[0]) + len(giving[0]))
        height, inner, size = 1, 1, 1 + base
        while depth + height < len(betas) and classes * (size * base + 1) <= budget:
            height, inner, size = height + 1, size, size * base + 1
        _descend(flat, stride, base, height, size, giving)
        _descend(flat, stride, base, height, size, asking)
        sums = np.zeros((classes * size, len(width)))
        sides = np.zeros(classes * size, np.uint8)
        for item in range(len(giving[0])):
            cell, string = giving[2][item], giving[1][item]
            sides[cell] = 1
            for column in range(len(width)):
                sums[cell, column] += vectors[string, column]
        for root in range(0, len(sums), size):
            _accumulate(sums[root : root + size], base, betas[depth : depth + height], width)
        for item in range(len(asking[0])):
            cell, string = asking[2][item], asking[1][item]
            sides[cell] |= 2
            for column in range(len(width)):
                out[string, column] += asking[3][item] * sums[cell, column]
        depth += height
        if depth < len(betas):
            numbers, classes = _number_shared(sides, inner, size)
            asking, giving = _keep(asking, numbers), _keep(giving, numbers)


@compiled()
def _words(offsets: Any, count: int, coefficients: Any) -> Any:
    """For each word: where its next letter is, its string, its class or cell, its coefficient."""
    size = len(offsets) * count
    places, strings = np.empty(size, np.uint64), np.empty(size, np.uint32)
    factors = np.empty(size)
    for k in range(len(offsets)):
        for string in range(count):
            item = uintp(k * count + string)
            places[item], strings[item], factors[item] = (
                offsets[k] + string,
                string,
                coefficients[k],
            )
    return places, strings, np.zeros(size, np.uint32), factors


@compiled(_nrt=False)
def _descend(letters: Any, stride: int, base: int, height: int, size: int, words: Any) -> None:
    """Turn each word's class into its cell. The children of node n are n·base + 1, and so on."""
    places, _, cells, _ = words
    for item in range(len(places)):
        node, place = 0, places[item]
        for _ in range(height):
            if letters[place] == base:
                break
            node = node * base + 1 + letters[place]
            place += uintp(stride)
        places[item], cells[item] = place, cells[item] * size + node


@compiled(_nrt=False, forceinline=True)
def _accumulate(tree: Any, base: int, betas: Any, width: Any) -> None:
    """From the sum at each node to Σ βₙ times the sum in the subtree, along the node's path."""
    for column in range(len(width)):
        for parent in range((len(tree) - 1) // base - 1, 0, -1):
            total = 0.0
            for child in range(uintp(parent * base + 1), uintp(parent * base + 1 + base)):
                total += tree[child, column]
            tree[uintp(parent), column] += total
        tree[0, column] = 0.0
        first = 0
        for beta in betas:
            for parent in range(first, first * base + 1):
                above = tree[uintp(parent), column]
                for child in range(uintp(parent * base + 1), uintp(parent * base + 1 + base)):
                    tree[child, column] = above + beta * tree[child, column]
            first = first * base + 1


@compiled()
def _number_shared(sides: Any, inner: int, size: int) -> tuple[Any, int]:
    """Numbers from 1 for the leaves that both sides reach, and 0 for the other cells."""
    numbers, count = np.zeros(len(sides), np.uint32), 0
    for root in range(0, len(sides), size):
        for cell in range(uintp(root + inner), uintp(root + size)):
            count += sides[cell] == 3
            numbers[cell] = count * (sides[cell] == 3)
    return numbers, count


@compiled()
def _keep(words: Any, numbers: Any) -> Any:
    places, strings, cells, factors = words
    kept = uintp(0)
    for item in range(len(places)):
        number = numbers[cells[item]]
        places[kept], strings[kept], factors[kept] = places[item], strings[item], factors[item]
        cells[kept] = number - 1
        kept += uintp(number != 0)
    return places[:kept], strings[:kept], cells[:kept], factors[:kept]

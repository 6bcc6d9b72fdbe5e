"""Sums over common subsequences: pair by pair, or from each string's own list of words."""

from __future__ import annotations

from typing import Any

import numpy as np

from psdverify.runtime import compiled


@compiled()
def sum_matches(xs: Any, ys: Any, lanes: Any, decay: Any, band: Any, state: Any) -> None:
    """Add to totals[n] the weight of the common subsequences of length n + 1.

    The last axis holds ``len(lanes)`` independent pairs of strings. ``band`` is C as offsets j − i,
    each with its diagonal; with no offsets every pair of starts weighs 1.
    Run as plain Python on arrays of objects, this gives exact values and polynomials.

    Before row i, tails[j, n] sums the matches of length n that start after x[i] and after y[j],
    each decayed from there. It comes as 1 for n = 0, and as 0 otherwise. runs[n] is the part of
    the next tails[j, n + 1] that starts in row i.
    """
    offsets, diagonals = band
    tails, runs, totals = state
    last, square, nothing = max(len(totals) - 1, 0), decay * decay, decay * 0
    for i in range(len(xs) - 1, -1, -1):
        for n in range(last + 1):
            for lane in range(len(lanes)):
                runs[n, lane] = nothing
            for d in range(len(offsets)):
                j = i + offsets[d]
                if 0 <= j < len(ys):
                    weight = diagonals[d][min(i, j)] * square
                    for lane in range(len(lanes)):
                        if xs[i, lane] == ys[j, lane]:
                            totals[n, lane] += weight * tails[j, n, lane]
        # The band has its sums already, so these go to the spare rows.
        sums = runs[last + 1 :] if len(offsets) else totals
        for column in range(len(ys) - 1, -1, -1):
            j = max(column, 0)  # Tells the compiler that the index does not wrap around.
            for lane in range(0 if len(offsets) else len(lanes)):
                tail = tails[j, last, lane]
                sums[last, lane] += square * tail if xs[i, lane] == ys[j, lane] else nothing
            for level in range(last - 1, -1, -1):
                n = max(level, 0)
                for lane in range(len(lanes)):
                    tail, run = tails[j, n, lane], runs[n, lane]
                    here = square * tail if xs[i, lane] == ys[j, lane] else nothing
                    tails[j, n + 1, lane] = run + decay * tails[j, n + 1, lane]
                    runs[n, lane] = here + decay * run
                    sums[n, lane] += here


@compiled()
def count_letters(codes: Any, offsets: Any, letters: int, counts: Any) -> None:
    """The number of distinct letters in each string, without the blank."""
    last_seen = np.full(letters + 1, -1)
    for s in range(len(counts)):
        last_seen[letters] = s
        for place in range(offsets[s], offsets[s + 1]):
            counts[s] += last_seen[codes[place]] != s
            last_seen[codes[place]] = s


@compiled()
def list_words(codes: Any, offsets: Any, letters: int, length: int, decay: float, out: Any) -> None:
    """List each string's subsequences of this length, with Σ decay^span, in the order of words.

    If ``places`` has room, a word is listed apart for each position at which it starts.
    Words are indexed by the string's own letters, so a rare letter slows only its own string.
    """
    stops, keys, values, places = out
    rank, size = np.zeros(letters, np.int64), 0
    for s in range(len(stops)):
        start, stop = offsets[s], offsets[s + 1]
        own = _rank_letters(codes[start:stop], rank)
        q = len(own)
        if stop - start < length or not q:
            stops[s] = size
            continue
        # Words of length n take the q**n cells from firsts[n] on.
        firsts = np.zeros(length + 1, np.int64)
        for n in range(length):
            firsts[n + 1] = firsts[n] * q + 1
        tails, names = np.zeros(firsts[length]), np.zeros(firsts[length], np.int64)
        tails[0] = 1.0
        for cell in range(1, len(names)):
            names[cell] = names[(cell - 1) // q] * letters + own[(cell - 1) % q]
        top, lead = firsts[length - 1], letters ** (length - 1)
        longest, count = tails[top:], len(tails) - top
        sums = np.zeros((0 if len(places) else q, count))
        for place in range(stop - 1, start - 1, -1):
            if codes[place] == letters:  # A blank starts no word, but lengthens the spans.
                tails[1:] *= decay
                continue
            letter = rank[codes[place]]
            if len(places):
                for u in range(count):
                    if longest[u] != 0:
                        keys[size] = own[letter] * lead + names[top + u]
                        values[size], places[size] = decay * longest[u], place - start + 1
                        size += 1
            else:
                for u in range(count):
                    sums[letter, u] += decay * longest[u]
            for n in range(length - 1, 0, -1):
                level, shorter = tails[firsts[n] : firsts[n + 1]], tails[firsts[n - 1] : firsts[n]]
                for u in range(len(level)):
                    level[u] *= decay
                led = level[letter * len(shorter) :]
                for u in range(len(shorter)):
                    led[u] += decay * shorter[u]
        for letter in range(len(sums)):
            for u in range(count):
                if sums[letter, u] != 0:
                    keys[size], values[size] = own[letter] * lead + names[top + u], sums[letter, u]
                    size += 1
        stops[s] = size


@compiled()
def _rank_letters(string: Any, rank: Any) -> Any:
    """The string's distinct letters in order, with each one's place written to ``rank``."""
    own, count = np.empty(len(string), np.int64), 0
    for letter in string:
        if letter == len(rank) or (rank[letter] < count and own[rank[letter]] == letter):
            continue
        place = count
        while place and own[place - 1] > letter:
            own[place] = own[place - 1]
            rank[own[place]] = place
            place -= 1
        own[place], rank[letter] = letter, place
        count += 1
    return own[:count]

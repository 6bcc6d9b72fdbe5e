"""A snippet runs, and users' text in it stays text."""

import math
import os
import subprocess
import sys
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from Bio.Seq import MutableSeq, Seq
from Bio.SeqRecord import SeqRecord

import psdverify as pv
from psdverify.search.source import pickled, spell, with_imports
from psdverify.testing import assert_psd

TRAP = "C'+str(print('RAN'))+'\n\"nx."


@dataclass(frozen=True)
class Sly:
    text: str

    def __repr__(self):
        return self.text


def far_apart(x, y):
    return 1 if x is y else 3


def printed_by(source, **names):
    lines = []
    exec(source, {"print": lines.append, **names})
    return lines


@pytest.mark.parametrize(
    "value",
    [
        TRAP,
        (1.5, -math.inf),
        [{TRAP: {3, 1}}, frozenset(), b"\0", None],
        (Fraction(1, 3), Decimal("0.1"), np.float32(0.1), np.str_(TRAP)),
        Seq(TRAP),
        MutableSeq("AC"),
        Sly("print('RAN')"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_value_is_rebuilt(value):
    assert printed_by(with_imports([f"print({spell(value, pickled)})"])) == [value]


@pytest.mark.parametrize(
    "build",
    [
        lambda text: SeqRecord(Seq(text), id=text),
        lambda text: pytest.importorskip("nltk").Tree(text, [text]),
        lambda text: nx.Graph([(text, 1, {"note": Sly("print('RAN')")})]),
        lambda text: np.array([text]),
    ],
)
def test_the_snippet_runs_and_prints_only_the_form(build):
    verdict = pv.falsify(far_apart, [build("A"), build(TRAP)], budget=500, calling="pairs")
    assert printed_by(verdict.details["snippet"], kernel=far_apart) == [verdict.witness.value]


def test_what_cannot_be_written_out_is_taken_from_the_data():
    data = [lambda: 1, lambda: 2]
    verdict = pv.falsify(far_apart, data, budget=500)
    assert printed_by(verdict.details["snippet"], kernel=far_apart, data=data)[0] < 0


@pytest.mark.parametrize("size", [40, 6000])  # By enumeration, and by search.
def test_long_inputs_are_summarised_with_their_rows(size):
    prints = np.random.default_rng(0).integers(0, 2, (size, 2048))
    with pytest.raises(AssertionError, match="rows of your data") as caught:
        assert_psd(lambda X, Y: np.cos((X @ Y.T) / 20), prints)
    assert len(str(caught.value)) < 1500
    verdict = caught.value.verdict
    assert np.array_equal(prints[verdict.details["rows"]], verdict.witness.inputs)
    assert str(verdict.details["rows"]) in str(caught.value)


DRAW = """
import sys
from hypothesis import strategies as st
from psdverify.search.pools import as_domain
if sys.argv[1:]:
    import unrelated
print(as_domain(st.tuples(st.integers(), st.floats(0, 1), st.text(max_size=2))).prepared(0).points)
"""


def test_a_seed_alone_fixes_a_strategy_and_nothing_is_left_behind(tmp_path):
    (tmp_path / "draw.py").write_text(DRAW)
    (tmp_path / "unrelated.py").write_text("SOME = [123457, 0.6125, 'zq', 987651]")
    environment = os.environ | {"PYTHONIOENCODING": "utf-8"}
    first, second = (
        subprocess.run(
            [sys.executable, "-B", "draw.py", *words],
            cwd=tmp_path,
            env=environment,
            capture_output=True,
            check=True,
        ).stdout
        for words in ([], ["more"])
    )
    assert first == second
    assert sorted(path.name for path in tmp_path.iterdir()) == ["draw.py", "unrelated.py"]

"""Tiling, the forms that inputs come in, and the memory limit."""

from dataclasses import dataclass

import networkx as nx
import numpy as np
import pytest
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord
from nltk import Tree

from psdverify.kernels import Kernel, Shifted
from psdverify.kernels.driver import Blocks
from psdverify.kernels.memory import free_memory


class _LopsidedBlocks(Blocks):
    """Not symmetric, so that a test can tell which triangle a value came from."""

    def __init__(self, inputs, tile):
        self.numbers, self.tile = np.array(inputs, float), tile

    def block(self, rows, columns):
        return 10_000 * self.numbers[rows, None] + self.numbers[columns]

    def diag(self, rows):
        return 10_001 * self.numbers[rows]


@dataclass(eq=False)
class Lopsided(Kernel):
    tile: int | None = 128

    def _prepare(self, inputs):
        return _LopsidedBlocks(inputs, self.tile)


@pytest.mark.parametrize("threads", ["1", "3"])
@pytest.mark.parametrize("tile", [None, 7, 128, 5000])
@pytest.mark.parametrize("count", [1, 2, 129, 1300])
def test_tiles_cover_the_matrix(count, tile, threads, monkeypatch):
    monkeypatch.setenv("PSDVERIFY_THREADS", threads)
    kernel, x = Lopsided(tile), np.arange(count)
    np.testing.assert_array_equal(
        kernel(x), 10_000 * np.maximum.outer(x, x) + np.minimum.outer(x, x)
    )
    for rows, columns in [(x[-1:], x), (x, x[-1:]), (x, x[::2])]:
        block = kernel(rows, columns)
        assert block.flags.c_contiguous
        np.testing.assert_array_equal(block, 10_000 * rows[:, None] + columns)


def test_empty_lists():
    kernel = Shifted()
    assert (kernel([]).shape, kernel(["A"], []).shape, kernel.diag([]).shape) == (
        (0, 0),
        (1, 0),
        (0,),
    )
    for kernel in (Shifted(), Shifted({"AA": 1})):
        assert kernel(["", ""]).tolist() == [[0, 0], [0, 0]]
        assert kernel.pair("", "") == 0


def test_a_value_that_is_not_finite_names_its_records():
    with pytest.raises(ValueError, match=r"record 1 \(X\[0\]\) and record 2 \(Y\[1\]\) overflows"):
        Lopsided()([1], [2, np.nan])


class Frame:
    """Iterates over its column names, as a pandas or Polars frame does."""

    def __iter__(self):
        return iter(["sequence"])

    def to_numpy(self):
        return np.array([["ACG"], ["ACT"]], dtype=object)


@pytest.mark.parametrize(
    "X",
    [
        ("ACG", "ACT"),
        iter(["ACG", "ACT"]),
        {1: "ACG", 2: "ACT"}.values(),
        np.array(["ACG", "ACT"]),
        np.array([b"ACG", b"ACT"]),
        np.array([["ACG"], ["ACT"]]),
        np.array(["ACG", "ACT"], dtype=np.dtypes.StringDType()),
        np.array([list("ACG"), list("ACT")]),
        np.array([[0, 1, 2], [0, 1, 3]]),
        Frame(),
        [Seq("ACG"), SeqRecord(Seq("ACT"))],
        [["A", "C", "G"], "ACT"],
    ],
)
def test_forms_of_input(X):
    assert Shifted()(X).tolist() == [[3, 2], [2, 3]]


@pytest.mark.parametrize(
    "X",
    [
        "ACG",
        b"ACG",
        Seq("ACG"),
        np.array("ACG"),
        {"a": "ACG"},
        {"ACG"},
        3,
        nx.path_graph(2),
        Tree("S", ["a"]),
    ],
)
def test_one_bare_input_is_refused(X):
    with pytest.raises(TypeError, match=r"Y (must be a list|is a set)"):
        Shifted()(["ACG"], X)


def test_too_large_a_result_is_refused():
    with pytest.raises(MemoryError, match=r"3,000,000 by 3,000,000 needs 72,000\.00 GB"):
        Shifted()(["A"] * 3_000_000)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, 1024_000),
        ({"proc/self/limits": "Max address space  unlimited  unlimited  bytes"}, 1024_000),
        (
            {
                "proc/self/limits": "Max address space  5000  9000",
                "proc/self/status": "VmSize: 2 kB",
            },
            2952,
        ),
        (
            {
                "proc/self/cgroup": "0::/job/step",
                "sys/fs/cgroup/job/step/memory.max": "max",
                "sys/fs/cgroup/job/memory.max": "5000",
                "sys/fs/cgroup/job/memory.stat": "file 3000\nanon 1000",
            },
            4000,
        ),
        (
            {
                "proc/self/cgroup": "5:cpu:/\n4:memory:/docker/abc",
                "sys/fs/cgroup/memory/memory.limit_in_bytes": "7000",
                "sys/fs/cgroup/memory/memory.stat": "total_rss 1000",
            },
            6000,
        ),
    ],
)
def test_the_tightest_memory_limit_counts(files, expected, tmp_path):
    for name, text in {
        "proc/meminfo": "MemTotal: 9000 kB\nMemAvailable:  1000 kB",
        **files,
    }.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert free_memory(tmp_path) == expected


def test_soft_masked_records_read_as_in_a_fasta_file():
    records = [SeqRecord(Seq("acgT")), Seq("ACgt"), "ACGT"]
    assert (Shifted()(records) == 4).all()
    assert Shifted().pair("acgt", "ACGT") == 0

"""Each command as a whole process: with nothing compiled yet, and again from the cache."""

from __future__ import annotations

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import networkx as nx

from benchmarks.growth import dna, graphs, trees
from benchmarks.timing import duration

_GRAM = "gram -o K.npy --kernel"
COMMANDS = [
    "check --length 200 --shift raetsch:10 --save proof.json",
    "replay proof.json",
    "check --length 1000000 --shift 1=0.3 --shift 2=0.3",
    "bound --length 200 --shift 3",
    "repair --length 200 --shift 1=0.6 --shift 3=0.4",
    "region --length 200 -o region.png",
    f"{_GRAM} weighted-degree -k 8 --shift raetsch:3 x.txt",
    "check K.npy",
    "check --formula exp(-r)*cos(r) --space 2",
    f"{_GRAM} gapped-kmer -k 11 --kept 7 --reverse-complement x.txt",
    f"{_GRAM} locality-improved --window 3,2,1 --d1 3 --d2 1 x.txt",
    f"{_GRAM} spectrum -k 5 x.txt",
    f"{_GRAM} subsequence -k 4 --decay 0.5 x.txt",
    f"{_GRAM} shifted-subsequence -k 3 --shift 1=0.3 x.txt",
    f"{_GRAM} subset-tree x.ptb",
    f"{_GRAM} shifted-subtree --shift 1=0.3 x.ptb",
    f"{_GRAM} random-walk --decay 0.01 graphs",
    f"{_GRAM} random-walk --decay 0.01 --node-label label graphs",
    "falsify sklearn.metrics.pairwise:sigmoid_kernel --vectors 2",
    "reproduce",
]


def _run(command: str, folder: Path, cache: str) -> float:
    start = time.perf_counter()
    result = subprocess.run(
        [sys.executable, "-m", "psdverify", *command.split()],
        cwd=folder,
        env=os.environ | {"NUMBA_CACHE_DIR": cache},
        capture_output=True,
    )
    assert result.returncode in (0, 1), result.stderr
    return time.perf_counter() - start


def main() -> None:
    """Print the table."""
    print("| `psdverify …` | First run | Later runs |\n|---|--:|--:|")
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "x.txt").write_text("\n".join(dna(400)))
        (folder / "x.ptb").write_text("\n".join(trees(200)))
        (folder / "graphs").mkdir()
        for number, graph in enumerate(graphs(50)):
            nx.write_graphml(graph, folder / "graphs" / f"{number}.graphml")
        for command in COMMANDS:
            with TemporaryDirectory() as cache:
                first, *later = (_run(command, folder, cache) for _ in range(3))
            shown = command.replace(" -o K.npy", "")
            print(f"| `{shown}` | {duration(first)} | {duration(min(later))} |", flush=True)


if __name__ == "__main__":
    main()

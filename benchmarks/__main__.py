"""Prints the table of ratios in docs/performance.md. Name topics to run only those."""

import sys
from importlib import import_module
from itertools import chain

from benchmarks.timing import print_table

TOPICS = (
    "weights",
    "regions",
    "matrices",
    "positional",
    "substrings",
    "gapped",
    "functions",
    "learning",
    "formulas",
    "symbolic",
    "trees",
    "graphs",
    "sequence_files",
)

modules = (import_module(f"benchmarks.{topic}") for topic in sys.argv[1:] or TOPICS)
print_table(chain.from_iterable(module.rows() for module in modules))

"""Reruns the notebooks in place: those named, or else all.

Unlike jupyter-execute, it leaves no timestamps in them.
"""

import sys
from pathlib import Path

import nbclient
import nbformat

for path in [*map(Path, sys.argv[1:])] or sorted(Path(__file__).parent.glob("*.ipynb")):
    notebook = nbformat.read(path, as_version=4)
    nbclient.execute(notebook, cwd=str(path.parent), record_timing=False)
    nbformat.write(notebook, path)
    print(path.stem)

"""Reruns the notebooks in place. Unlike jupyter-execute, it leaves no timestamps in them."""

from pathlib import Path

import nbclient
import nbformat

for path in sorted(Path(__file__).parent.glob("*.ipynb")):
    notebook = nbformat.read(path, as_version=4)
    nbclient.execute(notebook, cwd=str(path.parent), record_timing=False)
    nbformat.write(notebook, path)
    print(path.stem)

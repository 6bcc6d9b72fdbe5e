import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

import psdverify as pv

NOTEBOOKS = sorted(Path(__file__).parents[1].glob("notebooks/*.ipynb"))


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_notebook_has_outputs_and_runs(path, tmp_path, monkeypatch):
    for library in ("GPy", "gpytorch", "gstools") if path.stem == "audit" else ():
        pytest.importorskip(library)
    monkeypatch.delenv("MPLBACKEND")
    notebook = nbformat.read(path, as_version=4)
    assert all(cell.execution_count for cell in notebook.cells if cell.cell_type == "code")
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_notebook_imports_public_modules_and_links_to_real_files(path):
    text = "\n".join(cell.source for cell in nbformat.read(path, as_version=4).cells)
    assert set(re.findall(r"(?:from|import) psdverify\.([\w.]+)", text)) <= set(pv.__all__)
    for target in re.findall(r"\]\(([\w./-]+\.(?:md|ipynb))[#)]", text):
        assert (path.parent / target).is_file(), target

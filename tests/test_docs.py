"""Runs the examples of the README and the docs."""

import re
import shlex
import sys
from pathlib import Path
from types import ModuleType

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def each(paths):
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.name)


@each(PAGES)
def test_examples_run(path, tmp_path, monkeypatch, run):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(sys.modules, "page", page := ModuleType("page"))  # So that classes pickle.
    for language, code in FENCE.findall(path.read_text(encoding="utf-8")):
        if language == "python":
            exec(compile(code, path.name, "exec"), vars(page))
        for line in code.replace("\\\n", " ").splitlines() if language == "sh" else ():
            if line.startswith("psdverify "):
                expected = int(stated[1]) if (stated := re.search(r"# exit (\d)", line)) else 0
                exit_code, _, errors = run(*shlex.split(line, comments=True)[1:])
                assert exit_code == expected, f"{line}\n{errors}"


@each(PAGES)
def test_links_lead_somewhere(path):
    prose = re.sub(r"`[^`\n]*`", "", FENCE.sub("", path.read_text(encoding="utf-8")))
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose):
        file = path.parent / target if target else path
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]

"""Runs the examples of the README and the docs, and follows their links."""

import re
import shlex
import sys
from pathlib import Path
from types import ModuleType

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
# A block of code, and the block of text that directly follows it, which is what the code prints.
EXAMPLE = re.compile(r"^```(\S*)\n(.*?)^```$(?:\s+^```text\n(.*?)^```$)?", re.MULTILINE | re.DOTALL)

each_page = pytest.mark.parametrize(
    "path", PAGES, ids=lambda path: path.relative_to(ROOT).as_posix()
)


def run_commands(script, run):
    """Runs the lines that call psdverify, checks their exit codes, and gives what they print."""
    printed = ""
    for line in script.replace("\\\n", " ").splitlines():
        if line.startswith("psdverify "):
            expected = int(stated[1]) if (stated := re.search(r"# exit (\d)", line)) else 0
            exit_code, output, errors = run(*shlex.split(line, comments=True)[1:])
            assert exit_code == expected, f"{line}\n{errors}"
            printed += output + errors
    return printed


def lines(text):
    return [line.rstrip() for line in text.rstrip().splitlines()]


@each_page
def test_examples_print_what_the_page_shows(path, tmp_path, monkeypatch, capsys, run):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(sys.modules, "page", page := ModuleType("page"))  # So that classes pickle.
    for language, code, shown in EXAMPLE.findall(path.read_text(encoding="utf-8")):
        if language == "python":
            exec(compile(code, path.name, "exec"), vars(page))
            printed = capsys.readouterr().out
        elif language == "sh":
            printed = run_commands(code, run)
        else:
            continue
        if shown:
            assert lines(printed) == lines(shown), code


@each_page
def test_links_lead_somewhere(path):
    prose = re.sub(r"`[^`\n]*`", "", EXAMPLE.sub("", path.read_text(encoding="utf-8")))
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose):
        file = path.parent / target if target else path
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]

"""Files of bracketed trees and of Newick trees."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from psdverify.io.text import read_text
from psdverify.kernels.trees.forest import bracket_tokens, tree_tag
from psdverify.proof.files import PathLike

FORMATS = ("brackets", "newick")
_NEWICK_SUFFIXES = {".nwk", ".newick", ".nw", ".nhx", ".treefile"}
_BRACKET_SUFFIXES = {".ptb", ".mrg"}
_REMARKS = ("#", "%", ";", "*x*")  # The last starts each line of the Penn Treebank's banner.

# A comment, or a first name that a comma follows, unless they label a bracket as in "(1,000(a))".
_NEWICK_START = re.compile(r"\s*(?:\[|\([\s(]*[^\s(),]+,\s*(?:\(|[^\s(),]++(?!\s*\()))")
_NUMBER = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_NEWICK_TOKEN = re.compile(
    r"(?P<blank>(?:[\s\ufeff]|\[[^\]]*\]|(?m:^)#[^\n(),]*(?m:$))+)"
    r"|(?P<name>'(?:[^'\n]|'')*'|[^\s()\[\]':;,]+)"
    rf"|(?P<length>:(?:\s|\[[^\]]*\])*{_NUMBER}(?![^\s\[),;]))"
    r"|(?P<mark>.)"
)
# The tokens that may stand before each kind of token.
_NEWICK_FOLLOWS = {
    "(": {";", "(", ","},
    "name": {";", "(", ",", ")"},
    "length": {"(", ",", ")", "name"},
    ",": {"(", ",", ")", "name", "length"},
    ")": {"(", ",", ")", "name", "length"},
    ";": {")", "name", "length"},
}
_NEWICK_CURES = {
    "(": "a comma or a semicolon is missing before it",
    "name": "a comma is missing before it, or a name with blanks needs single quotes",
    ":": "a branch length must be one number",
    "'": "a quoted name must end on its line, and a quote within it is written twice",
    "[": "the comment is never closed",
}


class _Malformed(ValueError):
    """A fault at a line of the file."""

    def __init__(self, line: int, fault: str) -> None:
        super().__init__(f"line {line}: {fault}")


def read_trees(path: PathLike, format: str | None = None) -> list[str]:
    """The trees of a file as bracket strings, which every tree kernel takes.

    ``format`` is "brackets" or "newick"; by default the file's name and text tell. The Penn
    Treebank's empty outer bracket is dropped, as are Newick's branch lengths and support values.
    """
    if format is not None and str(format).lower() not in FORMATS:
        raise ValueError(f'format must be "brackets" or "newick", not {format!r:.40}')
    text = read_text(path)
    if text.lstrip()[:6].upper() == "#NEXUS":
        raise ValueError(f"{path} is NEXUS: read it with Bio.Phylo, or save its trees as Newick")
    newick = _is_newick(Path(path), text) if format is None else format.lower() == "newick"
    try:
        trees = list(_newick_trees(text, format is not None) if newick else _bracketed_trees(text))
    except _Malformed as error:
        raise ValueError(f"{path}, {error}") from None
    if not trees:
        raise ValueError(f"{path} holds no tree")
    return trees


def _is_newick(path: Path, text: str) -> bool:
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix in _NEWICK_SUFFIXES | _BRACKET_SUFFIXES:
        return suffix in _NEWICK_SUFFIXES
    ending = text.rstrip().rpartition("\n")[2].strip()
    ends_so = ending.endswith(";") and not ending.startswith(_REMARKS)
    return ends_so or _NEWICK_START.match(text) is not None


def _bracketed_trees(text: str) -> Iterator[str]:
    """NLTK's readers would stop at depth 500, and flatten a malformed tree with a warning."""
    lines: list[str] = []
    level = start = margin = 0
    for number, line in enumerate(text.split("\n"), 1):
        content = line.strip()
        if not content or (not level and content.startswith(_REMARKS)):
            continue
        indent = len(line) - len(line.lstrip())
        if not level:
            lines, start, margin = [], number, indent
        elif content[0] == "(" and indent <= margin and ")" in lines[0]:
            # Otherwise a bracket too many, further down, would merge several trees into one.
            raise _Malformed(
                start,
                f"the tree is still open where line {number} starts another: "
                "close it, or indent the lines that continue it",
            )
        level = _level_after(content, level, number)
        lines.append(content)
        if not level:
            yield _unwrapped(" ".join(lines), start)
    if level:
        raise _Malformed(start, f"the tree lacks {level} closing bracket{'s' * (level > 1)}")


def _level_after(content: str, level: int, line: int) -> int:
    for place, token in enumerate(bracket_tokens(content)):
        if not level and (place or token != "("):
            if token == ")":
                raise _Malformed(line, "a bracket closes that was never opened")
            if token == "(":
                raise _Malformed(
                    line, "a second tree starts: check the brackets, or break the line"
                )
            raise _Malformed(
                line, f"{token!r:.40} is outside any tree: remove it, or start a remark with #"
            )
        if token == "(":
            level += 1
        elif token == ")":
            level -= 1
    return level


def _unwrapped(tree: str, line: int) -> str:
    """Without an unnamed root that has one child."""
    inside = tree[1:-1].strip()
    if not inside.startswith("("):
        return tree
    try:
        _level_after(inside, 0, line)
    except _Malformed:  # Several children.
        return tree
    return inside


def _newick_trees(text: str, declared: bool) -> Iterator[str]:
    """Biopython's parser skips what it cannot read, and takes names such as "nan" for numbers."""
    from Bio.Phylo.BaseTree import Clade

    for line, tokens in _newick_statements(text):
        if not declared and tokens[0] != "(" and "(" in text:
            raise _Malformed(
                line,
                f"{tokens[0]!r:.40} may be a title or a tree of one vertex: "
                'remove it, or read the file with io.read_trees(path, "newick")',
            )
        path = [Clade()]
        for token in tokens:
            if token in (",", ")"):
                path.pop()
            if token in ("(", ","):
                path[-1].clades.append(child := Clade())
                path.append(child)
            elif token != ")":
                name = token[1:-1].replace("''", "'") if token[0] == "'" else token
                is_support = path[-1].clades and re.fullmatch(_NUMBER, name)
                path[-1].name = None if is_support else name
        yield tree_tag(path[0])


def _newick_statements(text: str) -> Iterator[tuple[int, list[str]]]:
    """Each tree's first line, and its names, commas and brackets, checked."""
    tokens: list[str] = []
    level, line, start, last = 0, 1, 1, ";"
    for match in _NEWICK_TOKEN.finditer(text):
        token, kind = match[0], match[0] if match.lastgroup == "mark" else match.lastgroup
        if kind != "blank" and not (kind == last == ";"):
            start = start if tokens else line
            if kind == "(" and not level and last == ")":
                raise _Malformed(start, "the Newick tree lacks its semicolon")
            if kind == ";" and level:
                break
            if last not in _NEWICK_FOLLOWS.get(str(kind), ()) or (token in ",)" and not level):
                cure = _NEWICK_CURES.get(str(kind), "check the brackets before it")
                raise _Malformed(line, f"{token!r:.40} cannot stand here in Newick: {cure}")
            level, last = level + (kind == "(") - (kind == ")"), str(kind)
            if kind == ";":
                yield start, tokens
                tokens = []
            elif kind != "length":
                tokens.append(token)
        line += token.count("\n")
    if level:
        raise _Malformed(start, f"the Newick tree lacks {level} closing bracket{'s' * (level > 1)}")
    if tokens:
        yield start, tokens

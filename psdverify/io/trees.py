"""Files of bracketed trees and of Newick trees."""

from __future__ import annotations

import re
from collections.abc import Iterator

import numpy as np

from psdverify.files import PathLike
from psdverify.io.text import read_text, suffix_of
from psdverify.kernels.trees.forest import is_like_newick, read_forest, tree_tag

FORMATS = ("brackets", "newick")
_NEWICK_SUFFIXES = {".nwk", ".newick", ".nw", ".nhx", ".treefile"}
_BRACKET_SUFFIXES = {".ptb", ".mrg"}
_REMARKS = ("#", "%", ";", "*x*")  # The last starts each line of the Penn Treebank's banner.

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
    newick = _is_newick(path, text) if format is None else format.lower() == "newick"
    trees = [*_newick_trees(path, text, bool(format))] if newick else _bracketed_trees(path, text)
    if not trees:
        raise ValueError(f"{path} holds no tree")
    return trees


def _is_newick(path: PathLike, text: str) -> bool:
    if (suffix := suffix_of(path)) in _NEWICK_SUFFIXES | _BRACKET_SUFFIXES:
        return suffix in _NEWICK_SUFFIXES
    lines = [line for line in map(str.strip, text.split("\n")) if line[:1] not in "#%"] or [""]
    starts_so = lines[0].startswith("[") or any(
        map(is_like_newick, (lines[0].partition(";")[0], text))
    )
    return starts_so or (lines[-1].endswith(";") and not lines[-1].startswith(_REMARKS[2:]))


def _bracketed_trees(path: PathLike, text: str) -> list[str]:
    """NLTK's readers would stop at depth 500, and flatten a malformed tree with a warning."""
    groups: dict[int, list[str]] = {}  # The lines of each tree, by the number of its first.
    level = start = margin = 0
    for number, line in enumerate(text.split("\n"), 1):
        content, indent = line.strip(), len(line) - len(line.lstrip())
        if not content or (level <= 0 and content.startswith(_REMARKS)):
            continue
        # By its indent a tree ends even if a bracket is missing, and so never swallows the next.
        if level <= 0 or (content[0] == "(" and indent <= margin and ")" in groups[start][0]):
            if content[0] not in "()":
                word = content.split()[0]
                fault = f"{word!r:.40} is outside any tree: remove it, or start a remark with #"
                raise _malformed(path, number, fault)
            level, start, margin = 0, number, indent
        groups.setdefault(start, []).append(content)
        unescaped = content.replace("\\(", "").replace("\\)", "")
        level += unescaped.count("(") - unescaped.count(")")
    trees, starts = [" ".join(lines) for lines in groups.values()], list(groups)
    forest = read_forest(trees, lambda index: f"{path}, line {starts[index]}: the tree")
    children = np.bincount(forest.owners[forest.depths == 2], minlength=len(trees))
    # The Penn Treebank wraps each tree in an unnamed root.
    return [
        inside if count == 1 and (inside := tree[1:-1].strip()).startswith("(") else tree
        for tree, count in zip(trees, children, strict=True)
    ]


def _newick_trees(path: PathLike, text: str, declared: bool) -> Iterator[str]:
    """Biopython's parser skips what it cannot read, and takes names such as "nan" for numbers."""
    from Bio.Phylo.BaseTree import Clade

    for line, tokens in _newick_statements(path, text):
        if not declared and tokens[0] != "(" and "(" in text:
            raise _malformed(
                path,
                line,
                f"{tokens[0]!r:.40} may be a title or a tree of one vertex: "
                'remove it, or read the file with io.read_trees(path, "newick")',
            )
        above = [Clade()]
        for token in tokens:
            if token in (",", ")"):
                above.pop()
            if token in ("(", ","):
                above[-1].clades.append(child := Clade())
                above.append(child)
            elif token != ")":
                name = token[1:-1].replace("''", "'") if token[0] == "'" else token
                is_support = above[-1].clades and re.fullmatch(_NUMBER, name)
                above[-1].name = None if is_support else name
        yield tree_tag(above[0])


def _newick_statements(path: PathLike, text: str) -> Iterator[tuple[int, list[str]]]:
    """Each tree's first line, and its names, commas and brackets, checked."""
    tokens: list[str] = []
    level, line, start, last = 0, 1, 1, ";"
    for match in _NEWICK_TOKEN.finditer(text):
        token, kind = match[0], match[0] if match.lastgroup == "mark" else match.lastgroup
        if kind != "blank" and not (kind == last == ";"):
            start = start if tokens else line
            if kind == "(" and not level and last == ")":
                raise _malformed(path, start, "the Newick tree lacks its semicolon")
            if kind == ";" and level:
                break
            if last not in _NEWICK_FOLLOWS.get(str(kind), ()) or (token in ",)" and not level):
                cure = _NEWICK_CURES.get(str(kind), "check the brackets before it")
                raise _malformed(path, line, f"{token!r:.40} cannot stand here in Newick: {cure}")
            level, last = level + (kind == "(") - (kind == ")"), str(kind)
            if kind == ";":
                yield start, tokens
                tokens = []
            elif kind != "length":
                tokens.append(token)
        line += token.count("\n")
    if level:
        raise _malformed(
            path, start, f"the Newick tree lacks {level} closing bracket{'s' * (level > 1)}"
        )
    if tokens:
        yield start, tokens


def _malformed(path: PathLike, line: int, fault: str) -> ValueError:
    return ValueError(f"{path}, line {line}: {fault}")

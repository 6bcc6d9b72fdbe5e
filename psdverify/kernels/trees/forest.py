"""Trees of any depth as flat arrays, and the slides' tree tag. Nothing here recurses."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count
from typing import Any

import numpy as np

from psdverify.kernels.driver import Integers
from psdverify.kernels.errors import KernelError, Record
from psdverify.kernels.inputs import record_name

# As in NLTK, a bracket after a backslash is part of a word. So is a no-break space within one.
_NO_BREAK = "\xa0\u2007\u202f"
_WORD = r"(?:\\[()]|[^\s()])+"
_TOKEN = re.compile(rf"{_WORD}(?:[{_NO_BREAK}]+{_WORD})*|[()]")
# Newick parts all siblings by commas, so a bracket opens only after a comma or another bracket.
_QUOTED = r"'[^']*'|\[[^\]]*\]"
_SIBLING = rf"[\s(]*+(?:{_QUOTED}|[^(,])*+"
_NEWICK = re.compile(rf"(?=\s*\(){_SIBLING}(?:,{_SIBLING})++")
_PARTING_COMMA = re.compile(r"[^\s(,]\s*,\s*[^\s),]")  # Unlike those of "(, ,)".
_TWO_WORDS = re.compile(r"[^\s(),:]\s+[^\s(),:]")
_COMMA_IN_TEXT = re.compile(r"(?<=\s),(?=\s)|(?<=\d),(?=\d)")
_LONE_NUMBER = re.compile(r"\(+\d{1,3}(?:,\d{3})+\)+")  # The tag of the leaf 1,000.
# IQ-TREE gives an inner vertex several support values, as in 95.2/100.
_SUPPORTS = re.compile(r"\d+(?:\.\d*)?(?:[eE]-?\d+)?(?:/\d+(?:\.\d*)?(?:[eE]-?\d+)?)+")
_BARE_BRACKET = re.compile(r"(?<!\\)[()]")
_OPEN, _CLOSE, _UNNAMED = range(3)


@dataclass(frozen=True)
class Forest:
    """The vertices of several trees in pre-order. Tree t has ``starts[t]:starts[t + 1]``."""

    names: list[str]
    labels: Integers  # Indices into ``names``.
    depths: Integers  # 1 at a root.
    starts: Integers

    @cached_property
    def owners(self) -> Integers:
        """The tree of each vertex."""
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))

    @cached_property
    def children(self) -> tuple[Integers, Integers]:
        """``first, listed``: vertex v has the children ``listed[first[v]:first[v + 1]]``."""
        from psdverify.kernels.loops.trees import list_children

        return list_children(self.depths)

    def classes(self, child_keys: Integers | None = None) -> Integers:
        """Numbers that agree where the labels, the arities and the children's keys do.

        Without keys the children's own classes count, so a class is a complete subtree.
        """
        from psdverify.kernels.loops.trees import classify

        classes = np.empty_like(self.labels)
        classify(
            self.labels, *self.children, classes if child_keys is None else child_keys, classes
        )
        return classes


def read_forest(trees: list[Any], name: Callable[[int], Record | str] | None = None) -> Forest:
    """Bracket strings, NLTK trees and Biopython trees as one forest. Errors use ``name``."""
    name = name or (lambda index: record_name(trees, index))
    marks = {"(": _OPEN, ")": _CLOSE, "": _UNNAMED}
    numbers = defaultdict(count(len(marks)).__next__, marks)
    object_numbers = _ObjectNumbers(numbers)
    lengths = [0]

    def encode(tree: Any) -> Iterator[int]:
        written = isinstance(tree, str)
        tokens = (_string_tokens if written else _object_tokens)(tree, this_name)
        lengths.append(len(tokens))
        return map((numbers if written else object_numbers).__getitem__, tokens)

    def this_name() -> Record | str:
        return name(len(lengths) - 1)

    codes = np.fromiter(chain.from_iterable(map(encode, trees)), np.int64)
    bounds = np.cumsum(lengths)
    opens, closes = codes == _OPEN, codes == _CLOSE
    levels = np.cumsum(opens.view(np.int8) - closes.view(np.int8))
    # Each tree must be back at level 0 on its last token, and on no other.
    faults = levels <= 0
    faults[bounds[1:] - 1] = levels[bounds[1:] - 1] != 0
    if faults.any():
        place = int(faults.argmax())
        index = int(np.searchsorted(bounds, place, "right")) - 1
        raise KernelError(name(index), " ", _fault(int(levels[place]), trees[index]))

    begins = ~closes
    begins[1:] &= opens[1:] | ~opens[:-1]  # The word after "(" is a label, and any other a leaf.
    places = np.flatnonzero(begins)
    bracketed = opens[places]
    labels = np.maximum(codes[places + bracketed], _UNNAMED)
    return Forest(
        list(numbers), labels, levels[places] + ~bracketed, np.searchsorted(places, bounds)
    )


def tree_tag(tree: Any, ordered: bool = True) -> str:
    """The tree in pre-order with every vertex in brackets, such as ``(A(B(C)(D))(E))``.

    Two trees have the same tag exactly when they are equal. With ``ordered=False`` children are
    sorted by their tags, so that trees which differ only in the order of children agree.
    """
    forest = read_forest([tree], lambda _: "tree")
    # A space keeps a label's last backslash from escaping the bracket that follows.
    heads = [f"({n} " if n.rstrip(" ").endswith("\\") else f"({n}" for n in forest.names]
    labels, depths = forest.labels.tolist(), forest.depths.tolist()
    if ordered:
        steps = zip(labels, depths, [*depths[1:], 1], strict=True)
        return "".join([heads[label] + ")" * (depth - after + 1) for label, depth, after in steps])
    waiting: dict[int, list[str]] = defaultdict(list)  # Finished tags, by the depth of their root.
    for label, depth in zip(reversed(labels), reversed(depths), strict=True):
        waiting[depth].append(f"{heads[label]}{''.join(sorted(waiting.pop(depth + 1, ())))})")
    return waiting[1][0]


def bracket_tokens(text: str) -> list[str]:
    """The brackets and words of a bracket string."""
    if "\\" in text or (not text.isascii() and any(space in text for space in _NO_BREAK)):
        return _TOKEN.findall(text)
    return text.replace("(", " ( ").replace(")", " ) ").split()


def is_like_newick(text: str) -> bool:
    """Whether commas part the siblings of this tree, which a bracket string would take for text."""
    if "," not in text or not _NEWICK.fullmatch(text) or _LONE_NUMBER.fullmatch(text):
        return False
    text = re.sub(rf"\s*(?:{_QUOTED})", "_", text)
    if _TWO_WORDS.search(text):  # "(NP a , b)" and "(CD 1,000)", but not "(Homo sapiens,Pan)".
        text = _COMMA_IN_TEXT.sub("", text)
    return _PARTING_COMMA.search(text) is not None


def is_tree_object(value: Any) -> bool:
    """Whether this is an NLTK tree, or a Biopython tree or clade."""
    return _is_nltk(value) or hasattr(getattr(value, "root", None), "clades")


def _is_nltk(value: Any) -> bool:
    return isinstance(value, list) and hasattr(value, "treepositions")


class _ObjectNumbers(dict[Any, int]):
    """The numbers of objects' labels, in which a bracket is text, as if it were escaped."""

    def __init__(self, numbers: dict[str, int]) -> None:
        super().__init__({_OPEN: _OPEN, _CLOSE: _CLOSE})
        self.numbers = numbers

    def __missing__(self, label: str) -> int:
        escaped = _BARE_BRACKET.sub(r"\\\g<0>", label) if "(" in label or ")" in label else label
        self[label] = number = self.numbers[escaped]
        return number


def _string_tokens(tree: str, name: Callable[[], Record | str]) -> list[str]:
    if is_like_newick(tree):
        raise KernelError(
            name(),
            f" is written like Newick, in {tree!r:.60}: read that as Newick with "
            "io.read_trees or Bio.Phylo, or if the comma is in a label, pass an NLTK tree",
        )
    if not (tokens := bracket_tokens(tree)):
        raise KernelError(name(), " is empty: a tree has a vertex at least, such as (a)")
    return ["(", *tokens, ")"] if len(tokens) == 1 and tokens[0] not in "()" else tokens


def _object_tokens(tree: Any, name: Callable[[], Record | str]) -> list[Any]:
    if _is_nltk(tree):
        from nltk import Tree

        return _walk(tree, Tree, Tree.label, name)
    if is_tree_object(tree):
        return _walk(tree.root, object, _clade_name, name)
    raise TypeError(
        f'{name()} must be a tree: a bracket string such as "(S (NP cats) (VP purr))", '
        f"an NLTK tree or a Biopython tree, not {type(tree).__name__}"
    )


def _clade_name(clade: Any) -> str:
    if clade.name is None or (clade.clades and _SUPPORTS.fullmatch(str(clade.name))):
        return ""
    return re.sub(r"\s", "_", str(clade.name))  # Newick spells a blank as an underscore.


def _walk(
    root: Any, inner: Any, label_of: Callable[[Any], Any], name: Callable[[], Record | str]
) -> list[Any]:
    """Vertices of the type ``inner`` iterate over their children. Any other is a leaf's label."""
    tokens: list[Any] = []
    above: list[Iterator[Any]] = []
    path: list[Any] = []
    siblings, next_check = iter([root]), 256
    while True:
        for vertex in siblings:
            if not isinstance(vertex, inner):
                tokens.append(str(vertex))
                continue
            tokens.append(_OPEN)
            tokens.append(str(label_of(vertex)))
            above.append(siblings)
            path.append(vertex)
            if len(path) == next_check:  # A cycle shows itself on a long enough path.
                if len(set(map(id, path))) < len(path):
                    raise KernelError(name(), " is not a tree: one of its vertices contains itself")
                next_check *= 2
            siblings = iter(vertex)
            break
        else:
            if not above:
                return tokens
            tokens.append(_CLOSE)
            siblings = above.pop()
            path.pop()


def _fault(level: int, text: str) -> str:
    if text.rstrip().endswith(";"):
        fault = "ends like Newick: read that with io.read_trees or Bio.Phylo"
    elif level > 0:
        fault = f"lacks {level} closing bracket{'s' * (level > 1)}"
    elif (tokens := bracket_tokens(text)).count(")") > tokens.count("(") or level < 0:
        fault = "closes a bracket that was never opened"
    else:
        fault = "is not one tree: a single pair of brackets must enclose it all"
    return f"{fault}, in {text!r:.60}"

"""The text of a formula as a tree. It is parsed by ``ast`` and never run."""

from __future__ import annotations

import ast
import warnings
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from typing import Any

MAX_CHARACTERS = 5000
MAX_DEPTH = 40
MAX_DIGITS = 300

#: A number, a name, or an operation followed by its arguments.
Tree = Fraction | str | tuple[Any, ...]

_UNARY = """sqrt cbrt exp log sin cos tan cot sec csc sinc asin acos atan sinh cosh tanh coth sech
    csch asinh acosh atanh erf erfc gamma Abs sign Heaviside"""
#: Each function with its number of arguments. ``by_sign(g, a, b, c)`` is a, b or c as g is below,
#: at or above zero.
FUNCTIONS = dict.fromkeys(_UNARY.split(), 1) | {"by_sign": 4}
FUNCTIONS |= dict.fromkeys(["besselj", "besseli", "besselk", "Min", "Max"], 2)
CONSTANTS = ("pi", "E", "nan")

_SPELLINGS = {"abs": "Abs", "min": "Min", "max": "Max", "ln": "log"}
_SPELLINGS |= {f"arc{name}": f"a{name}" for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")}
_RELATIONS = {ast.Lt: "Lt", ast.LtE: "Le", ast.Gt: "Gt", ast.GtE: "Ge", ast.Eq: "Eq"}
_RELATIONS |= {ast.NotEq: "Ne"}
_CONNECTIVES = {ast.And: "And", ast.BitAnd: "And", ast.Or: "Or", ast.BitOr: "Or"}


class FormulaError(ValueError):
    """A formula cannot be read, or is no real kernel on its domain."""


def parse(text: str) -> Tree:
    """The tree of a formula in Python's notation, where ^ is a power too."""
    if len(text) > MAX_CHARACTERS:
        raise FormulaError(f"the formula has more than {MAX_CHARACTERS} characters")
    source = " ".join(text.replace("^", "**").replace("−", "-").split())
    if "#" in source:
        raise FormulaError("cannot read the formula: it holds a #")
    try:
        with warnings.catch_warnings(action="ignore"):
            body = ast.parse(source, mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise FormulaError(
            f"cannot read the formula {text!r:.80}: write it as in Python, as in 2*exp(-r**2)"
        ) from None
    return _Reader(source.encode()).value(body, 0)


def names(tree: Tree) -> Iterator[str]:
    """The variables and parameters, with repeats."""
    if isinstance(tree, tuple):
        for argument in tree[1:]:
            yield from names(argument)
    elif isinstance(tree, str) and tree not in CONSTANTS:
        yield tree


class _Reader:
    def __init__(self, source: bytes) -> None:
        self.source = source

    def _text(self, node: ast.expr) -> str:
        return self.source[node.col_offset : node.end_col_offset].decode()

    def value(self, node: ast.expr, depth: int) -> Tree:
        depth = _deeper(depth)
        match node:
            case ast.Constant(value=int() | float() as number) if not isinstance(number, bool):
                exact = Decimal(number if isinstance(number, int) else self._text(node))
                if abs(exact.adjusted()) + len(exact.as_tuple().digits) > 2 * MAX_DIGITS:
                    raise FormulaError(f"a number has more than {MAX_DIGITS} digits")
                return Fraction(exact)
            case ast.Name(id=name):
                return name
            case ast.UnaryOp(op=ast.UAdd() | ast.USub() as sign, operand=operand):
                inner = self.value(operand, depth)
                return _negated(inner) if isinstance(sign, ast.USub) else inner
            case ast.BinOp(op=ast.Pow(), left=base, right=exponent):
                return "**", self.value(base, depth), self.value(exponent, depth)
            case ast.BinOp(op=ast.Add() | ast.Sub()):
                terms = self._chain(node, ast.Add, ast.Sub, depth)
                return "+", *(_negated(term) if minus else term for term, minus in terms)
            case ast.BinOp(op=ast.Mult() | ast.Div()):
                factors = self._chain(node, ast.Mult, ast.Div, depth)
                return "*", *(("**", one, Fraction(-1)) if below else one for one, below in factors)
            case ast.IfExp(test=test, body=body, orelse=other):
                branches = self.value(body, depth), self.value(other, depth)
                return "if", self.condition(test, depth), *branches
            case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
                return self._call(_SPELLINGS.get(name, name), arguments, depth)
        raise FormulaError(f"{self._text(node)!r:.60} is not allowed as a value in a formula")

    def _chain(
        self, node: ast.expr, plain: type, inverse: type, depth: int
    ) -> list[tuple[Tree, bool]]:
        """The operands of a + b - c or a * b / c. A long chain is not a deep one."""
        operands = []
        while isinstance(node, ast.BinOp) and isinstance(node.op, (plain, inverse)):
            operands.append((self.value(node.right, depth), isinstance(node.op, inverse)))
            node = node.left
        return [(self.value(node, depth), False), *reversed(operands)]

    def _call(self, name: str, arguments: list[ast.expr], depth: int) -> Tree:
        if name == "Piecewise" and arguments:
            result: Tree = "nan"
            for place, piece in reversed(list(enumerate(arguments))):
                if not isinstance(piece, ast.Tuple) or len(piece.elts) != 2:
                    raise FormulaError("each piece of Piecewise is a pair: (value, condition)")
                value, test = piece.elts
                level = depth + place
                result = "if", self.condition(test, level), self.value(value, level), result
            return result
        if name not in FUNCTIONS:
            known = ", ".join([*(one for one in FUNCTIONS if one != "by_sign"), "Piecewise"])
            raise FormulaError(f"unknown function {name!r:.40}; a formula may use {known}")
        if name in ("Min", "Max") and len(arguments) > 2:
            rest = self._call(name, arguments[1:], _deeper(depth))
            return name, self.value(arguments[0], depth), rest
        if len(arguments) != FUNCTIONS[name]:
            raise FormulaError(f"{name} takes {FUNCTIONS[name]} argument(s), not {len(arguments)}")
        return name, *(self.value(argument, depth) for argument in arguments)

    def condition(self, node: ast.expr, depth: int) -> Tree:
        depth = _deeper(depth)
        match node:
            case ast.Constant(value=bool(truth)):
                return ("And" if truth else "Or",)
            case ast.Compare(ops=signs) if all(type(sign) in _RELATIONS for sign in signs):
                sides = [self.value(side, depth) for side in (node.left, *node.comparators)]
                relations = (_RELATIONS[type(sign)] for sign in signs)
                return "And", *zip(relations, sides, sides[1:], strict=False)
            case ast.Call(func=ast.Name(id=name), args=[a, b]) if name in _RELATIONS.values():
                return name, self.value(a, depth), self.value(b, depth)
            case ast.Call(func=ast.Name(id="And" | "Or" as name), args=parts):
                return name, *(self.condition(part, depth) for part in parts)
            case ast.BoolOp(op=joint, values=parts):
                return _CONNECTIVES[type(joint)], *(self.condition(part, depth) for part in parts)
            case ast.BinOp(op=ast.BitAnd() | ast.BitOr() as joint, left=a, right=b):
                return _CONNECTIVES[type(joint)], self.condition(a, depth), self.condition(b, depth)
        raise FormulaError(f"{self._text(node)!r:.60} is not a condition such as r < 1")


def _deeper(depth: int) -> int:
    if depth >= MAX_DEPTH:
        raise FormulaError(f"the formula is nested more than {MAX_DEPTH} deep")
    return depth + 1


def _negated(tree: Tree) -> Tree:
    return -tree if isinstance(tree, Fraction) else ("*", Fraction(-1), tree)

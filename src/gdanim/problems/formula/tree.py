"""A formula as it was understood, and that tree as text."""

import operator
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields, is_dataclass, replace
from fractions import Fraction
from typing import Any

from gdanim.core.phrases import raised

LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
NO_INDEX = -1
IMPLIED = ""  # the operator in 2x
OPERATORS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    IMPLIED: operator.mul,
    "/": operator.truediv,
}


@dataclass(frozen=True)
class Number:
    text: str


@dataclass(frozen=True)
class Constant:
    name: str


@dataclass(frozen=True, order=True)
class Variable:
    letter: str
    index: int = NO_INDEX

    def __str__(self) -> str:
        return self.letter if self.index == NO_INDEX else self.letter + str(self.index).translate(LOWERED)


@dataclass(frozen=True)
class Negative:
    operand: "Node"


@dataclass(frozen=True)
class Power:
    base: "Node"
    exponent: "Node"


@dataclass(frozen=True)
class Call:
    name: str
    arguments: tuple["Node", ...]


@dataclass(frozen=True)
class Chain:
    """Operands joined from left to right. It is flat, so that a long formula is not a deep one."""

    first: "Node"
    rest: tuple[tuple[str, "Node"], ...]  # each with the operator before it


class Sum(Chain):
    """Joined by + and -."""


class Product(Chain):
    """Joined by *, / and IMPLIED."""


Node = Number | Constant | Variable | Negative | Power | Call | Chain
X, Y = Variable("x"), Variable("y")
_PI = Constant("pi")


def renamed(node: Any, names: Mapping[str, str]) -> Any:
    """For typesetting only: a renamed variable becomes a named constant."""
    if isinstance(node, Variable):
        return Constant(names[str(node)]) if str(node) in names else node
    if is_dataclass(node) and not isinstance(node, type):
        return replace(node, **{each.name: renamed(getattr(node, each.name), names) for each in fields(node)})
    return tuple(renamed(each, names) for each in node) if isinstance(node, tuple | list) else node


def walk(*nodes: Node) -> Iterator[Node]:
    """These nodes and all below them."""
    for node in nodes:
        yield node
        match node:
            case Negative(operand):
                yield from walk(operand)
            case Power(base, exponent):
                yield from walk(base, exponent)
            case Call(_, arguments):
                yield from walk(*arguments)
            case Chain(first, rest):
                yield from walk(first, *(operand for _, operand in rest))


def variables_in(*nodes: Node) -> set[Variable]:
    return {node for node in walk(*nodes) if isinstance(node, Variable)}


def as_fraction(node: Node) -> Fraction | None:
    """The exact value of arithmetic on whole numbers, such as 4/3 or 2 - 1. None for anything else."""
    match node:
        case Number(text) if float(text).is_integer():
            return Fraction(float(text))
        case Negative(operand):
            value = as_fraction(operand)
            return None if value is None else -value
        case Chain(first, rest):
            value = as_fraction(first)
            for symbol, operand in rest:
                other = as_fraction(operand)
                if value is None or other is None or (symbol == "/" and not other):
                    return None
                value = OPERATORS[symbol](value, other)
            return value
    return None


def typeset(node: Node) -> str:
    """One line of text, which parses back to the same function."""
    match node:
        case Number(text):
            return text
        case Constant(name):
            return "π" if node == _PI else name
        case Variable():
            return str(node)
        case Negative(operand):
            return "−" + _bracketed(operand, Sum, Negative)
        case Power(base, Number(text)) if len(text) == 1 and text > "1":
            return _bracketed(base, Chain, Negative, Power) + raised(int(text))
        case Power(base, exponent):
            return "^".join(_bracketed(part, Chain, Negative, Power) for part in (base, exponent))
        case Call(name, arguments):
            return f"{name}({', '.join(map(typeset, arguments))})"
        case Product():
            return _product(node)
        case Chain(first, rest):
            text = _bracketed(first, Sum)
            for symbol, term in rest:
                text += (" + " if symbol == "+" else " − ") + _bracketed(term, Sum, Negative)
            return text


def _bracketed(node: Node, *kinds: type) -> str:
    return f"({typeset(node)})" if isinstance(node, kinds) else typeset(node)


def _product(node: Product) -> str:
    text, left, divided = _bracketed(node.first, Chain), node.first, False
    for symbol, right in node.rest:
        if symbol == IMPLIED and divided:
            text = f"({text})"  # shows that 1/2x was read as (1/2)x
        if symbol == "/":
            text += "/"
        elif symbol != IMPLIED or not _may_touch(left, right):
            text += "·"
        text += _bracketed(right, Chain, Negative)
        left, divided = right, symbol == "/"
    return text


def _may_touch(left: Node, right: Node) -> bool:
    """Whether a product needs no dot, as 2x, xy and (x + 1)(y − 1) do not."""
    left = left.operand if isinstance(left, Negative) else left
    right = right.base if isinstance(right, Power) else right
    if isinstance(left, Number | Chain) or left == _PI:
        return isinstance(right, Variable | Sum) or right == _PI
    return left in (X, Y) and right in (X, Y)

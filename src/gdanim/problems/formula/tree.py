"""A formula as it was understood."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any

LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
NO_INDEX = -1
IMPLIED = ""  # the operator in 2x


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


def renamed(node: Any, names: Mapping[str, str]) -> Any:
    """For typesetting only: a renamed variable becomes a named constant."""
    if isinstance(node, Variable):
        return Constant(names[str(node)]) if str(node) in names else node
    if is_dataclass(node) and not isinstance(node, type):
        return replace(node, **{each.name: renamed(getattr(node, each.name), names) for each in fields(node)})
    return tuple(renamed(each, names) for each in node) if isinstance(node, tuple | list) else node


def variables_in(*nodes: Node) -> set[Variable]:
    found = set()
    for node in nodes:
        match node:
            case Variable():
                found.add(node)
            case Negative(operand):
                found |= variables_in(operand)
            case Power(base, exponent):
                found |= variables_in(base, exponent)
            case Call(_, arguments):
                found |= variables_in(*arguments)
            case Chain(first, rest):
                found |= variables_in(first, *(operand for _, operand in rest))
    return found

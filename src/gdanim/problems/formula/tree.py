"""A formula as it was understood."""

from dataclasses import dataclass

_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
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
        return self.letter if self.index == NO_INDEX else self.letter + str(self.index).translate(_LOWERED)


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

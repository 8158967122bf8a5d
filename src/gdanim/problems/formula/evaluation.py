"""A tree as a function of arrays. A new function for formulas is a row of FUNCTIONS.

Every operation also accepts complex numbers, which gives exact gradients: f'(x) = Im f(x + ih) / h.
So a choice between branches looks only at the real part.
"""

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

from gdanim.problems.formula.tree import (
    IMPLIED,
    Call,
    Chain,
    Constant,
    Negative,
    Node,
    Number,
    Power,
    Variable,
)

Term = Callable[[Any, Any], Any]


def _abs(z: Any) -> Any:
    return z * np.sign(np.real(z))


def _power(base: Any, exponent: Any) -> Any:
    """The complex logarithm of a negative base would swamp the tiny imaginary part, so it is avoided."""
    negative = np.real(base) < 0
    sign = np.power(np.where(negative, -1.0, 1.0), np.real(exponent))
    return sign * np.power(np.where(negative, -base, base), exponent)


def _max(a: Any, b: Any) -> Any:
    return np.where((np.real(b) > np.real(a)) | np.isnan(b), b, a)


def _min(a: Any, b: Any) -> Any:
    return -_max(-a, -b)


def _sigmoid(z: Any) -> Any:
    negative = np.real(z) < 0
    small = np.exp(np.where(negative, z, -z))  # it cannot overflow
    return np.where(negative, small, 1) / (1 + small)


FUNCTIONS: dict[str, Callable[[Any], Any]] = {
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "sinh": np.sinh,
    "cosh": np.cosh,
    "tanh": np.tanh,
    "asin": np.arcsin,
    "acos": np.arccos,
    "atan": np.arctan,
    "exp": np.exp,
    "log": np.log,
    "ln": np.log,
    "log2": np.log2,
    "log10": np.log10,
    "log1p": np.log1p,
    "sqrt": np.sqrt,
    "abs": _abs,
    "relu": lambda z: _max(0.0, z),
    "sigmoid": _sigmoid,
}
EXTREMES = {"max": _max, "min": _min}  # of two or more arguments
CONSTANTS = {"pi": np.pi, "e": np.e}
_OPERATORS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    IMPLIED: operator.mul,
    "/": operator.truediv,
}


def as_function(node: Node, first_variable: Variable) -> Term:
    """The tree is walked once, here, because the result is called at every step of training."""

    def part(child: Node) -> Term:
        return as_function(child, first_variable)

    match node:
        case Variable():
            return (lambda x, y: x) if node == first_variable else (lambda x, y: y)
        case Number() | Constant():
            # A NumPy float overflows to inf, where a Python number would raise or compute for ever.
            value = np.float64(node.text if isinstance(node, Number) else CONSTANTS[node.name])
            return lambda x, y: value
        case Negative(operand):
            inner = part(operand)
            return lambda x, y: -inner(x, y)
        case Power(base, Number(text)) if len(text) == 1:
            inner, whole = part(base), int(text)  # NumPy multiplies these out, which is quicker
            return lambda x, y: inner(x, y) ** whole
        case Power(base, exponent):
            lower, upper = part(base), part(exponent)
            return lambda x, y: _power(lower(x, y), upper(x, y))
        case Call(name, arguments) if name in EXTREMES:
            choose, terms = EXTREMES[name], [part(each) for each in arguments]
            return lambda x, y: reduce(choose, [term(x, y) for term in terms])
        case Call(name, arguments):
            function, inner = FUNCTIONS[name], part(arguments[0])
            return lambda x, y: function(inner(x, y))
        case Chain(first, rest):
            return _chained(part(first), [(_OPERATORS[symbol], part(each)) for symbol, each in rest])


def _chained(first: Term, rest: list[tuple[Callable[[Any, Any], Any], Term]]) -> Term:
    def evaluate(x: Any, y: Any) -> Any:
        value = first(x, y)
        for combine, term in rest:
            value = combine(value, term(x, y))
        return value

    return evaluate

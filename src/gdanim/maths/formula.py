"""Typed maths to a function of arrays. The text is parsed here and never evaluated as Python.

Every operation also accepts complex numbers, which gives exact gradients: f'(x) = Im f(x + ih) / h.
"""

import operator
import re
import unicodedata
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np

from gdanim.errors import UsageError
from gdanim.phrases import quoted
from gdanim.spec import limits

Term = Callable[[Any, Any], Any]


def _abs(z: Any) -> Any:
    return z * np.sign(np.real(z))


def _power(base: Any, exponent: Any) -> Any:
    """The complex logarithm of a negative base would swamp the tiny imaginary part, so it is avoided."""
    negative = np.real(base) < 0
    sign = np.power(np.where(negative, -1.0, 1.0), np.real(exponent))
    return sign * np.power(np.where(negative, -base, base), exponent)


FUNCTIONS: dict[str, Callable[[Any], Any]] = {
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "sinh": np.sinh,
    "cosh": np.cosh,
    "tanh": np.tanh,
    "atan": np.arctan,
    "exp": np.exp,
    "log": np.log,
    "ln": np.log,
    "log10": np.log10,
    "sqrt": np.sqrt,
    "abs": _abs,
}
CONSTANTS = {"pi": np.pi, "e": np.e}
OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}

_NAMES = "|".join(sorted([*FUNCTIONS, *CONSTANTS, "x", "y"], key=len, reverse=True))
_NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?"
_SPELLINGS = str.maketrans(
    {"−": "-", "–": "-", "×": "*", "·": "*", "⋅": "*", "÷": "/", "π": " pi ", "√": " sqrt "}
    | dict(zip("[]{}", "()()", strict=True))
)


def _tokens(text: str) -> list[str]:
    text = re.sub("[⁻⁰¹²³⁴-⁹]+", r"^(\g<0>)", text)
    text = unicodedata.normalize("NFKC", text).lower().translate(_SPELLINGS).replace("**", "^")
    text = re.sub(r"^\s*[a-z]\s*(\([xy,\s]*\))?\s*=", "", text)
    for word in re.findall(r"[^\W\d]+", text):
        if re.sub(_NAMES, "", word):
            known = ", ".join([*CONSTANTS, *FUNCTIONS])
            raise UsageError(f"The formula has the unknown name {quoted(word)}. It may use x, y, {known}.")
    return re.findall(rf"{_NUMBER}|{_NAMES}|\S", text)


class _Parser:
    def __init__(self, text: str) -> None:
        self.text, self.tokens = text, _tokens(text)
        self.at = self.depth = self.open_bars = 0

    @property
    def next(self) -> str:
        return self.tokens[self.at] if self.at < len(self.tokens) else ""

    def take(self) -> str:
        token = self.next
        self.at += 1
        return token

    def fail(self, wanted: str) -> NoReturn:
        found = quoted(self.next) if self.next else "the end"
        raise UsageError(f"Cannot read the formula {quoted(self.text)}: expected {wanted}, found {found}.")

    def expect(self, token: str) -> None:
        if self.next != token:
            self.fail(quoted(token) if token else "an operator")
        self.take()

    def chain(self, operand: Callable[[], Term], joiner: Callable[[], str | None]) -> Term:
        first, rest = operand(), []
        while symbol := joiner():
            rest.append((OPERATORS[symbol], operand()))

        def evaluate(x: Any, y: Any) -> Any:
            value = first(x, y)
            for combine, term in rest:
                value = combine(value, term(x, y))
            return value

        return evaluate if rest else first

    def sum(self) -> Term:
        return self.chain(self.product, lambda: self.take() if self.next in ("+", "-") else None)

    def product(self) -> Term:
        return self.chain(self.signed, self.times)

    def times(self) -> str | None:
        if self.next in ("*", "/"):
            return self.take()
        # 2x and x(y+1) multiply. x2 does not: it is more often a slip for x^2.
        implied = re.fullmatch(rf"{_NAMES}|\(", self.next) or (self.next == "|" and not self.open_bars)
        return "*" if implied else None

    def signed(self) -> Term:
        self.depth += 1
        limits.FORMULA_DEPTH.check(self.depth, "Simplify it.")
        if self.next in ("+", "-"):
            sign = -1 if self.take() == "-" else 1
            inner = self.signed()
            term: Term = lambda x, y: sign * inner(x, y)  # noqa: E731
        else:
            term = self.power()
        self.depth -= 1
        return term

    def power(self) -> Term:
        base = self.atom()
        if self.next != "^":
            return base
        self.take()
        first = self.at
        exponent = self.signed()
        if re.fullmatch("[0-9]", digit := "".join(self.tokens[first : self.at])):
            whole = int(digit)  # NumPy multiplies these out, which is quicker
            return lambda x, y: base(x, y) ** whole
        return lambda x, y: _power(base(x, y), exponent(x, y))

    def enclosed(self, opening: str, closing: str) -> Term:
        self.expect(opening)
        outer, self.open_bars = self.open_bars, opening == "|"
        inner = self.sum()
        self.open_bars = outer
        self.expect(closing)
        return inner

    def atom(self) -> Term:
        token = self.next
        if token == "(":
            return self.enclosed("(", ")")
        if token == "|" or token in FUNCTIONS:
            function = _abs if token == "|" else FUNCTIONS[self.take()]
            inner = self.enclosed("|", "|") if token == "|" else self.enclosed("(", ")")
            return lambda x, y: function(inner(x, y))
        if token in ("x", "y"):
            return (lambda x, y: x) if self.take() == "x" else (lambda x, y: y)
        if token not in CONSTANTS and not re.fullmatch(_NUMBER, token):
            self.fail("a number, x, y, a function or a bracket")
        # A NumPy float overflows to inf, where a Python number would raise or compute for ever.
        value = np.float64(CONSTANTS.get(self.take(), token))
        return lambda x, y: value


def parse_formula(text: str) -> tuple[Term, int]:
    """The function, and its number of variables."""
    limits.FORMULA_LENGTH.check(len(text), "Shorten it.")
    parser = _Parser(text)
    function = parser.sum()
    parser.expect("")
    if not {"x", "y"} & set(parser.tokens):
        raise UsageError(f"The formula {quoted(text)} has no x or y, so there is nothing to descend.")
    return function, 2 if "y" in parser.tokens else 1

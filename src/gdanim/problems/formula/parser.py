"""Tokens to a tree, by recursive descent: one method for each level of precedence."""

from typing import NoReturn

from gdanim.phrases import counted, quoted
from gdanim.problems.formula.evaluation import EXTREMES
from gdanim.problems.formula.names import FUNCTION_NAMES
from gdanim.problems.formula.spelling import unreadable
from gdanim.problems.formula.tokens import Token
from gdanim.problems.formula.tree import (
    IMPLIED,
    Call,
    Constant,
    Negative,
    Node,
    Number,
    Power,
    Product,
    Sum,
    Variable,
    variables_in,
)
from gdanim.problems.formula.typesetting import typeset
from gdanim.spec import limits

_END = ""


class Parser:
    def __init__(self, typed: str, tokens: list[Token]) -> None:
        self.typed, self.tokens = typed, tokens
        self.at = self.depth = 0
        self.inside_bars = False

    def peek(self, ahead: int = 0) -> Token:
        return self.tokens[self.at + ahead] if self.at + ahead < len(self.tokens) else _END

    def take(self) -> Token:
        self.at += 1
        return self.peek(-1)

    def accept(self, symbol: str) -> bool:
        if self.peek() != symbol:
            return False
        self.take()
        return True

    def refuse_if_given(self, cause: str) -> NoReturn:
        raise unreadable(self.typed, cause)

    def fail(self, wanted: str) -> NoReturn:
        token = self.peek()
        if token == "=":
            self.refuse_if_given(
                "it is an equation. Give one expression, alone or after a head such as f(x, y) ="
            )
        found = quoted(token if isinstance(token, str) else typeset(token))
        self.refuse_if_given(f"expected {wanted}, found {'the end' if token == _END else found}")

    def expect(self, symbol: str) -> None:
        if not self.accept(symbol):
            self.fail("an operator" if symbol == _END else quoted(symbol))

    def formula(self) -> Node:
        tree = self.sum()
        self.expect(_END)
        return tree

    def sum(self) -> Node:
        first, rest = self.product(), []
        while self.peek() in ("+", "-"):
            rest.append((str(self.take()), self.product()))
        return Sum(first, tuple(rest)) if rest else first

    def product(self) -> Node:
        first, rest = self.signed(), []
        while self.peek() in ("*", "/") or self.factor_follows():
            symbol = IMPLIED if self.factor_follows() else str(self.take())
            rest.append((symbol, self.signed()))
        return Product(first, tuple(rest)) if rest else first

    def factor_follows(self) -> bool:
        """2x and x(y+1) multiply. (x+1)2 does not: it is more often a slip for a power."""
        token = self.peek()
        if token == "|":
            return not self.inside_bars
        return isinstance(token, Variable | Constant) or token == "(" or token in FUNCTION_NAMES

    def signed(self) -> Node:
        self.depth += 1
        limits.FORMULA_DEPTH.check(self.depth, "Simplify it.")
        node: Node
        if self.accept("-"):
            node = Negative(self.signed())
        elif self.accept("+"):
            node = self.signed()
        else:
            node = self.power()
        self.depth -= 1
        return node

    def power(self) -> Node:
        base = self.atom()
        return Power(base, self.signed()) if self.accept("^") else base

    def atom(self) -> Node:
        token = self.peek()
        if not isinstance(token, str):
            self.take()
            return token
        if token == "(":
            return self.enclosed("(", ")")[0]
        if token == "|":
            return Call("abs", self.enclosed("|", "|"))
        if self.accept("frac"):
            above, below = self.enclosed("(", ")")[0], self.enclosed("(", ")")[0]
            return Product(above, (("/", below),))
        if token not in FUNCTION_NAMES:
            self.fail("a number, a variable, a function or a bracket")
        self.take()
        if not self.accept("^"):
            return self.call(token)
        exponent = self.atom() if self.peek() != "-" else None
        if not isinstance(exponent, Number):  # sin^-1 is an inverse to some and a reciprocal to others
            self.refuse_if_given(
                f"only a positive number may follow {token}^. For inverses there are asin, acos, atan"
            )
        return Power(self.call(token), exponent)

    def enclosed(self, opening: str, closing: str, commas: bool = False) -> tuple[Node, ...]:
        self.expect(opening)
        outer, self.inside_bars = self.inside_bars, opening == "|"
        parts = [self.sum()]
        while commas and self.accept(","):
            parts.append(self.sum())
        self.inside_bars = outer
        self.expect(closing)
        return tuple(parts)

    def call(self, name: str) -> Node:
        arguments = (
            self.enclosed("(", ")", commas=True) if self.peek() == "(" else (self.bare_argument(name),)
        )
        wanted = 2 if name == "pow" else 1
        if name in EXTREMES:
            if len(arguments) < 2:
                self.refuse_if_given(f"{name} takes two or more arguments, as in {name}(0, x)")
        elif len(arguments) != wanted:
            self.refuse_if_given(f"{name} takes {counted(wanted, 'argument')}, and has {len(arguments)}")
        if name == "pow":
            return Power(*arguments)
        if name == "square":
            return Power(arguments[0], Number("2"))
        return Call(name, arguments)

    def bare_argument(self, name: str) -> Node:
        """As in sin x, sin 2πx and sin x cos y: constant factors, up to the first one that varies."""
        if self.peek() in ("+", "-", _END):
            self.fail(f"'(' after {name}")
        factors = [self.signed()]
        while name != "sqrt" and not variables_in(*factors) and isinstance(self.peek(), Variable | Constant):
            factors.append(self.signed())
        if variables_in(*factors):  # sin xy, sin x/2
            may_go_on = self.factor_follows() and self.peek() not in FUNCTION_NAMES
            may_go_on |= self.peek() == "/" and isinstance(self.peek(1), Number)
        else:  # sin 2*x, √2x
            may_go_on = self.factor_follows() or self.peek() in ("*", "/")
        if may_go_on:
            self.refuse_if_given(f"it is not clear where the argument of {name} ends. Put it in brackets")
        rest = tuple((IMPLIED, factor) for factor in factors[1:])
        return Product(factors[0], rest) if rest else factors[0]

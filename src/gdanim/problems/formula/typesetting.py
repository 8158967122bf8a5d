"""A tree as one line of text, which parses back to the same function."""

from gdanim.problems.formula.tree import (
    IMPLIED,
    Call,
    Chain,
    Constant,
    Negative,
    Node,
    Number,
    Power,
    Product,
    Sum,
    Variable,
    X,
    Y,
)

_RAISED = dict(zip("23456789", "²³⁴⁵⁶⁷⁸⁹", strict=True))
_PI = Constant("pi")


def typeset(node: Node) -> str:
    match node:
        case Number(text):
            return text
        case Constant(name):
            return "π" if node == _PI else name
        case Variable():
            return str(node)
        case Negative(operand):
            return "−" + _bracketed(operand, Sum, Negative)
        case Power(base, Number(text)) if text in _RAISED:
            return _bracketed(base, Chain, Negative, Power) + _RAISED[text]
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

"""The parsers written here. GDANIM_FUZZ sets how many random cases each property gets."""

import math
import os
import random
from contextlib import suppress

import numpy as np
import pytest

import gdanim
from gdanim import UsageError
from gdanim.maths.formula import parse_formula
from gdanim.maths.surfaces import Surface
from gdanim.spec.job import make_job, parse_run
from gdanim.spec.settings import SETTINGS, parse_settings

CASES = int(os.environ.get("GDANIM_FUZZ", "300"))
X, Y = 0.7, -1.3


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("x^2 + 10*y**2", X**2 + 10 * Y**2),
        ("-x^2", -(X**2)),
        ("2^-x", 2**-X),
        ("2^3^x", 2**3**X),
        ("x/2/y - x - y", X / 2 / Y - X - Y),
        ("2x(y+1)(y-1)", 2 * X * (Y**2 - 1)),
        ("3xy^2", 3 * X * Y**2),
        ("f(x, y) = X² − 2·Y³", X**2 - 2 * Y**3),
        ("sin(πx) + √(2) + 1e-1", math.sin(math.pi * X) + 2**0.5 + 0.1),
        ("2e^x + exp(y)", 2 * math.exp(X) + math.exp(Y)),
        ("|x - |y|| + 2|y|", abs(X - abs(Y)) + 2 * abs(Y)),
        ("log10(x) + ln(x) + y^101", math.log10(X) + math.log(X) + Y**101),
    ],
)
def test_formula_values(text, value):
    assert parse_formula(text)[0](np.float64(X), np.float64(Y)) == pytest.approx(value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("__import__('os').system('touch made')", "unknown name"),
        ("x + z", "unknown name 'z'"),
        ("x +", "found the end"),
        ("(x", r"expected '\)'"),
        ("x2", "an operator"),
        ("sin x", r"expected '\('"),
        ("9^9^9", "no x or y"),
        ("x + 9^9^9", "overflows"),
        ("log(-1 - x^2)", "undefined"),
        ("(" * 100 + "x" + ")" * 100, "nesting"),
        ("-" * 400 + "x", "nesting"),
        ("x+" * 300 + "x", "500 characters"),
        ("rosenbrok", "Did you mean rosenbrock"),
    ],
)
def test_formula_refusals(text, message):
    with pytest.raises(UsageError, match=message):
        gdanim.render("gd", surface=text)
    assert not os.listdir()


@pytest.mark.parametrize(("text", "start"), [("log(x)", -1), ("sqrt(x)", 0), ("1/x", 0)])
def test_a_start_outside_the_domain(text, start):
    with pytest.raises(UsageError, match="--start inside its domain"):
        gdanim.render("gd", surface=text, start=start)


def random_formula(chance, depth):
    """Text, with its value and gradient at (X, Y) by the chain rule."""
    if not depth:
        constant = round(chance.uniform(0.5, 3), 2)
        text, value, slope = chance.choice(
            [("x", X, (1, 0)), ("y", Y, (0, 1)), (str(constant), constant, (0, 0))]
        )
        return text, value, np.array(slope, float)
    (a, u, du), (b, v, dv) = random_formula(chance, depth - 1), random_formula(chance, depth - 1)
    return chance.choice(
        [
            (f"({a} - {b})", u - v, du - dv),
            (f"({a})({b})", u * v, u * dv + v * du),
            (f"(({a})/(1 + ({b})^2))", u / (1 + v * v), du / (1 + v * v) - 2 * u * v * dv / (1 + v * v) ** 2),
            (f"sin({a})", math.sin(u), math.cos(u) * du),
            (f"exp(cos({a}))", math.exp(math.cos(u)), -math.exp(math.cos(u)) * math.sin(u) * du),
            (f"log(1 + abs({a}))", math.log(1 + abs(u)), np.sign(u) * du / (1 + abs(u))),
            (f"sqrt(2 + ({a})**2)", math.sqrt(2 + u * u), u * du / math.sqrt(2 + u * u)),
            (
                f"(2 + sin({a}))^(-1.5)",
                (2 + math.sin(u)) ** -1.5,
                -1.5 * (2 + math.sin(u)) ** -2.5 * math.cos(u) * du,
            ),
        ]
    )


def test_formula_gradients_follow_the_chain_rule():
    chance = random.Random(0)
    for _ in range(CASES // 2):
        text, value, slope = random_formula(chance, 3)
        surface = Surface("f", f"{text} + 0xy", (-1, 1, -1, 1))
        assert surface.losses(np.array([[X, Y]]))[0] == pytest.approx(value, abs=1e-10)
        assert surface.gradient(np.array([X, Y])) == pytest.approx(slope, rel=1e-9, abs=1e-9)


def jumbles(pieces, seed):
    chance = random.Random(seed)
    return ("".join(chance.choices(pieces, k=chance.randint(0, 9))) for _ in range(CASES))


ODD = [
    "",
    " ",
    "\0",
    "\n",
    "²",
    "٣",
    "１",
    "é",
    "\ud800",
    '"',
    "nan",
    "inf",
    "1e999",
    "9" * 30,
    "-",
    ".",
    ",",
]


def test_any_formula_runs_or_is_refused():
    ran = 0
    for text in jumbles([*"xxxyy()()|^^*/+-=e012", "sin(", "log(", "sqrt(", "**", "⁻", "π", *ODD[:9]], 1):
        with suppress(UsageError):
            assert len(gdanim.render("adam", surface=text, steps=3).history)
            ran += 1
    assert ran


def test_any_run_parses_or_is_refused():
    parsed = 0
    for text in jumbles([*":==,,18", "lr", "hidden", "start", "scale", "true", "batch-size", "out", *ODD], 2):
        with suppress(UsageError):
            label = make_job("compare", [f"msgd:{text}"], {}).runs[0].label
            assert make_job("compare", [label], {}).runs[0].label == label
            parsed += 1
    assert parsed


@pytest.mark.parametrize("name", SETTINGS)
def test_any_value_parses_or_is_refused(name):
    odd_objects = [[], [[]], {}, object(), b"1", 10**400, 1j, [None], (1, "a"), np.zeros((2, 2)), True]
    for value in [*jumbles([*"0015x~/", "..", "MB", "720", "last", *ODD], 3), *odd_objects]:
        try:
            assert name in parse_settings({name: value})
        except UsageError as error:
            assert "--" in str(error)


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("size", "820X700", (820, 700)),
        ("max_size", "2MB", 2_000_000),
        ("max_size", "1.5 MiB", 1_572_864),
        ("max_size", "800k", 800_000),
        ("lambda_", "0..10", (0, 10)),
        ("lambda_", "1e-3..0.5", (0.001, 0.5)),
        ("lambda_", "2", (2, 2)),
        ("at", "0, 10,last", (0, 10, None)),
        ("steps", "1e4", 10_000),
        ("start", "(-1.2, 1)", (-1.2, 1)),
        ("features", '"cost, net", b', ("cost, net", "b")),
    ],
)
def test_values(name, text, value):
    assert parse_settings({name: text}) == {name: value}


def test_run_syntax():
    optimiser, options = parse_run("Adam: hidden=8,8, batch-size=4,start=-1,2e0,scale=false")
    assert optimiser.name == "adam"
    assert options == {"hidden": (8, 8), "batch_size": 4, "start": (-1, 2), "scale": False}

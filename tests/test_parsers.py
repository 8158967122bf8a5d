"""The parsers written here. GDANIM_FUZZ sets how many random cases each property gets."""

import os
import random
from contextlib import suppress

import numpy as np
import pytest

import gdanim
from gdanim import UsageError
from gdanim.spec.job import make_job, parse_run
from gdanim.spec.settings import SETTINGS, parse_settings

CASES = int(os.environ.get("GDANIM_FUZZ", "300"))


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

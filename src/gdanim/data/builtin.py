"""The built-in data sets. A new one is a function and a row of BUILT_IN."""

import csv
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib import resources

import numpy as np
from numpy.random import RandomState

from gdanim.core.arrays import Array
from gdanim.core.dataset import Preset, Truth
from gdanim.core.rates import RateGuide
from gdanim.data.columns import word_column
from gdanim.data.gaps import Gaps
from gdanim.data.table import Column, Table
from gdanim.spec.settings import Spec

Maker = Callable[[RandomState, Spec], list[Column]]


def _packaged(name: str) -> Maker:
    def read(random: RandomState, spec: Spec) -> list[Column]:
        # Not through pandas, whose import would be a tenth of the default clip's time.
        text = resources.files("gdanim.data").joinpath(name).read_text("utf-8")
        columns = []
        for header, *cells in zip(*csv.reader(text.splitlines()), strict=True):
            words, codes = np.unique(cells, return_inverse=True)
            columns.append(word_column(header, codes, words.tolist(), ".", Gaps()))
        return columns

    return read


def _regression(x: Array, y: Array) -> list[Column]:
    if x.ndim == 1:
        return [Column("x", x), Column("y", y)]
    return [*(Column(f"x{number}", values) for number, values in enumerate(x.T, 1)), Column("y", y)]


def _two_classes(points: Array, labels: Array) -> list[Column]:
    return [Column("x1", points[:, 0]), Column("x2", points[:, 1]), Column("class", None, "AB", labels)]


def _polar(radius: Array, angle: Array) -> Array:
    return np.stack([radius * np.cos(angle), radius * np.sin(angle)], 1)


_LINE = Truth(lambda x: 1.5 * x + 1, 0.8)
_WAVE = Truth(lambda x: np.sin(1.6 * x), 0.25)
_SINE = Truth(lambda x: np.sin(2 * np.pi * x), 0.25)
_LABELS = np.repeat([0, 1], 100)


def line(random: RandomState, spec: Spec) -> list[Column]:
    x = random.uniform(-1, 4, 40)
    return _regression(x, _LINE.draw(x, random))


def wave(random: RandomState, spec: Spec) -> list[Column]:
    x = np.linspace(-3, 3, 40) + 0.05 * random.randn(40)
    return _regression(x, _WAVE.draw(x, random))


def tenpoints(random: RandomState, spec: Spec) -> list[Column]:
    x = np.linspace(0, 1, 10) + 0.01 * random.randn(10)
    return _regression(x, _SINE.draw(x, random))


def _more_points(random: RandomState) -> tuple[Array, Array]:
    x = np.linspace(0.02, 0.98, 30)
    return x[:, None], _SINE.draw(x, random)


def blobs(random: RandomState, spec: Spec) -> list[Column]:
    return _two_classes(np.array([[1.0, 3], [4, 1.5]])[_LABELS] + 0.75 * random.randn(200, 2), _LABELS)


def moons(random: RandomState, spec: Spec) -> list[Column]:
    arcs = _polar(1 - 2 * _LABELS, random.uniform(0, np.pi, 200)) + np.outer(_LABELS, [1, 0.5])
    return _two_classes(arcs + 0.1 * random.randn(200, 2), _LABELS)


def circles(random: RandomState, spec: Spec) -> list[Column]:
    rings = _polar(1 - 0.55 * _LABELS, random.uniform(0, 2 * np.pi, 200))
    return _two_classes(rings + 0.08 * random.randn(200, 2), _LABELS)


def xor(random: RandomState, spec: Spec) -> list[Column]:
    points = random.uniform(0.1, 1, (200, 2)) * random.choice([-1, 1], (200, 2))
    return _two_classes(points, (points.prod(1) < 0).astype(int))


def spiral(random: RandomState, spec: Spec) -> list[Column]:
    radius = np.sqrt(np.tile(np.linspace(0.02, 1, 100), 2))
    arms = _polar(radius, 2.5 * np.pi * radius + np.pi * _LABELS)
    return _two_classes(arms + 0.025 * random.randn(200, 2), _LABELS)


def _correlated(random: RandomState, correlation: float) -> Array:
    """Two standardised features whose sample correlation is exactly the one asked for."""
    raw = random.randn(50, 2)
    shared, own = np.linalg.qr(raw - raw.mean(0))[0].T * np.sqrt(50)
    return np.stack([shared, correlation * shared + np.sqrt(1 - correlation**2) * own], 1)


def collinear(random: RandomState, spec: Spec) -> list[Column]:
    correlation = 1.0 if spec.correlation is None else spec.correlation
    x = _correlated(random, correlation)
    return _regression(x, x @ [1.5, np.copysign(0.5, correlation)] + 0.5 * random.randn(50))


def pair(random: RandomState, spec: Spec) -> list[Column]:
    x = _correlated(random, 0.4)
    return _regression(x, x @ [2, 0.55] + 0.5 * random.randn(50))


def wide(random: RandomState, spec: Spec) -> list[Column]:
    x = random.randn(12, 20)
    return _regression(x, x[:, :3] @ [3, -2, 1.5] + 0.5 * random.randn(12))


@dataclass(frozen=True)
class BuiltIn:
    make: Maker
    about: str
    model: str | None = None
    presets: Mapping[str, Preset] = field(default_factory=dict)
    degree: int = 1
    features: tuple[str, ...] | None = None
    classes: tuple[str, ...] | None = None
    tests: Callable[[RandomState], tuple[Array, Array]] | None = None  # rows of its own, without --holdout
    truth: Truth | None = None


_IRIS_RATES = RateGuide(0.1, 0.03)
# These are learnt so soon that the usual length would be mostly a still picture.
_QUICK = {"mlp": Preset(epochs={"all": 200, "one": 10, "batch": 15})}
_BRISK = {"mlp": Preset(epochs={"all": 500, "one": 25, "batch": 40})}
_OVERFITTING = {"mlp": Preset(holdout_stretch=4)}  # long enough for the test loss to turn up
# At one rate, gd, msgd and sgd differ only in their noise.
_ONE_RATE = {
    "linear": Preset(guide=RateGuide(0.1, 0.05), epochs={"all": 50, "one": 4, "batch": 12}, batch_size=4)
}

BUILT_IN = {
    "iris": BuiltIn(
        _packaged("iris.csv"),
        "Fisher's irises: setosa against versicolor, or --classes all",
        presets={
            "logistic": Preset(False, _IRIS_RATES, {"all": 99, "one": 3, "batch": 24}),
            "softmax": Preset(False, _IRIS_RATES, {"all": 1500, "one": 12, "batch": 100}),
        },
        features=("PetalWidth", "PetalLength"),
        classes=("Iris-versicolor", "Iris-setosa"),
    ),
    "line": BuiltIn(line, "Noisy points on a line", presets=_ONE_RATE, truth=_LINE),
    "wave": BuiltIn(wave, "Noisy points on a sine wave", "mlp", _OVERFITTING, degree=5, truth=_WAVE),
    "tenpoints": BuiltIn(
        tenpoints,
        "Ten noisy points on a sine wave, and 30 to test on",
        "mlp",
        degree=3,
        tests=_more_points,
        truth=_SINE,
    ),
    "blobs": BuiltIn(blobs, "Two clouds that a line almost separates"),
    "moons": BuiltIn(moons, "Two interlocking arcs", "mlp", _BRISK, degree=3),
    "circles": BuiltIn(circles, "One ring inside another", "mlp", _QUICK, degree=2),
    "xor": BuiltIn(xor, "Opposite quadrants share a class", "mlp", _QUICK, degree=2),
    "spiral": BuiltIn(spiral, "Two arms wound round each other", "mlp", degree=6),
    "collinear": BuiltIn(collinear, "Two features with a --correlation of 1"),
    "pair": BuiltIn(pair, "Two features, one of which matters less"),
    "longley": BuiltIn(_packaged("longley.csv"), "Longley's nearly collinear employment figures"),
    "wide": BuiltIn(wide, "20 features and only 12 rows"),
}


def built_in_table(name: str, spec: Spec) -> Table:
    return Table(name, BUILT_IN[name].make(RandomState(spec.seed), spec))

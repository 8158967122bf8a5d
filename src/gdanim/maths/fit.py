"""A model on a data set: the objective that descent minimises."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gdanim.dataset import Array, Dataset
from gdanim.errors import UsageError
from gdanim.maths.design import Design
from gdanim.maths.network import Head, Network
from gdanim.spec import limits
from gdanim.spec.settings import Spec

PROBE_ROWS = 2000  # enough for a landscape, and to tell whether a run diverges
BLOCK = 1 << 16  # numbers worked on at a time, so that they stay in the processor's cache
TITLES = {"linear": "Linear regression", "logistic": "Logistic regression", "softmax": "Softmax regression"}


def sample_rows(count: int, most: int) -> Array:
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.RandomState(0).permutation(count)[:most])


@dataclass(frozen=True)
class Model:
    """Runs with equal Models share an objective."""

    model: str
    hidden: tuple[int, ...]
    activation: str
    degree: int
    l2: float
    l1: float
    scale: bool

    @property
    def title(self) -> str:
        return TITLES.get(self.model) or f"MLP {'×'.join(map(str, self.hidden))} {self.activation}"


def choose_model(dataset: Dataset, spec: Spec) -> Model:
    count = len(dataset.classes)
    plainest = "linear" if count == 0 else "logistic" if count == 2 else "softmax"
    name = spec.model or (dataset.model if spec.degree == 1 else None) or plainest
    if name != "mlp" and (name == "linear") != (count == 0):
        raise UsageError("Regression and classification cannot be compared. Give the runs one kind of model.")
    if name == "logistic" and count > 2:
        raise UsageError(
            f"Logistic regression takes two classes, and {dataset.target} has {count}. "
            f"Pick two, as in --classes {','.join(dataset.classes[:2])}, or use --model softmax."
        )
    scale = dataset.preset(name, spec.degree).scale if spec.scale is None else spec.scale
    hidden, activation = (spec.hidden, spec.activation) if name == "mlp" else ((), "tanh")
    return Model(name, hidden, activation, spec.degree, spec.l2, spec.l1, scale)


def _target_units(dataset: Dataset, model: Model) -> tuple[float, float]:
    """The origin and unit in which a quantity is trained.

    Activations saturate, and Adam's steps and weight decay lose their sense, long before they reach a salary.
    """
    y = dataset.y
    if dataset.classes or not model.scale:
        return 0.0, 1.0
    if model.hidden:
        return y.mean(), y.std()
    # From zero, unless the whole run would then be the climb to the target's mean.
    origin = y.mean() if abs(y.mean()) > 20 * y.std() else 0.0
    return origin, 10 ** np.floor(np.log10(np.square(y - origin).mean()) / 2)


class Fit:
    def __init__(self, dataset: Dataset, model: Model) -> None:
        self.dataset, self.model = dataset, model
        self.rows, self.preset = len(dataset.y), dataset.preset(model.model, model.degree)
        self.design = Design(dataset.x, model.degree, model.scale)
        self.x = self.design.inputs
        if not np.isfinite(np.square(self.x).sum()):
            raise UsageError(
                "The polynomial terms are too large to compute. Use --scale or a lower --degree."
            )
        count = len(dataset.classes)
        head: Head = "softmax" if count > 2 or model.model == "softmax" else "logistic" if count else "linear"
        widths = (len(self.x), *model.hidden, count if head == "softmax" else 1)
        self.network = Network(widths, head, model.activation)
        limits.PARAMETERS.check(self.network.size, "Use smaller --hidden layers or fewer --features.")
        self.y_mean, self.y_unit = _target_units(dataset, model)
        # Whatever the target's unit, a linear model minimises the same penalised loss.
        self._l1 = model.l1 if self.network.deep else model.l1 / self.y_unit
        self.y = self._target(dataset.y)
        self._wanted = np.equal.outer(np.arange(count), self.y) if head == "softmax" else self.y[None] + 0.0

    def _target(self, y: Array) -> Array:
        return y if self.dataset.classes else (y - self.y_mean) / self.y_unit

    @property
    def row_cost(self) -> float:
        """Rough nanoseconds to score one row under one parameter vector."""
        return (1 if self.network.head == "linear" else 4) * sum(self.network.widths[1:]) + self.size / 10

    @property
    def size(self) -> int:
        return self.network.size

    def starts(self, spec: Spec) -> list[Array]:
        random = np.random.RandomState(spec.seed)
        if self.network.deep:
            return [self.network.random_parameters(random) for _ in range(spec.starts)]
        zero = np.zeros(self.size)
        regression = self.network.head == "linear"
        reach = self.y.std() if regression else 1.0
        moves = random.randn(spec.starts - 1, self.size) * self.network.is_weight
        moves *= 1.5 * reach / np.linalg.norm(moves, axis=1, keepdims=True)
        if len(self.x) == 2 and self.network.head != "softmax":
            # Evenly round a circle, so that a few starts already differ in every direction.
            angles = 2 * np.pi * (np.arange(len(moves)) + random.uniform(0.15, 0.35)) / max(1, len(moves))
            moves[:, :2] = 1.5 * reach * np.c_[np.cos(angles), np.sin(angles)]
        return [zero, *(zero + moves)]

    def gradient(self, theta: Array, rows: Array | None) -> Array:
        x, wanted = self.x, self._wanted
        if rows is not None:
            x, wanted = x.take(rows, 1), wanted.take(rows, 1)
        count, block = x.shape[1], 8192
        if count <= block:
            total = self.network.gradient_sum(theta, x, wanted)
        else:
            blocks = [slice(at, at + block) for at in range(0, count, block)]
            total = np.sum([self.network.gradient_sum(theta, x[:, b], wanted[:, b]) for b in blocks], 0)
        total /= count
        if self.model.l2 or self.model.l1:
            total += self.network.is_weight * (self.model.l2 * theta + self._l1 * np.sign(theta))
        return total

    def _means(self, thetas: Array, x: Array, y: Array, loss_only: bool) -> dict[str, Array]:
        rows = min(len(y), 4096)
        vectors = max(1, BLOCK // (rows * max(self.network.widths[1:])))

        @np.errstate(all="ignore")  # threads do not inherit it, and a diverging run overflows
        def score(first: int) -> dict[str, Array]:
            some = thetas[first : first + vectors]
            parts = [
                self.network.score_sums(some, x[:, at : at + rows], y[at : at + rows], loss_only)
                for at in range(0, len(y), rows)
            ]
            return {name: np.sum([part[name] for part in parts], 0) / len(y) for name in parts[0]}

        firsts = range(0, len(thetas), vectors)
        if len(thetas) * len(y) * self.row_cost < 2e7:
            scored = list(map(score, firsts))
        else:
            with ThreadPoolExecutor(min(8, os.cpu_count() or 1)) as pool:
                scored = list(pool.map(score, firsts))
        return {name: np.concatenate([part[name] for part in scored]) for name in scored[0]}

    def _scores(self, thetas: Array, x: Array, y: Array, loss_only: bool) -> dict[str, Array]:
        scores = self._means(thetas, x, y, loss_only)
        if self.model.l2 or self.model.l1:
            w = thetas[:, self.network.is_weight]
            scores["loss"] += self.model.l2 / 2 * np.square(w).sum(1) + self._l1 * np.abs(w).sum(1)
        scores["loss"] *= self.y_unit**2
        return scores

    @cached_property
    def probe(self) -> tuple[Array, Array]:
        rows = sample_rows(self.rows, int(np.clip(2e5 / self.row_cost, 500, PROBE_ROWS)))
        return self.x[:, rows], self.y[rows]

    @cached_property
    def standardised_sample(self) -> tuple[Array, Array]:
        """Some rows, and the rising curvatures of the squared error on them, without the flat directions."""
        x = Design(self.dataset.x[sample_rows(self.rows, PROBE_ROWS)], self.model.degree, scale=True).inputs
        curvatures = np.linalg.eigvalsh(x @ x.T / x.shape[1])
        return x, np.union1d(curvatures[curvatures > 1e-9], [1.0])  # 1 is the bias's

    def losses(self, thetas: Array) -> Array:
        """Quick: on a sample of a large set."""
        return self._scores(thetas, *self.probe, loss_only=True)["loss"]

    def loss_scale(self, first_loss: float) -> float:
        return first_loss

    def figures(self, thetas: Array, most_rows: int | None = None) -> dict[str, Array]:
        """Loss, error, accuracy and test loss, where they apply: on all rows, or on a sample."""
        rows = slice(None) if most_rows is None else sample_rows(self.rows, most_rows)
        figures = self._scores(thetas, self.x[:, rows], self.y[rows], loss_only=False)
        if held := len(self.dataset.test_y):
            rows = sample_rows(held, most_rows or held)
            x, y = self.design(self.dataset.test_x[rows]), self._target(self.dataset.test_y[rows])
            figures["test_loss"] = self._means(thetas, x, y, loss_only=True)["loss"] * self.y_unit**2
        return figures

    def predict(self, theta: Array, inputs: Array) -> Array:
        """Logits, or predictions in file units, for inputs that `design` made: (outputs, rows)."""
        return self.network.outputs(theta[None], inputs)[0] * self.y_unit + self.y_mean  # type: ignore[no-any-return]

    def parameters(self, thetas: Array) -> dict[str, Array]:
        """The weights and biases in file units. A hidden layer's would tell nothing, so an MLP has none."""
        if self.network.deep:
            return {}
        weights, biases, (outputs, inputs) = self.network.layers[0]
        trained = np.dstack([thetas[:, weights].reshape(-1, outputs, inputs), thetas[:, biases]])
        raw = trained @ self.design.to_file_units * self.y_unit
        raw[..., -1] += self.y_mean
        names = [*(f"w{index}" for index in range(1, inputs + 1)), "b"]
        return {
            name + (f"_{output}" if outputs > 1 else ""): raw[:, output, index]
            for output in range(outputs)
            for index, name in enumerate(names)
        }

"""The mathematics of a model on data: its mean loss with any penalty, and the derivatives of that."""

from functools import cached_property

import numpy as np

from gdanim.core.arrays import Array, sample_rows
from gdanim.core.dataset import Dataset
from gdanim.core.errors import UsageError
from gdanim.core.progress import Progress
from gdanim.optimisers.method import Curvature
from gdanim.problems import curvature
from gdanim.problems.design import Design
from gdanim.problems.model import Model
from gdanim.problems.network import Head, Network
from gdanim.problems.scoring import Rows, mean_scores
from gdanim.problems.squares import Squares
from gdanim.spec import limits

BLOCK = 8192  # rows whose gradient is summed at once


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


class MeanLoss:
    def __init__(self, dataset: Dataset, model: Model, design: Design, progress: Progress) -> None:
        self.dataset, self.model, self.progress = dataset, model, progress
        self.rows, self.preset = len(dataset.y), dataset.preset(model.model, model.degree)
        self.design, self.x = design, design.inputs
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
        self.penalised = bool(model.l1 or model.l2)
        self.y = self._target(dataset.y)
        self._wanted = np.equal.outer(np.arange(count), self.y) if head == "softmax" else self.y[None] + 0.0
        self.training_rows = Rows.whole(self.x, self.y)

    @property
    def l1(self) -> float:
        """Whatever the target's unit, a linear model minimises the same penalised loss."""
        return self.model.l1 if self.network.deep else self.model.l1 / self.y_unit

    @cached_property
    def sample_curvatures(self) -> tuple[Array, Array]:
        """Some rows, and the rising curvatures of the squared error on them, without the flat directions."""
        x = self.x[:, sample_rows(self.rows, 2000)]
        with_bias = np.vstack([x, np.ones(x.shape[1])])
        curvatures = np.linalg.eigvalsh(with_bias @ with_bias.T / x.shape[1])
        return x, curvatures[curvatures > 1e-9 * curvatures[-1]]

    def _target(self, y: Array) -> Array:
        return y if self.dataset.classes else (y - self.y_mean) / self.y_unit

    @cached_property
    def squares(self) -> Squares | None:
        """A stand-in for all the rows of a linear regression, where it saves more than it costs."""
        linear = self.network.head == "linear" and not self.network.deep
        if linear and self.rows > max(200, 2 * self.size) and self.rows * self.size**2 < 1e10:
            return Squares(self.x, self.y, self.progress)
        return None

    @property
    def size(self) -> int:
        return self.network.size

    def gradient(self, theta: Array, rows: Array | None) -> Array:
        gradient = self._unpenalised_gradient(theta, rows)
        if self.penalised:
            gradient += self.network.is_weight * (self.model.l2 * theta + self.l1 * np.sign(theta))
        return gradient

    def _unpenalised_gradient(self, theta: Array, rows: Array | None) -> Array:
        if rows is None and self.squares:
            return self.squares.gradient(theta)
        x, wanted = self.x, self._wanted
        if rows is not None:
            x, wanted = x.take(rows, 1), wanted.take(rows, 1)
        count = x.shape[1]
        if count <= BLOCK:
            total = self.network.gradient_sum(theta, x, wanted)
        else:
            blocks = [slice(at, at + BLOCK) for at in range(0, count, BLOCK)]
            total = np.sum([self.network.gradient_sum(theta, x[:, b], wanted[:, b]) for b in blocks], 0)
        total /= count
        return total

    def value(self, theta: Array, rows: Array | None) -> float:
        if rows is None:
            return float(self.losses(theta[None])[0] / self.y_unit**2)
        batch = self.training_rows[rows]
        sums = self.network.score_sums(theta[None], batch.x, batch.y, batch.weights, loss_only=True)
        return float(sums["loss"][0] / len(batch) + self._penalties(theta[None])[0])

    @property
    def unit(self) -> float:
        return 1.0 if self.network.deep else float(self.y_unit)

    @cached_property
    def l1_penalties(self) -> Array:
        return np.asarray(self.l1 * self.network.is_weight)

    def curvature(self, theta: Array) -> Curvature:
        if self.network.deep:
            return curvature.by_differences(lambda point: self.gradient(point, None), theta)
        if self.network.head == "linear":
            return self._constant_curvature
        hessian = self.network.hessian_sum(theta, self.x, self.training_rows.weights) / self.rows
        return curvature.of_matrix(hessian + np.diag(self.model.l2 * self.network.is_weight), 1e-14)

    def hessian_times(self, theta: Array, vector: Array) -> Array:
        """Exact, by the complex step, and for the cost of a few gradients."""
        slopes = self._unpenalised_gradient(theta + 1e-30j * vector, None)
        return np.asarray(slopes.imag * 1e30 + self.model.l2 * self.network.is_weight * vector)

    @cached_property
    def _constant_curvature(self) -> Curvature:
        root = (self.squares or Squares(self.x, self.y, self.progress)).inputs
        return curvature.of_root(np.vstack([root, np.diag(np.sqrt(self.model.l2) * self.network.is_weight)]))

    def _penalties(self, thetas: Array) -> Array:
        w = thetas[:, self.network.is_weight]
        return np.asarray(self.model.l2 / 2 * np.square(w).sum(1) + self.l1 * np.abs(w).sum(1))

    def _scores(self, thetas: Array, rows: Rows, loss_only: bool) -> dict[str, Array]:
        if self.squares:
            scores = {"loss": self.squares.losses(thetas)}
        else:
            scores = mean_scores(self.network, thetas, rows, loss_only)
        if self.penalised:
            scores["loss"] += self._penalties(thetas)
        scores["loss"] *= self.y_unit**2
        return scores

    def losses(self, thetas: Array) -> Array:
        return self._scores(thetas, self.training_rows, loss_only=True)["loss"]

"""A ModelLoss: the Problem of fitting a model to a data set."""

from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from gdanim.core.arrays import Array
from gdanim.core.phrases import quoted, readings
from gdanim.core.work import PROBE_WORK, STEP_OVERHEAD
from gdanim.languages import message
from gdanim.optimisers import Optimiser
from gdanim.problems import model_defaults
from gdanim.problems.mean_loss import MeanLoss
from gdanim.problems.optimum import Optimum, find_optimum
from gdanim.problems.scoring import Rows, mean_scores
from gdanim.spec.settings import Spec

PROBE_ROWS = 2000  # enough for a landscape
RARE = 0.2  # of an even share of the rows


class ModelLoss(MeanLoss):
    has_data, has_domain = True, False

    def with_penalties(self, l1: Any, l2: Any) -> "ModelLoss":
        """It shares this one's rows. For a stack of parameter vectors, a penalty may be a column."""
        other = copy(self)
        other.model, other.penalised = replace(self.model, l1=l1, l2=l2), bool(np.any(l1) or np.any(l2))
        for name in ("squares", "probe", "_test_rows", "sample_curvatures"):  # worked out once, for both
            setattr(other, name, getattr(self, name))
        for name in ("l1_penalties", "_constant_curvature", "optimum"):  # these depend on the penalties
            vars(other).pop(name, None)
        return other

    @property
    def row_cost(self) -> float:
        return self.network.row_cost

    @property
    def cost(self) -> float:
        return self.size**2 / 10 if self.squares else self.rows * self.row_cost

    @property
    def has_real_axes(self) -> bool:
        """Whether the landscape's axes are its first two parameters."""
        plain_regression = self.model.model == "linear" and self.model.degree == 1
        return self.size == 2 or (self.size == 3 and plain_regression)

    @property
    def usual_batch_size(self) -> int:
        return self.preset.batch_size or model_defaults.usual_batch_size(self.rows)

    def step_cost(self, batch_size: int) -> float:
        if batch_size == self.rows and self.squares:
            return STEP_OVERHEAD + 2 * self.cost
        return STEP_OVERHEAD + batch_size * (2 * self.row_cost + self.size / 2)

    def starts(self, spec: Spec) -> list[Array]:
        starts = model_defaults.starts(self, spec.starts, spec.seed)
        if spec.start and len(spec.start) == 2 and self.has_real_axes:
            starts[0][:2] = spec.start
        return starts

    def preset_momentum(self, optimiser: Optimiser) -> None:
        return None

    def default_rate(self, optimiser: Optimiser, start: Array, batch_size: int) -> float:
        return optimiser.default_rate(model_defaults.rate_guide(self, batch_size))

    def default_steps(self, optimiser: Optimiser, start: Array, batch_size: int) -> int:
        return model_defaults.usual_steps(self, optimiser.rows, batch_size)

    @property
    def curvature_cost(self) -> float:
        if self.network.deep:
            return 4 * self.size * self.step_cost(self.rows)
        return self.size**2 if self.network.head == "linear" else self.rows * self.size**2 / 5 + self.size**3

    @cached_property
    def probe(self) -> Rows:
        if self.squares:
            return self.training_rows
        return self.training_rows.sample(int(np.clip(PROBE_WORK / self.row_cost, 500, PROBE_ROWS)))

    def quick_losses(self, thetas: Array) -> Array:
        """On a sample of a large set."""
        return self._scores(thetas, self.probe, loss_only=True)["loss"]

    def losses_on(self, thetas: Array, rows: Array | None) -> Array:
        if rows is None:
            return self.losses(thetas)
        losses = mean_scores(self.network, thetas, self.training_rows[rows], loss_only=True)["loss"]
        return np.asarray((losses + self._penalties(thetas)) * self.y_unit**2)

    @cached_property
    def optimum(self) -> Optimum | None:
        """None for a network, which has no one optimum."""
        return None if self.network.deep else find_optimum(self)

    @property
    def goal(self) -> Optimum | None:
        """A built-in set's runs have the lengths that teach best, so only a user's table has one."""
        return None if self.dataset.built_in else self.optimum

    def relief(self, start: Array, loss: float) -> float:
        return loss

    def figures(self, thetas: Array, most_rows: int | None = None) -> dict[str, Array]:
        """Loss, error, accuracy and test loss, where they apply: on all rows, or on a sample."""
        figures = self._scores(thetas, self.training_rows.sample(most_rows or self.rows), loss_only=False)
        if len(self.dataset.test_y):
            rows = self._test_rows.sample(most_rows or len(self._test_rows))
            losses = mean_scores(self.network, thetas, rows, loss_only=True)["loss"]
            figures["test_loss"] = losses * self.y_unit**2
        return figures

    @cached_property
    def _test_rows(self) -> Rows:
        return Rows.whole(self.design(self.dataset.test_x), self._target(self.dataset.test_y))

    @cached_property
    def rare_class(self) -> tuple[str, Rows] | None:
        """The name and rows of a class so small that accuracy says nothing about it."""
        if not self.dataset.classes:
            return None
        counts = np.bincount(self.y)
        label = int(np.where(counts > 0, counts, self.rows).argmin())
        if counts[label] >= RARE * self.rows / len(counts):
            return None
        return self.dataset.classes[label], self.training_rows[self.y == label]

    def count_right(self, thetas: Array, rows: Rows) -> Array:
        return (mean_scores(self.network, thetas, rows)["accuracy"] * len(rows)).round().astype(int)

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

    @property
    def description(self) -> tuple[str, str]:
        model = self.model
        degree = f" of degree {model.degree}" if model.degree > 1 else ""
        return "model", f"{model.title}{degree}, {'standardised' if model.scale else 'unscaled'}"

    @property
    def remedy(self) -> str:
        return message("a lower --lr") if self.model.scale else message("--scale or a lower --lr")

    def describe(self, theta: Array) -> str:
        parts = [readings({name: values[0] for name, values in self.figures(theta[None]).items()})]
        if self.rare_class:
            rows = self.rare_class[1]
            name = self.dataset.as_read.classes[rows.y[0]]
            (found,) = self.count_right(theta[None], rows)
            parts.append(f"{found:,} of the {len(rows):,} rows of {quoted(name)} found")
        return ", ".join(parts)

    def minimum_near(self, theta: Array) -> None:
        return None

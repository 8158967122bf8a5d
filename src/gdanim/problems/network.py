"""One dense network serves every model: linear, logistic and softmax have no hidden layer."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Literal

import numpy as np

from gdanim.core.arrays import Array, sigmoid, softmax

Head = Literal["linear", "logistic", "softmax"]
Scores = dict[str, Array]


# Each activation, and its slope in terms of its own output.
ACTIVATIONS: dict[str, tuple[Callable[[Array], Array], Callable[[Array], Array]]] = {
    "tanh": (np.tanh, lambda a: 1 - a * a),
    "relu": (lambda z: np.maximum(z, 0), lambda a: a > 0),
    "sigmoid": (sigmoid, lambda a: a * (1 - a)),
}


@np.errstate(over="ignore")
def _tanh_in_place(z: Array) -> Array:
    """As 1 − 2/(1 + e²ᶻ), which takes half the time of np.tanh and is within 5e-16 of it."""
    z *= 2
    np.exp(z, out=z)
    z += 1
    np.divide(-2, z, out=z)
    z += 1
    return z


@dataclass(frozen=True)
class Network:
    """Parameters are one flat vector: each layer's weights (outputs by inputs), then its biases.

    Inputs come as features by rows, so that sums over classes run along whole rows of memory.
    """

    widths: tuple[int, ...]
    head: Head
    activation: str = "tanh"

    @cached_property
    def layers(self) -> list[tuple[slice, slice, tuple[int, int]]]:
        layers, at = [], 0
        for inputs, outputs in pairwise(self.widths):
            end = at + inputs * outputs
            layers.append((slice(at, end), slice(end, end + outputs), (outputs, inputs)))
            at = end + outputs
        return layers

    @property
    def size(self) -> int:
        return int(self.layers[-1][1].stop)

    @property
    def deep(self) -> bool:
        return len(self.widths) > 2

    @property
    def row_cost(self) -> float:
        """Rough nanoseconds to score one row under one parameter vector."""
        return (1 if self.head == "linear" else 4) * sum(self.widths[1:]) + self.size / 10

    @cached_property
    def is_weight(self) -> Array:
        mask = np.zeros(self.size, bool)
        for weights, _, _ in self.layers:
            mask[weights] = True
        return mask

    def random_parameters(self, random: np.random.RandomState) -> Array:
        """Weights of variance 1/inputs, and biases spread so that units do not all bend at the origin."""
        theta = np.zeros(self.size)
        for depth, (weights, biases, (outputs, inputs)) in enumerate(self.layers):
            first = depth == 0
            theta[weights] = random.randn(outputs * inputs) * (1.5 if first else 1) / np.sqrt(inputs)
            theta[biases] = random.randn(outputs) if first else 0
        return theta

    def outputs(self, thetas: Array, x: Array) -> Array:
        """Logits or predictions for many parameter vectors at once: (vectors, outputs, rows)."""
        count = len(thetas)
        activate = _tanh_in_place if self.activation == "tanh" else ACTIVATIONS[self.activation][0]
        z = x
        for depth, (weights, biases, shape) in enumerate(self.layers):
            if depth == 0:
                z = (thetas[:, weights].reshape(-1, shape[1]) @ x).reshape(count, shape[0], -1)
            else:
                z = thetas[:, weights].reshape(count, *shape) @ activate(z)
            z += thetas[:, biases, None]
        return z

    def weights(self, theta: Array) -> list[Array]:
        return [theta[weights].reshape(shape) for weights, _, shape in self.layers]

    def activations(self, theta: Array, x: Array) -> list[Array]:
        """Of each hidden layer: (units, rows)."""
        activate, found = ACTIVATIONS[self.activation][0], [x]
        for weights, biases, shape in self.layers[:-1]:
            found.append(activate(theta[weights].reshape(shape) @ found[-1] + theta[biases, None]))
        return found[1:]

    def gradient_sum(self, theta: Array, x: Array, wanted: Array) -> Array:
        """The loss's gradient, summed over rows. For softmax, `wanted` is one-hot.

        `theta` may be a stack of vectors, each of which gets its own gradient.
        """
        activate, slope = ACTIVATIONS[self.activation]
        stack = theta.shape[:-1]
        times: Callable[[Array, Array], Array] = np.matmul if stack else np.ndarray.dot  # dot starts sooner
        inputs: list[Array] = []
        matrices = []
        z = x
        for weights, biases, shape in self.layers:
            inputs.append(activate(z) if inputs else x)
            matrices.append(theta[..., weights].reshape(stack + shape))
            z = times(matrices[-1], inputs[-1]) + theta[..., biases, None]
        if self.head != "linear":
            z = sigmoid(z) if self.head == "logistic" else softmax(z, -2)
        delta = z - wanted  # the same for all three losses
        gradient = np.empty(theta.shape, np.result_type(theta, float))
        for weights, biases, _ in reversed(self.layers):
            below, matrix = inputs.pop(), matrices.pop()
            gradient[..., weights] = times(delta, below.mT).reshape(*stack, -1)
            gradient[..., biases] = np.add.reduce(delta, -1)
            if inputs:
                delta = times(matrix.mT, delta) * slope(below)
        return gradient

    def hessian_sum(self, theta: Array, x: Array, weights: Array) -> Array:
        """The loss's second derivatives, summed over weighted rows. Not for hidden layers."""
        z = self.outputs(theta[None], x)[0]
        inputs = np.vstack([x, np.ones(x.shape[1])])
        if self.head != "softmax":
            p = sigmoid(z[0])
            curvature = weights if self.head == "linear" else weights * p * (1 - p)
            return np.asarray((inputs * curvature) @ inputs.T)
        # Between classes k and l, the loss curves by p_k·(1 if k = l else 0) − p_k·p_l.
        p = softmax(z, 0)
        spread = np.vstack([(p[:, None] * x).reshape(-1, x.shape[1]), p])
        hessian: Array = -(spread * weights) @ spread.T
        for k, own in enumerate(p):
            places = [*range(k * len(x), (k + 1) * len(x)), len(p) * len(x) + k]
            hessian[np.ix_(places, places)] += (inputs * (weights * own)) @ inputs.T
        return hessian

    def score_sums(self, thetas: Array, x: Array, y: Array, weights: Array, loss_only: bool) -> Scores:
        """Loss, and for classifiers error and accuracy, summed over weighted rows: one for each vector."""
        z = self.outputs(thetas, x)
        if self.head == "linear":
            return {"loss": np.square(z[:, 0] - y) @ weights / 2}
        return (_logistic_sums if self.head == "logistic" else _softmax_sums)(z, y, weights, loss_only)


def _sum_of_log1p(values: Array, weights: Array) -> Array:
    """Logarithms are slow, so rows share them where they can: (1 + a)(1 + b) = 1 + (a + b + ab)."""
    if (weights == 1).all():
        while len(weights) > 512 and len(weights) % 2 == 0:
            half = len(weights) // 2
            a, b = values[:, :half], values[:, half:]
            values, weights = a + b + a * b, weights[:half]
    return np.asarray(np.log1p(values) @ weights)


def _logistic_sums(z: Array, y: Array, weights: Array, loss_only: bool) -> Scores:
    against = z[:, 0] * (1.0 - 2 * y)  # the logit of the wrong class
    odds = np.exp(-np.abs(against))  # of the less likely one
    sums = {"loss": _sum_of_log1p(odds, weights) + np.maximum(against, 0) @ weights}
    if not loss_only:
        sums["error"] = np.maximum(odds, against > 0) / (1 + odds) @ weights
        sums["accuracy"] = ((z[:, 0] > 0) == (y > 0)) @ weights
    return sums


def _softmax_sums(z: Array, y: Array, weights: Array, loss_only: bool) -> Scores:
    z -= z.max(1, keepdims=True)
    own = z[:, y, np.arange(len(y))]
    losses = np.log(np.exp(z).sum(1)) - own
    sums = {"loss": losses @ weights}
    if loss_only:
        return sums
    if z.shape[1] == 2:
        sums["error"] = (1 - np.exp(-losses)) @ weights
    tied, right = (z == 0).sum(1, dtype=np.uint8).max(1) > 1, own == 0
    right[tied] = z[tied].argmax(1) == y  # slow, so kept for ties, which go to the first class
    return sums | {"accuracy": right @ weights}

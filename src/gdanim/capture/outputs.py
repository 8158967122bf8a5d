"""What a model's outputs mean. A module does not say, so their shape, the targets and the loss must tell."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gdanim.arrays import Array

TINY = 1e-30


def log_odds(probabilities: Array) -> Array:
    return np.asarray(np.log(probabilities.clip(TINY)) - np.log((1 - probabilities).clip(TINY)))


def _takes_probabilities(loss: Callable[[Array, Array], float], shape: tuple[int, ...], y: Array) -> bool:
    """An output of one half then favours neither class, where a logit of one half favours class 1."""
    half = np.full((2, *shape), 0.5)
    low, high = np.full((2, *y.shape[1:]), y.min()), np.full((2, *y.shape[1:]), y.max())
    return bool(np.isclose(loss(half, low), loss(half, high), 1e-3))


@dataclass(frozen=True)
class Reading:
    classes: tuple[str, ...] = ()
    probability: bool = False  # its one output is that of class 1
    comparable: bool = True

    @classmethod
    def of(cls, shape: tuple[int, ...], y: Array, loss: Callable[[Array, Array], float]) -> "Reading":
        """`shape` is that of one row's outputs."""
        count, values = int(np.prod(shape)), np.unique(y).tolist()
        if count == 1 and y[0].size == 1 and values in ([0, 1], [-1, 1]):
            return cls(tuple(f"{value:g}" for value in values), _takes_probabilities(loss, shape, y))
        labelled = y[0].size == 1 and y.dtype.kind in "iu" and values[0] >= 0 and values[-1] < count
        one_hot = y.shape[1:] == shape and values == [0, 1] and (y.sum(-1) == 1).all()
        if len(shape) == 1 and count > 1 and (labelled or one_hot):
            return cls(tuple(map(str, range(count))))
        return cls(comparable=y[0].size == count)

    def scores(self, outputs: Array) -> Array:
        scores = outputs.reshape(len(outputs), -1).T.real.astype(float)
        if self.probability:
            return log_odds(scores)
        if self.classes and len(scores) > 1 and scores.min() >= 0 and np.allclose(scores.sum(0), 1, 1e-2):
            return np.asarray(np.log(scores.clip(TINY)))  # the model ends in a softmax
        return scores

    def targets(self, y: Array) -> Array:
        y = y.reshape(len(y), -1).real
        if not self.classes:
            return y.T.astype(float)
        return np.asarray(y.argmax(1) if y.shape[1] > 1 else y[:, 0].clip(0).astype(int))

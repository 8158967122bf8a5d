"""The true minimum of a convex model, for the landscape to mark."""

import numpy as np

from gdanim.dataset import Array
from gdanim.maths.fit import Fit
from gdanim.maths.network import sigmoid


def minimum(fit: Fit) -> tuple[Array, Array] | None:
    """A minimum and the directions along which it stays one, by Newton's method.

    None where there is none, as with separable classes, or where it would be slow to find.
    """
    network = fit.network
    if network.deep or network.head == "softmax" or fit.model.l1 or fit.rows * fit.size**2 > 3e8:
        return None
    x = np.vstack([fit.x, np.ones(fit.rows)])
    unit = np.sqrt(np.square(x).mean(1))  # evens out the Hessian, so that "flat" is about the data
    unit[unit == 0] = 1
    theta, flat = np.zeros(fit.size), None
    for _ in range(25):
        p = sigmoid(theta @ x)
        curvature = 1.0 if network.head == "linear" else p * (1 - p)
        hessian = (x * curvature) @ x.T / fit.rows + np.diag(fit.model.l2 * network.is_weight)
        values, vectors = np.linalg.eigh(hessian / np.outer(unit, unit))
        flat = values < 1e-13 * values[-1] if flat is None else flat
        if values[~flat].min() < 1e-15:
            return None
        curved = vectors[:, ~flat] / unit[:, None]
        move = curved @ (fit.gradient(theta, None) @ curved / values[~flat])
        theta = theta - move
        if np.linalg.norm(move) <= 1e-7 * np.linalg.norm(theta):
            return theta, vectors[:, flat].T / unit
    return None

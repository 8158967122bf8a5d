"""The lowest loss of a convex model: for the landscape to mark, and to tell whether a run has converged."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from gdanim.dataset import Array

if TYPE_CHECKING:
    from gdanim.maths.fit import Fit

MOST_PARAMETERS = 1500  # Newton's method takes their cube
HESSIAN_WORK = 1e9  # rows times parameters squared
CONVERGED = 0.02  # the share of the way, from the intercept alone to the optimum, that may be left
FLAT = 1e-13  # of the largest curvature


@dataclass(frozen=True)
class Optimum:
    loss: float
    tolerance: float  # how far above it a run may end, and have converged
    theta: Array | None = None  # None where the lowest loss is approached but never reached
    flat: Array | None = None  # the directions along which `theta` stays a minimum


def _intercept_only(fit: "Fit") -> Array:
    theta = np.zeros(fit.size)
    if fit.network.head == "linear":
        theta[-1] = fit.y.mean()
        return theta
    logs = np.log(np.maximum(np.bincount(fit.y, minlength=len(fit.dataset.classes)), 1e-9))
    theta[~fit.network.is_weight] = logs[1] - logs[0] if fit.network.head == "logistic" else logs
    return theta


def _newton_move(hessian: Array, gradient: Array) -> tuple[Array, Array]:
    """The move to the quadratic's minimum, and the directions in which it is flat."""
    unit = np.sqrt(np.abs(hessian.diagonal()))  # evens out the features' scales, so "flat" is about the data
    unit[unit == 0] = 1
    curvatures, directions = np.linalg.eigh(hessian / np.outer(unit, unit))
    flat = curvatures <= FLAT * curvatures[-1]
    curved = directions[:, ~flat] / unit[:, None]
    return -curved @ (gradient @ curved / curvatures[~flat]), directions[:, flat].T / unit


def _proximal_move(hessian: Array, gradient: Array, theta: Array, penalties: Array) -> Array:
    """The move to the minimum of the quadratic plus the L1 terms, one coordinate at a time."""
    moved, slope = theta.copy(), gradient.copy()
    for _ in range(max(10, 5000 // len(theta))):
        for index in np.flatnonzero(hessian.diagonal() > 0):
            pull = hessian[index, index] * moved[index] - slope[index]
            best = np.sign(pull) * max(0, abs(pull) - penalties[index]) / hessian[index, index]
            slope += (best - moved[index]) * hessian[index]
            moved[index] = best
    return moved - theta


def _tolerance(fit: "Fit", lowest: float, baseline: float) -> float:
    way = baseline - lowest
    allowed = CONVERGED * way
    if fit.network.head == "linear":  # most of the way to a very good fit still leaves many times its error
        allowed = min(allowed, max(lowest, 1e-4 * way))
    return max(allowed, 1e-9 * baseline)


def find_optimum(fit: "Fit") -> Optimum:
    """By Newton's method with backtracking. The curvature may come from a sample; the slope never does."""
    theta = _intercept_only(fit)
    loss = baseline = float(fit.losses(theta[None])[0])
    if fit.size > MOST_PARAMETERS:
        return Optimum(0.0, _tolerance(fit, 0.0, baseline))
    is_weight = fit.network.is_weight
    rows = fit.training_rows.sample(int(np.clip(HESSIAN_WORK / fit.size**2, 3 * len(fit.x), 30_000)))
    flat_at_first = None
    for _ in range(40):
        if fit.squares:
            hessian = fit.squares.inputs.T @ fit.squares.inputs
        else:
            hessian = fit.network.hessian_sum(theta, rows.x, rows.weights) / rows.weights.sum()
        hessian += np.diag(is_weight * fit.model.l2)
        gradient = fit.gradient(theta, None) - is_weight * fit.l1 * np.sign(theta)
        move, flat = _newton_move(hessian, gradient)
        flat_at_first = flat if flat_at_first is None else flat_at_first
        if fit.l1:
            move = _proximal_move(hessian, gradient, theta, is_weight * fit.l1)
        elif np.linalg.norm(move) <= 1e-4 * np.linalg.norm(theta):
            if len(flat) > len(flat_at_first):
                break  # it stopped only because the probabilities are saturated
            theta = theta + move
            loss = float(fit.losses(theta[None])[0])
            return Optimum(loss, _tolerance(fit, loss, baseline), theta, flat)

        for share in 0.5 ** np.arange(20):
            lower = float(fit.losses((theta + share * move)[None])[0])
            if lower < loss:
                break
        gain = loss - lower
        if gain > 0:
            theta, loss = theta + share * move, lower
        small = 1e-9 if fit.cost < 1e6 and fit.size < 100 else 1e-5
        if not gain > small * baseline:
            break
    if loss < 1e-4 * baseline and fit.dataset.classes:
        loss = 0.0  # the classes are separable
    return Optimum(loss, _tolerance(fit, loss, baseline))

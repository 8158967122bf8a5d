"""The values that theory singles out on a quadratic, whose curvature runs from μ to L."""

import math

import numpy as np

from gdanim.problems.model_loss import ModelLoss
from gdanim.problems.problem import Problem
from gdanim.problems.surface import Surface
from gdanim.recording.swept import Landmark, Theory
from gdanim.runs.descent import Training


def curvatures_of(problem: Problem) -> tuple[float, float] | None:
    """μ and L, if the loss is a quadratic with a minimum. Flat directions play no part."""
    if isinstance(problem, ModelLoss):
        if problem.network.head != "linear" or problem.network.deep or problem.l1:
            return None
        if problem.rows * problem.size**2 > 1e9:
            return None
        values = problem.curvature(np.zeros(problem.size)).values
    else:
        assert isinstance(problem, Surface)
        first, *others = map(problem.curvature, problem.scattered[:12])
        tolerance = 1e-6 * np.abs(first.values).max()
        if not all(np.abs(each.matrix - first.matrix).max() <= tolerance for each in others):
            return None
        values = first.values
    if not (values[0] >= 0 and values[-1] > 0):
        return None
    return float(values[values > 0][0]), float(values[-1])


def landmarks(problem: Problem, training: Training, option: str) -> tuple[Landmark, ...]:
    altered = training.clip or training.constraint or training.warmup or training.schedule != "constant"
    in_batches = training.batch_size < training.rows
    if altered or training.searches or in_batches or option not in ("lr", "momentum"):
        return ()
    curvatures = curvatures_of(problem)
    if curvatures is None:
        return ()
    low, high = curvatures
    beta, root = training.hyper.get("momentum", 0.0), math.sqrt(training.lr * low)
    match training.optimiser.name, option:
        case "gd" | "sgd" | "msgd", "lr":
            fastest = Landmark(Theory.FASTEST, "2/(L+μ)", 2 / (high + low))
            return fastest, Landmark(Theory.EDGE, "2/L", 2 / high)
        case "momentum", "lr":
            return (Landmark(Theory.EDGE, "2(1+β)/L", 2 * (1 + beta) / high),)
        case "nesterov", "lr":
            return (Landmark(Theory.EDGE, "2(1+β)/((1+2β)L)", 2 * (1 + beta) / (1 + 2 * beta) / high),)
        case "momentum", "momentum" if root < 1:
            return (Landmark(Theory.CRITICAL, "(1−√(ημ))²", (1 - root) ** 2),)
        case "nesterov", "momentum" if root < 1:
            return (Landmark(Theory.CRITICAL, "(1−√(ημ))/(1+√(ημ))", (1 - root) / (1 + root)),)
    return ()

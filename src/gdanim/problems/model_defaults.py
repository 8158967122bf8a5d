"""A model's starts, and first guesses at its rate and length."""

import math

import numpy as np

from gdanim.core.arrays import Array
from gdanim.core.rates import RateGuide
from gdanim.problems.mean_loss import MeanLoss

# Steps, by `Optimiser.rows`.
LENGTHS = {"all": 150, "one": 600, "batch": 300}
CURVED_LENGTHS = {"all": 1500, "one": 10_000, "batch": 2000}
MOST_PRESET_STEPS = 30_000
# The largest second derivative of each head's loss, and the rate that makes a watchable clip.
CURVATURE = {"linear": 1.0, "logistic": 0.25, "softmax": 0.5}
EASY_RATE = {"linear": 0.1, "logistic": 0.5, "softmax": 0.5}


def usual_batch_size(rows: int) -> int:
    return 32 if rows > 500 else min(10, max(2, rows // 4))


def starts(problem: MeanLoss, count: int, seed: int) -> list[Array]:
    network, random = problem.network, np.random.RandomState(seed)
    if network.deep:
        return [network.random_parameters(random) for _ in range(count)]
    radius = 1.5 * (problem.y.std() if network.head == "linear" else 1.0)
    others = random.randn(count - 1, problem.size) * network.is_weight
    others *= radius / np.linalg.norm(others, axis=1, keepdims=True)
    if len(problem.x) == 2 and network.head != "softmax":
        # Evenly round a circle, so that a few starts already differ in every direction.
        angles = 2 * np.pi * (np.arange(len(others)) + random.uniform(0.15, 0.35)) / max(1, len(others))
        others[:, :2] = radius * np.c_[np.cos(angles), np.sin(angles)]
    return [np.zeros(problem.size), *(others + 0.0)]  # adding zero turns −0 into 0


def rate_guide(problem: MeanLoss, batch_size: int) -> RateGuide:
    head, model = problem.network.head, problem.model
    x, curvatures = problem.sample_curvatures
    stiffness, calming = float(curvatures[-1]), 1.0
    if batch_size < problem.rows:
        stiffness += float(np.quantile(np.square(x).sum(0), 0.999)) / batch_size
        calming = min(1.0, math.sqrt(batch_size / 25))
    stable = 1 / (CURVATURE[head] * stiffness + model.l2)
    if problem.preset.guide:
        return problem.preset.guide._replace(smooth=stable)
    # Large unscaled inputs turn a small move of a weight into a large change of the output.
    leverage = 1.0 if model.scale else max(1.0, float(np.sqrt(np.square(x).mean())))
    if problem.network.deep:
        width = max(16, *model.hidden)
        rate = (0.1 if head == "linear" else 0.3) * calming**1.5 * 16 / width
        return RateGuide(min(rate, stable), 0.01 / leverage, min(rate, stable))
    reach = float(np.sqrt(np.square(problem.y).mean())) if head == "linear" else 3.0
    stride = 0.015 * reach / max(1, len(x) / 10) ** 0.5 / leverage
    return RateGuide(min(EASY_RATE[head] * calming, stable), stride, stable)


def brisk_rate(problem: MeanLoss) -> float:
    """For batch descent: the rate that covers about half of the steepest direction in a step."""
    stiffness = CURVATURE[problem.network.head] * problem.sample_curvatures[1][-1] + problem.model.l2
    return float(f"{0.5 / stiffness:.1g}")


def usual_steps(problem: MeanLoss, kind: str, batch_size: int) -> int:
    """`kind` is the optimiser's `rows`."""
    if kind in problem.preset.epochs:
        return min(MOST_PRESET_STEPS, problem.preset.epochs[kind] * math.ceil(problem.rows / batch_size))
    if problem.network.deep or problem.model.degree > 1:
        stretch = problem.preset.holdout_stretch if len(problem.dataset.test_y) else 1
        return min(MOST_PRESET_STEPS, stretch * CURVED_LENGTHS[kind])
    if problem.network.head != "linear":
        return LENGTHS[kind]
    # Least squares has an end. Stop soon after the slowest direction reaches it.
    x, curvatures = problem.sample_curvatures
    has_flat_direction = np.linalg.matrix_rank(x) < len(x)  # there, only a penalty pulls
    slowest = problem.model.l2 if has_flat_direction and problem.model.l2 else curvatures[0]
    twenties = math.ceil(min(LENGTHS[kind], 0.3 / (slowest * rate_guide(problem, batch_size).rate)))
    return min(LENGTHS[kind], twenties * (20 if kind == "all" else 40))

"""Learning-rate schedules: the share of --lr in use once a given share of the run is done."""

import math
from collections.abc import Callable

SCHEDULES: dict[str, Callable[[float], float]] = {
    "constant": lambda done: 1.0,
    "step": lambda done: 0.5 ** math.floor(4 * done),
    "exponential": lambda done: 0.01**done,
    "cosine": lambda done: (1 + math.cos(math.pi * done)) / 2,
}

"""Paths that another library recorded, as a Comparison."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from gdanim.dataset import Array
from gdanim.errors import UsageError
from gdanim.maths.comparison import Comparison
from gdanim.maths.run import OVERFLOW, Run, evenly_spaced
from gdanim.maths.surfaces import choose_surface
from gdanim.phrases import quoted
from gdanim.spec import limits
from gdanim.spec.settings import Spec


def recorded_paths(paths: Any) -> dict[str, Array]:
    """Checked copies of paths that another library recorded."""
    if not isinstance(paths, Mapping) or not paths:
        raise UsageError('Give the paths by name, as in replay({"Lion": points}, surface="rosenbrock").')
    limits.RUNS.check(len(paths), "Replay fewer.")
    checked = {}
    for name, points in paths.items():
        try:
            limits.STEPS.check(len(points), "Thin the path.")
            path = np.array([np.asarray(p) for p in points] if isinstance(points, list) else points, float)
        except UsageError:
            raise
        except (TypeError, ValueError, RuntimeError) as error:
            raise UsageError(f"The path {quoted(name)} is not a list of points: {error}") from None
        path = path[:, None] if path.ndim == 1 else path
        if path.ndim != 2 or path.shape[1] not in (1, 2) or not len(path):
            raise UsageError(f"The path {quoted(name)} must have one row per step, and x or x, y in each.")
        checked[str(name)] = path
    return checked


def replay(paths: Mapping[str, Array], spec: Spec) -> Comparison:
    if spec.surface is None:
        raise UsageError("Say what the paths lie on: give surface a name, a formula or a function.")
    surface = choose_surface(spec, next(iter(paths.values())).shape[1])
    runs = []
    for name, path in paths.items():
        if path.shape[1] != surface.size:
            raise UsageError(
                f"The path {quoted(name)} needs {surface.size} numbers a step on {surface.name}."
            )
        usable = np.asarray((np.abs(path) < OVERFLOW).all(1))
        usable[usable] = np.isfinite(surface.losses(path[usable]))
        if not usable[0]:
            raise UsageError(f"{surface.name} has no finite value where the path {quoted(name)} starts.")
        last = len(path) - 1 if usable.all() else int(usable.argmin()) - 1
        steps = evenly_spaced(last)
        runs.append(Run(name, surface, steps, path[steps], overflowed=not usable.all(), recording=path))
    return Comparison(tuple(runs)).keeping(spec.at)

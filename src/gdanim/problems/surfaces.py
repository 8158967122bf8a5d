"""The built-in surfaces, and the choice of one or of the user's own. A new one is a row of SURFACES."""

import re
from dataclasses import replace

import numpy as np

from gdanim.core.arrays import Array, surround
from gdanim.core.errors import UsageError
from gdanim.core.phrases import quoted, suggestion
from gdanim.core.rates import RateGuide
from gdanim.problems.floor import Ground, Shape
from gdanim.problems.formula import parse_formula
from gdanim.problems.minima import find_minima
from gdanim.problems.python_function import name_of, pointwise
from gdanim.problems.surface import Surface
from gdanim.spec.job import Job
from gdanim.spec.settings import Spec

SPECK = 1 / 8  # of the window's width

_HIMMELBLAU = ((3, 2), (-2.805118, 3.131313), (-3.779310, -3.283186), (3.584428, -1.848127))
_RASTRIGIN = "20 + x^2 + y^2 - 10cos(2 pi x) - 10cos(2 pi y)"
_ACKLEY = "20 + e - 20exp(-0.2sqrt((x^2 + y^2)/2)) - exp((cos(2 pi x) + cos(2 pi y))/2)"
_BEALE = "(1.5 - x + xy)^2 + (2.25 - x + xy^2)^2 + (2.625 - x + xy^3)^2"
_CLIFF = "0.1(x + 3)^2 + 0.15y^2 + 3sigmoid(-20x) - 1.073021444"
_ORIGIN = ((0, 0),)

# fmt: off
SURFACES = {surface.name: surface for surface in (
    Surface("parabola", "x^2", (-5, 5), (-4,), ((0,),), RateGuide(0.1, 0.3), 40),
    Surface("bowl", "x^2 + y^2", (-6, 6, -4, 4), (-5, 3), _ORIGIN, RateGuide(0.05, 0.2), 60),
    Surface("ravine", "0.1x^2 + 2y^2", (-6, 3, -3, 3), (-5, -2), _ORIGIN, RateGuide(0.4, 0.2), 60,
            momenta={"momentum": (0.4, 0.5), "nesterov": (0.3, 0.6)}),  # at 0.9 they would lose to gd
    Surface("oval", "x^2 + 5y^2", (-5.6, 1.4, -2, 2), (-5, -1), _ORIGIN, RateGuide(0.08, 0.15), 30),
    Surface("gully", "0.002x^2 + 5(y - 0.05x)^2", (-6, 2, -1.5, 1.5), (-5, 0), _ORIGIN, RateGuide(0.1, 0.2),
            200, {"gd": 0.19, "sgd": 0.19, "msgd": 0.19, "ista": 0.19, "momentum": 0.37, "nesterov": 0.13,
            "adagrad": 0.77, "adadelta": 6.6, "rmsprop": 0.19, "adam": 0.23, "adamw": 0.23}),  # the best
    Surface("saddle", "x^2 - y^2", (-5, 5, -4, 4), (-4, -0.01), (), RateGuide(0.04, 0.04), 70,
            {"nesterov": 0.007, "adagrad": 0.15, "adadelta": 0.7, "rmsprop": 0.015}),  # all end in view
    Surface("rosenbrock", "(1 - x)^2 + 100(y - x^2)^2", (-2, 2, -0.8, 2.2), (-1.2, 1), ((1, 1),),
            RateGuide(0.001, 0.02), 2000),
    Surface("banana", "(1 - x)^2 + 5(y - x^2)^2", (-2, 2, -1.4, 1.8), (-1, -1), ((1, 1),),
            RateGuide(0.02, 0.05), 300, {"trust": 0.3}),  # its radius both grows and shrinks
    Surface("beale", _BEALE, (-0.2, 3.6, -1.5, 1.8), (1, 1.5), ((3, 0.5),), RateGuide(0.01, 0.05), 300,
            {"adagrad": 0.05, "rmsprop": 0.05}),  # at one rate, only their memories differ
    Surface("himmelblau", "(x^2 + y - 11)^2 + (x + y^2 - 7)^2", (-6, 6, -5, 5), (-0.5, -0.5), _HIMMELBLAU,
            RateGuide(0.005, 0.1), 100),
    Surface("rastrigin", _RASTRIGIN, (-3, 3, -2, 2), (-2.45, 1.42), _ORIGIN, RateGuide(0.001, 0.02), 80),
    Surface("ackley", _ACKLEY, (-4.5, 4.5, -3, 3), (-2.55, 1.6), _ORIGIN, RateGuide(0.02, 0.05), 100),
    Surface("cliff", _CLIFF, (-1.5, 6, -2, 3), (2.75, 2), ((0.22554114, 0),), RateGuide(0.1, 0.05), 40,
            {"gd": 0.5}),  # a step that lands on its face is thrown far
)}
# fmt: on


def _typed_surface(text: str, spec: Spec) -> Surface:
    try:
        size = len(parse_formula(text, spec.set).variables)
    except UsageError:
        if not re.fullmatch("[A-Za-z]{3,}", text.strip()):
            raise
        raise UsageError(
            f"There is no surface {quoted(text)}.{suggestion(text.strip(), SURFACES)} "
            f"Give a formula, or one of {', '.join(SURFACES)}."
        ) from None
    reach = max(4.0, *(1.2 * abs(value) for value in spec.start or (0,)))
    return Surface(" ".join(text.split()), text, (-reach, reach) * size, fixed_window=False, fixed=spec.set)


def choose_surface(spec: Spec, replayed_start: Array | None = None) -> Surface:
    given = spec.surface
    if callable(given):
        if replayed_start is None:
            raise UsageError("A Python function can only be replayed. To descend it, write it as a formula.")
        function, window = pointwise(given, replayed_start), (-4, 4) * len(replayed_start)
        surface = Surface(name_of(given), "", window, fixed_window=False, python_function=function)
    else:
        surface = SURFACES.get(given.strip().lower()) or _typed_surface(given, spec)
    if spec.set and not surface.fixed:
        raise UsageError(
            f"{quoted(spec.set[0][0])} is to be set or swept, and {surface.name} has no such name."
        )
    if spec.rename:
        surface = replace(surface, names=spec.new_names)
    if spec.window is None:
        return surface
    if len(spec.window) != len(surface.window):
        raise UsageError(
            f"--window needs {'X0,X1' if surface.size == 1 else 'X0,X1,Y0,Y1'} on {surface.name}."
        )
    surface = replace(surface, window=spec.window, fixed_window=True)
    if not len(surface.typical_losses):
        raise UsageError(
            f"{quoted(surface.name)} has next to no finite values there. Choose another --window."
        )
    return surface


def zoomed_to_runs(surface: Surface, job: Job) -> Surface:
    """A formula's window holds the origin, unless the way from start to minimum is a speck in it."""
    starts = [run.spec.start or () for run in job.runs]
    if surface.fixed_window or any(len(start) != surface.size for start in starts) or job.spec.constraint:
        return surface
    ground, points = Ground(surface), np.unique(starts, axis=0)
    deepest, are_lowest, others = find_minima(ground, surface.bounds, points)
    floors = [floor for floor in deepest + others if floor.shape is Shape.POINT or floor.is_below_an_end]
    held = np.vstack([points, *(floor.point for floor in floors)])
    extent = np.ptp(held, axis=0).max()
    if not are_lowest or not 1e-9 * np.abs(held).max() < extent < SPECK * ground.span(points[0]):
        return surface
    return replace(surface, window=tuple(surround(held, 0.7, least=1).T.ravel().tolist()))

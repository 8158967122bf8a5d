"""Loss surfaces: the built-in ones, and a user's formula or function. A new one is a row of SURFACES."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from gdanim.dataset import Array
from gdanim.errors import UsageError
from gdanim.maths.formula import Formula, Term, parse_formula
from gdanim.maths.python_function import name_of, pointwise
from gdanim.phrases import quoted, suggestion
from gdanim.spec.optimisers import Pace
from gdanim.spec.settings import Spec, typed

_NUDGE = 1e-100  # the complex step: nothing is subtracted, so it may be as small as we like
_LONGEST_CAPTION = 45  # characters of a built-in formula


@dataclass(frozen=True, eq=False)
class Surface:
    name: str
    formula: str
    window: tuple[float, ...]
    start: tuple[float, ...] = ()
    minima: tuple[tuple[float, ...], ...] = ()
    pace: Pace | None = None
    steps: int = 100
    rates: Mapping[str, float] = field(default_factory=dict)  # where the pace does not suit an optimiser
    fixed_window: bool = True  # otherwise the view grows to hold the paths
    python_function: Term | None = None

    rows = 0
    cost = 1000.0  # rough nanoseconds for one value

    @cached_property
    def _parsed(self) -> Formula:
        return parse_formula(self.formula)

    @cached_property
    def function(self) -> Term:
        return self.python_function or self._parsed.function

    @property
    def variables(self) -> tuple[str, ...]:
        """Their names on the picture."""
        return ("x", "y")[: self.size] if self.python_function else self._parsed.variables

    @property
    def caption(self) -> str:
        """The formula as it was understood."""
        if self.python_function:
            return self.name
        if self.name not in SURFACES:
            return self._parsed.caption
        expression = self._parsed.expression
        return f"{self.name} = {expression}" if len(expression) <= _LONGEST_CAPTION else self.name

    @property
    def size(self) -> int:
        return len(self.window) // 2

    @property
    def bounds(self) -> Array:
        """Low and high corners."""
        return np.reshape(self.window, (-1, 2)).T.astype(float)

    @cached_property
    def _nudges(self) -> Array:
        return np.eye(self.size) * _NUDGE * 1j

    def gradient(self, theta: Array, rows: None = None) -> Array:
        if not np.isfinite(self.function(theta[0], theta[-1])):
            return np.full(self.size, np.nan)  # complex numbers would carry on outside the domain
        nudged = theta[:, None] + self._nudges
        return np.asarray(self.function(nudged[0], nudged[-1]).imag / _NUDGE)

    def losses(self, thetas: Array) -> Array:
        return np.asarray(self.function(thetas[:, 0], thetas[:, -1]), float)

    @cached_property
    def _scattered(self) -> Array:
        low, high = self.bounds
        return np.asarray(np.random.RandomState(0).uniform(low, high, (200, self.size)))

    @cached_property
    def typical_losses(self) -> Array:
        values = self.losses(self._scattered)
        return np.asarray(values[np.abs(values) < 1e300])

    def relief(self, start: Array) -> float:
        """How far the loss could fall near this start, whatever the window or an added constant."""
        steps = np.linspace(-1, 1, 21) * max(1, np.abs(start).max())
        nearby = start + np.stack(np.meshgrid(*[steps] * self.size), -1).reshape(-1, self.size)
        losses = self.losses(nearby)
        losses = losses[np.abs(losses) < 1e300]
        fall, walls = self.losses(start[None])[0] - losses.min(), np.median(losses) - losses.min()
        return float(max(fall, walls / 10))

    def figures(self, thetas: Array, most_rows: int | None = None) -> dict[str, Array]:
        return {"loss": self.losses(thetas)}

    def parameters(self, thetas: Array) -> dict[str, Array]:
        return dict(zip("xy", thetas.T, strict=False))

    def _finite_beside(self, point: Array) -> Array:
        """Whether there is a value just below the point, and just above it, along each axis."""
        offsets = np.diag(np.ptp(self.bounds, axis=0)) * 1e-7
        return np.isfinite([self.losses(point - offsets), self.losses(point + offsets)])

    def can_start_at(self, point: Array) -> bool:
        if not self._finite_beside(point).any(axis=0).all():
            return False  # x^x has a value at -3, but none near it, and so no slope
        # At a cusp such as sqrt(0), the complex step gives a huge slope for an infinite one.
        return bool(abs(self.losses(point[None])[0]) < 1e100 and (np.abs(self.gradient(point)) < 1e45).all())

    def starts(self, spec: Spec) -> list[Array]:
        """The chosen start, then others round the window."""
        first = np.array(spec.start or self.start or self._some_start(), float)
        if len(first) != self.size:
            raise UsageError(f"--start needs {'X alone' if self.size == 1 else 'X,Y'} on {self.name}.")
        if not self.can_start_at(first):
            raise UsageError(
                f"{quoted(self.name)} has no finite value and slope at {typed(tuple(first.tolist()))}. "
                "Choose a --start inside its domain."
            )
        low, high = self.bounds
        random = np.random.RandomState(spec.seed)
        turns = (np.arange(spec.starts - 1) + random.rand()) / max(1, spec.starts - 1)
        ring = np.c_[np.cos(2 * np.pi * turns), np.sin(2 * np.pi * turns)]
        offsets = (
            ring * random.uniform(0.2, 0.45, (len(turns), 1)) if self.size == 2 else turns[:, None] - 0.5
        )
        spread = (low + high) / 2 + offsets * (high - low)
        spare = (point for point in self._scattered if self.can_start_at(point))
        return [first, *(point if self.can_start_at(point) else next(spare, first) for point in spread)]

    def _some_start(self) -> Array:
        """A point inside the domain and off its edge, with a slope to go down if any has one."""
        low, high = self.bounds
        shares = np.array([(0.125, 0.8), (0.875, 0.8), (0.875, 0.2), (0.125, 0.2)])
        offsets = (high - low) * (shares[:, : self.size] - 0.5)
        # A narrow well lies in a plain, so the same places are tried nearer the middle.
        usual = np.round((low + high) / 2 + np.vstack([offsets, 0.6 * offsets, 0.35 * offsets]), 12)
        too_flat: list[Array] = []
        for point in (*usual, *self._scattered):
            if self._finite_beside(point).all() and self.can_start_at(point):
                depth = self.losses(point[None])[0] - self.typical_losses.min(initial=np.inf)
                if np.abs(self.gradient(point)) @ (high - low) > max(0, 0.5 * depth):
                    return np.asarray(point)
                too_flat.append(point)
        if too_flat:
            return too_flat[0]
        raise UsageError(
            f"{quoted(self.name)} overflows or is undefined wherever it was tried. "
            "Check the formula, or give a --start inside its domain."
        )

    def pace_from(self, start: Array) -> Pace:
        """For a formula, the rate is half the largest at which a trial descent only goes down."""
        if self.pace:
            return self.pace
        span = float(np.ptp(self.bounds, axis=0).mean())
        slope = float(np.linalg.norm(self.gradient(start))) or 1.0
        rate = min(1.0, 0.4 * span / slope) if slope > 0.1 else 0.1 * span / slope
        for _ in range(12):
            path = [start]
            for _ in range(40):
                path.append(path[-1] - rate * self.gradient(path[-1]))
            losses = self.losses(np.array(path))
            if np.isfinite(losses[:10]).all() and not (np.diff(losses) > 1e-9 * abs(losses[0])).any():
                break
            rate /= 2
        return Pace(min(rate / 2, 0.1 * span / slope), span / 80)


_HIMMELBLAU = ((3, 2), (-2.805118, 3.131313), (-3.779310, -3.283186), (3.584428, -1.848127))
_RASTRIGIN = "20 + x^2 + y^2 - 10cos(2 pi x) - 10cos(2 pi y)"
_ACKLEY = "20 + e - 20exp(-0.2sqrt((x^2 + y^2)/2)) - exp((cos(2 pi x) + cos(2 pi y))/2)"
_BEALE = "(1.5 - x + xy)^2 + (2.25 - x + xy^2)^2 + (2.625 - x + xy^3)^2"
_ORIGIN = ((0, 0),)

# fmt: off
SURFACES = {surface.name: surface for surface in (
    Surface("parabola", "x^2", (-5, 5), (-4,), ((0,),), Pace(0.1, 0.3), 40),
    Surface("bowl", "x^2 + y^2", (-6, 6, -4, 4), (-5, 3), _ORIGIN, Pace(0.05, 0.2), 60),
    Surface("ravine", "0.1x^2 + 2y^2", (-6, 3, -3, 3), (-5, -2), _ORIGIN, Pace(0.4, 0.2), 60),
    Surface("saddle", "x^2 - y^2", (-4.5, 4.5, -3, 3), (-4, 0.01), (), Pace(0.04, 0.04), 70,
            {"adadelta": 1.5}),
    Surface("rosenbrock", "(1 - x)^2 + 100(y - x^2)^2", (-2, 2, -0.8, 2.2), (-1.2, 1), ((1, 1),),
            Pace(0.001, 0.02), 2000),
    Surface("beale", _BEALE, (-1, 4.4, -1.6, 2), (1, 1.5), ((3, 0.5),), Pace(0.01, 0.05), 300),
    Surface("himmelblau", "(x^2 + y - 11)^2 + (x + y^2 - 7)^2", (-6, 6, -5, 5), (-0.5, -0.5), _HIMMELBLAU,
            Pace(0.005, 0.1), 100),
    Surface("rastrigin", _RASTRIGIN, (-3, 3, -2, 2), (-2.45, 1.42), _ORIGIN, Pace(0.001, 0.02), 80),
    Surface("ackley", _ACKLEY, (-4.5, 4.5, -3, 3), (-2.55, 1.6), _ORIGIN, Pace(0.02, 0.05), 100),
)}
# fmt: on


def _typed_surface(text: str, spec: Spec) -> Surface:
    try:
        size = len(parse_formula(text).variables)
    except UsageError:
        if not re.fullmatch("[A-Za-z]{3,}", text.strip()):
            raise
        raise UsageError(
            f"There is no surface {quoted(text)}.{suggestion(text.strip(), SURFACES)} "
            f"Give a formula, or one of {', '.join(SURFACES)}."
        ) from None
    reach = max(4.0, *(1.2 * abs(value) for value in spec.start or (0,)))
    return Surface(" ".join(text.split()), text, (-reach, reach) * size, fixed_window=False)


def choose_surface(spec: Spec, replayed_start: Array | None = None) -> Surface:
    given = spec.surface
    if callable(given):
        if replayed_start is None:
            raise UsageError("A Python function can only be replayed. To descend it, write it as a formula.")
        function, window = pointwise(given, replayed_start), (-4, 4) * len(replayed_start)
        surface = Surface(name_of(given), "", window, fixed_window=False, python_function=function)
    else:
        surface = SURFACES.get(given.strip().lower()) or _typed_surface(given, spec)
    if surface.size == 1 and spec.view == "3d":
        spec.refuse(("view",), f"3d needs two variables, and {surface.name} has only {surface.variables[0]}")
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

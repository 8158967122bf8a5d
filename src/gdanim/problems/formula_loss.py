"""A FormulaLoss: the Problem of fitting a model that is written as a formula, by least squares."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from gdanim.core.arrays import Array, sample_rows, surround
from gdanim.core.dataset import Dataset
from gdanim.core.errors import UsageError
from gdanim.core.phrases import listing, quoted, readings
from gdanim.core.rates import RateGuide
from gdanim.core.work import STEP_OVERHEAD
from gdanim.languages import message
from gdanim.optimisers import Optimiser
from gdanim.optimisers.method import Curvature, Family
from gdanim.problems import curvature
from gdanim.problems.formula import NUDGE, Term
from gdanim.problems.formula.model import parse_model
from gdanim.problems.model_defaults import usual_batch_size
from gdanim.problems.surface import Surface
from gdanim.spec.settings import Spec, typed

BLOCK = 1 << 15  # numbers worked on at a time
GROUND_ROWS = 250  # past these, the landscape is of a sample
TRIAL_STARTS, MOST_TRIALS = 240, 200  # places tried for a better fit, and steps of one search
FEWEST_STEPS, MOST_STEPS = 40, 2000


class Fit(NamedTuple):
    theta: Array
    loss: float


class FormulaLoss:
    """Half the mean squared error, in the file's own units."""

    has_data = has_domain = True
    unit = 1.0
    goal = optimum = None  # it may have many dips
    remedy = message("a lower --lr, or another --start")

    def __init__(self, dataset: Dataset, spec: Spec) -> None:
        self.dataset, self.fixed, self._text = dataset, spec.set, str(spec.model)
        self.formula = parse_model(self._text, dataset.as_read.features, spec.set, spec.new_names)
        self.x, self.y = np.ascontiguousarray(dataset.x.T), dataset.y
        self.rows, self.size = len(self.y), len(self.formula.parameters)
        self.l1_penalties = np.zeros(self.size)
        self.row_cost = 5.0 + 1.5 * len(self._text)
        self.cost = self.rows * self.row_cost + STEP_OVERHEAD / 2
        self.curvature_cost = 4 * self.size * self.step_cost(self.rows)
        self.usual_batch_size = usual_batch_size(self.rows)
        self.sample = sample_rows(self.rows, GROUND_ROWS)

    # The mathematics. Parameters may come in a stack, of any shape before the last axis.

    def _predictions(self, thetas: Array, x: Array) -> Array:
        found = self.formula.function(np.moveaxis(thetas, -1, 0)[..., None], x)
        return np.broadcast_to(found, (*thetas.shape[:-1], x.shape[1]))

    def predict(self, theta: Array, inputs: Array) -> Array:
        return self._predictions(theta[None], inputs)

    def _jacobian(self, theta: Array, x: Array) -> Array:
        """Parameters by rows, by the complex step."""
        return np.asarray(
            self._predictions(theta[..., None, :] + NUDGE * 1j * np.eye(self.size), x).imag / NUDGE
        )

    def _rows(self, rows: Array | None) -> tuple[Array, Array]:
        return (self.x, self.y) if rows is None else (self.x[:, rows], self.y[rows])

    def _mean_squares(self, thetas: Array, x: Array, y: Array) -> Array:
        at_once = max(1, BLOCK // len(y))
        parts = (thetas[first : first + at_once] for first in range(0, len(thetas), at_once))
        errors = (self._predictions(part, x) - y for part in parts)
        return np.concatenate([[], *(np.einsum("pr,pr->p", each, each) for each in errors)]) / (2 * len(y))

    def losses_on(self, thetas: Array, rows: Array | None) -> Array:
        return self._mean_squares(thetas, *self._rows(rows))

    def losses(self, thetas: Array) -> Array:
        return self.losses_on(thetas, None)

    def quick_losses(self, thetas: Array) -> Array:
        return self.losses_on(thetas, self.sample)

    def value(self, theta: Array, rows: Array | None) -> float:
        return float(self.losses_on(theta[None], rows)[0])

    def gradient(self, theta: Array, rows: Array | None) -> Array:
        x, y = self._rows(rows)
        total, at_once = np.zeros(theta.shape), max(1, 4 * BLOCK // theta.size)
        for first in range(0, len(y), at_once):
            some = slice(first, first + at_once)
            errors = self._predictions(theta, x[:, some]) - y[some]
            total += (self._jacobian(theta, x[:, some]) * errors[..., None, :]).sum(-1)
        return total / len(y)

    def curvature(self, theta: Array) -> Curvature:
        """Parameters in the file's units may differ by many powers of ten, so each has its own nudge."""
        nudges = 1e-4 * np.where(theta == 0, 1e-2, np.abs(theta))
        slopes = self.gradient(theta + np.multiply.outer([1, -1, 2, -2], np.diag(nudges)), None)
        hessian = (8 * (slopes[0] - slopes[1]) - (slopes[2] - slopes[3])) / (12 * nudges[:, None])
        return curvature.of_matrix(hessian, 1e-22)

    def fit_from(self, theta: Array, rows: Array | None = None) -> Fit:
        """The bottom of the dip that holds this point, by the method of Levenberg and Marquardt."""
        (x, y), loss, damping = self._rows(rows), self.value(theta, rows), 1e-3
        for _ in range(MOST_TRIALS):
            jacobian = self._jacobian(theta, x)
            slope, gram = jacobian @ (self._predictions(theta, x) - y), jacobian @ jacobian.T
            if not (np.isfinite(gram).all() and np.isfinite(slope).all()):
                break
            unit = np.sqrt(gram.diagonal()) + 1e-150
            values, directions = np.linalg.eigh(gram / np.outer(unit, unit))
            dampings = damping * 10.0 ** np.arange(-2, 7)
            tried = (
                theta
                - ((slope / unit) @ directions / (values.clip(0) + dampings[:, None])) @ directions.T / unit
            )
            losses = np.nan_to_num(self.losses_on(tried, rows), nan=np.inf)
            best = int(losses.argmin())
            if not losses[best] < loss * (1 - 1e-13):
                break
            theta, loss, damping = tried[best], float(losses[best]), max(1e-14, dampings[best])
        return Fit(theta, loss)

    # To plan a run.

    def starts(self, spec: Spec) -> list[Array]:
        """The chosen start, and then others round it."""
        names = self.formula.parameters
        if spec.start and len(spec.start) != self.size:
            raise UsageError(f"--start needs a number for each of {listing(names)}, in that order.")
        random = np.random.RandomState(spec.seed)
        first = np.array(spec.start or self._usual_start, float)
        if not self._can_start_at(first):
            raise UsageError(
                f"The model {quoted(self._text)} has no finite loss and slope at "
                f"{typed(tuple(first.tolist()))}. Choose a --start for {listing(names)}."
            )
        if spec.starts == 1:
            return [first]
        low, high = self._round(first)
        others = (random.uniform(low, high) for _ in range(50 * spec.starts))
        usable = (theta for theta in others if self._can_start_at(theta))
        return [first, *(next(usable, first) for _ in range(spec.starts - 1))]

    @cached_property
    def _usual_start(self) -> tuple[float, ...]:
        """Ones, as is usual. If the best fit is on another scale or in another dip, part of the way there."""
        ones, random = np.ones(self.size), np.random.RandomState(0)
        scales = np.array([1, *(np.abs(each).max() or 1 for each in (self.y, *self.x))])
        sizes = random.choice([*scales, *(1 / scales)], (TRIAL_STARTS, self.size))
        trials = sizes * random.uniform(0.1, 1.5, sizes.shape)
        nearest, best = (
            self._nearest_and_best(ones) if self._can_start_at(ones) else (None, Fit(ones, np.inf))
        )
        best = min(
            [best, *(fit for fit in self._fits_from(trials) if fit.loss < 0.99 * best.loss)],
            key=lambda fit: fit.loss,
        )
        if (
            nearest
            and nearest.loss <= 1.01 * best.loss
            and np.abs(np.log10(np.abs(best.theta) + 1e-300)).max() < 1.3
        ):
            return tuple(ones)
        for share in (0.5, 0.75, 0.9, 0.97):
            start = np.array([float(f"{share * each:.{2 if share < 0.9 else 3}g}") for each in best.theta])
            if (
                self._can_start_at(start)
                and self.fit_from(start, self.sample).loss <= 1.01 * best.loss + 1e-25
            ):
                return tuple(start)
        return tuple(ones)

    def _fits_from(self, trials: Array) -> list[Fit]:
        """From the few that fit best as they are."""
        best = np.argsort(np.nan_to_num(self.quick_losses(trials), nan=np.inf))[:3]
        return [self.fit_from(each, self.sample) for each in trials[best]]

    def _can_start_at(self, theta: Array) -> bool:
        return bool(self.value(theta, None) < 1e100 and (np.abs(self.gradient(theta, None)) < 1e45).all())

    @cached_property
    def _fits(self) -> dict[bytes, tuple[Fit, Fit]]:
        return {}

    def _nearest_and_best(self, start: Array) -> tuple[Fit, Fit]:
        """On the sample: the dip that the start is in, and the lowest that other tries near it find."""
        if (key := start.tobytes()) not in self._fits:
            nearest = self.fit_from(start, self.sample)
            factors = np.random.RandomState(0).uniform(-0.5, 2, (TRIAL_STARTS, self.size))
            fits = [nearest, *self._fits_from(factors * np.where(start == 0, 1, start))]
            lowest = min(fit.loss for fit in fits if fit.loss >= 0)
            tied = [fit for fit in fits if fit.loss <= lowest * (1 + 1e-6) + 1e-25]
            self._fits[key] = nearest, min(tied, key=lambda fit: float(np.linalg.norm(fit.theta - start)))
        return self._fits[key]

    def _round(self, start: Array) -> Array:
        """Corners of a box that holds the start, and the fits that lie at a sane distance."""
        points = np.array([start, *(fit.theta for fit in self._nearest_and_best(start))])
        points = points[(np.abs(points) < 1e3 * (1 + np.abs(start))).all(1)]
        room = np.maximum(0.4 * np.ptp(points, axis=0), 0.25 * np.abs(points).max(0))
        return surround(np.vstack([points - room, points + room]), 0.0)

    def _guide(self, start: Array, batch_size: int) -> tuple[RateGuide, float]:
        """Rates, from the curvature at the start and at its dip, and the least curvature there."""
        end, x = self._nearest_and_best(start)[0].theta, self.x[:, self.sample]
        stiffest, flattest = 1e-300, 0.0
        for theta in (start, end):
            jacobian = np.nan_to_num(self._jacobian(theta, x), posinf=0, neginf=0).clip(-1e100, 1e100)
            values = np.linalg.eigvalsh(jacobian @ jacobian.T / x.shape[1])
            noise = np.square(jacobian).sum(0).max() / batch_size if batch_size < self.rows else 0
            stiffest, flattest = max(stiffest, values[-1] + noise), values[0]
        stride = 0.02 * float(np.ptp(self._round(start), axis=0).min())
        share = 0.2 if flattest > stiffest / 20 else 0.8  # a round bowl would be crossed too soon to be seen
        return RateGuide(share / stiffest, stride, 1 / stiffest), float(flattest)

    def default_rate(self, optimiser: Optimiser, start: Array, batch_size: int) -> float:
        return optimiser.default_rate(self._guide(start, batch_size)[0])

    def preset_momentum(self, optimiser: Optimiser) -> None:
        return None

    def default_steps(self, optimiser: Optimiser, start: Array, batch_size: int) -> int:
        """Until the flattest direction has had time to settle."""
        guide, flattest = self._guide(start, batch_size)
        least = FEWEST_STEPS * (1 if optimiser.family is Family.PLAIN and batch_size == self.rows else 5)
        return int(float(f"{np.clip(6 / max(guide.rate * flattest, 1e-9), least, MOST_STEPS):.1g}"))

    def step_cost(self, batch_size: int) -> float:
        return 3 * STEP_OVERHEAD + batch_size * self.row_cost * (1 + 4 * self.size)

    # To judge it, and to report it.

    def relief(self, start: Array, loss: float) -> float:
        return loss

    def figures(self, thetas: Array, most_rows: int | None = None) -> dict[str, Array]:
        figures = {"loss": self.losses_on(thetas, sample_rows(self.rows, most_rows) if most_rows else None)}
        if len(self.dataset.test_y):
            figures["test_loss"] = self._mean_squares(thetas, self.dataset.test_x.T, self.dataset.test_y)
        return figures

    def parameters(self, thetas: Array) -> dict[str, Array]:
        return dict(zip(self.formula.parameters, thetas.T, strict=True))

    @property
    def description(self) -> tuple[str, str]:
        return "model", " ".join(self._text.split())

    def describe(self, theta: Array) -> str:
        figures = readings({name: values[0] for name, values in self.figures(theta[None]).items()})
        fitted = (f"{name} = {value:.6g}" for name, value in zip(self.formula.parameters, theta, strict=True))
        return f"{figures} at {', '.join(fitted)}"

    def minimum_near(self, theta: Array) -> None:
        return None

    def surface(self, start: Array, window: tuple[float, ...] | None) -> "LossSurface":
        """For one or two parameters."""
        edges = window or tuple(self._round(start).T.ravel().tolist())
        return LossSurface(self._text, "", edges, fixed_window=bool(window), loss=self)


@dataclass(frozen=True, eq=False, kw_only=True)
class LossSurface(Surface):
    """The loss of one or two parameters as a surface, so that it is framed and surveyed like one."""

    loss: FormulaLoss

    @property
    def sampled_rows(self) -> int | None:
        return GROUND_ROWS if self.loss.rows > GROUND_ROWS else None

    @property
    def variables(self) -> tuple[str, ...]:
        return self.loss.formula.symbols

    @property
    def survey_points(self) -> int:
        return 0 if self.sampled_rows else 14_000

    @property
    def resolution(self) -> int:
        return 140 if self.loss.rows <= 60 else 90

    @cached_property
    def function(self) -> Term:
        def at(x: Any, y: Any) -> Any:
            points = np.stack(np.broadcast_arrays(x, y)[: self.size], -1)
            return self.loss.quick_losses(points.reshape(-1, self.size)).reshape(points.shape[:-1])

        return at

    def gradient(self, theta: Array, rows: Array | None = None) -> Array:
        return self.loss.gradient(theta, self.loss.sample)

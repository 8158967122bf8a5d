"""Ridge regression in closed form for a range of λ, through one SVD."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gdanim.arrays import Array
from gdanim.dataset import Dataset
from gdanim.problems.design import Design
from gdanim.progress import Progress, no_progress
from gdanim.recording.ridge import RidgeRecording
from gdanim.runs.result import Line
from gdanim.spec.job import Job

SWEEP_STEPS = 300
RESAMPLES = 12
RESAMPLE_NOISE = 0.05  # of a feature's deviation


class Ridge:
    """With centred X = U diag(s) Pᵀ and γ = s², the solution is P diag(s / (γ + λ)) Uᵀy."""

    def __init__(self, x: Array, y: Array, magnitude: float = 0.0) -> None:
        """`magnitude` is the norm of X before centring, which sets the size of its rounding errors."""
        rows, features = x.shape
        u, s, self.directions = np.linalg.svd(x - x.mean(0), full_matrices=rows < features)
        noise = np.finfo(float).eps * (max(rows, features) * s[0] + 4 * magnitude)
        s[s <= noise] = 0
        s[rows - 1 :] = 0  # centring takes one dimension away
        self.gammas = np.pad(s**2, (0, features - len(s)))
        self.pull = np.pad(s * ((y - y.mean()) @ u), (0, features - len(s)))  # PᵀXᵀy

    @property
    def singular(self) -> bool:
        return bool(self.gammas[-1] == 0)

    def coordinates(self, lambdas: Array) -> Array:
        """The solutions along the eigenvectors. A flat direction gets 0: the minimum-norm solution."""
        lifted = self.gammas + lambdas[:, None]
        return np.asarray(self.pull / np.where(lifted > 0, lifted, 1))

    def weights(self, lambdas: Array) -> Array:
        return np.asarray(self.coordinates(lambdas) @ self.directions)

    def conditions(self, lambdas: Array) -> Array:
        smallest = self.gammas[-1] + lambdas
        return np.where(
            smallest > 0, (self.gammas[0] + lambdas) / np.where(smallest > 0, smallest, 1), np.inf
        )

    def natural_range(self) -> tuple[float, float]:
        """From where λ hardly matters to where it outweighs the largest eigenvalue."""
        low = self.gammas[self.gammas > 0][-1] / 100
        low = min(low, self.gammas[0] / 1e4) if self.singular else low
        return 10.0 ** np.floor(np.log10(low)), 10.0 ** np.round(np.log10(self.gammas[0]))


@dataclass(frozen=True, eq=False)
class RidgePath:
    dataset: Dataset
    design: Design
    scaled: bool
    ridge: Ridge
    lambdas: Array
    seed: int

    @property
    def last_time(self) -> int:
        return len(self.lambdas) - 1

    def keeping(self, times: Sequence[int | None]) -> "RidgePath":
        """Every λ is kept already."""
        return self

    def table(self, progress: Progress = no_progress) -> dict[str, Array]:
        w = self.ridge.weights(self.lambdas) / self.design.deviation[:, 0]
        return {
            "lambda": self.lambdas,
            **{f"w{number}": column for number, column in enumerate(w.T, 1)},
            "b": self.dataset.y.mean() - w @ self.dataset.x.mean(0),
            "condition": self.ridge.conditions(self.lambdas),
        }

    def table_notes(self) -> list[Line]:
        return []

    def summary(self) -> list[Line]:
        lambdas, gammas = self.lambdas, self.ridge.gammas
        conditions = self.ridge.conditions(lambdas)
        lines = [("model", f"Ridge regression, {'standardised' if self.scaled else 'unscaled'}")]
        if conditions[0] == np.inf:
            rank = f"rank {np.count_nonzero(gammas)} of {len(gammas)}"
            lines.append(
                ("result", f"no unique solution at lambda 0 ({rank}); the numbers give the minimum-norm one")
            )
        ends = (f"{conditions[at]:.4g} at lambda {lambdas[at]:g}" for at in sorted({0, len(lambdas) - 1}))
        return [*lines, ("result", f"condition number {', '.join(ends)}")]

    def recording(self) -> RidgeRecording:
        ridge, neighbours = self.ridge, self.lambdas
        if len(neighbours) == 1:
            neighbours = np.union1d(neighbours, np.geomspace(*ridge.natural_range(), 100))
        return RidgeRecording(
            dataset=self.dataset,
            scaled=self.scaled,
            deviations=self.design.deviation[:, 0],
            gammas=ridge.gammas,
            directions=ridge.directions,
            lambdas=self.lambdas,
            table=self.table(),
            weights=ridge.weights(self.lambdas),
            path_lambdas=neighbours,
            path_weights=ridge.weights(neighbours),
            resamples=self.resamples,
            resampled_rows=self.resampled_rows,
            resample_noise=self.resample_noise,
        )

    @property
    def resample_noise(self) -> float:
        return RESAMPLE_NOISE if self.ridge.singular else 0.0

    @property
    def resampled_rows(self) -> int:
        rows, features = self.dataset.x.shape
        return min(rows, max(2 * features, min(20_000, int(1e8 / features**2))))

    @cached_property
    def resamples(self) -> Array:
        """Weights for bootstrap resamples: (resamples, lambdas, features).

        Redrawn rows of a singular X are singular in the same way, and their minimum-norm solutions would
        look steady. A little measurement noise shows how unsteady they are.
        """
        random = np.random.RandomState(self.seed)
        x, y = self.design.inputs.T, self.dataset.y
        count = self.resampled_rows
        noise = self.resample_noise * x.std(0)
        solutions = []
        for _ in range(RESAMPLES if x.shape[1] <= 300 else 4):
            rows = random.randint(len(y), size=count)
            redrawn = x[rows] + noise * random.randn(count, x.shape[1])
            solutions.append(Ridge(redrawn, y[rows]).weights(self.lambdas * count / len(y)))
        return np.array(solutions)


def solve(job: Job, dataset: Dataset, progress: Progress) -> RidgePath:
    spec = job.spec
    scaled = spec.scale is not False
    design = Design(dataset.x, 1, scaled)
    magnitude = float(np.linalg.norm(np.linalg.norm(dataset.x, axis=0) / design.deviation[:, 0]))
    ridge = Ridge(design.inputs.T, dataset.y, magnitude)
    low, high = ridge.natural_range()
    first, last = spec.lambda_ or (0.0, high)
    if first == last:
        lambdas = np.array([first])
    elif first == 0:
        lambdas = np.append(0, np.geomspace(min(low, last / 1000), last, SWEEP_STEPS))
    else:
        lambdas = np.geomspace(first, last, SWEEP_STEPS + 1)
    return RidgePath(dataset, design, scaled, ridge, lambdas, spec.seed)

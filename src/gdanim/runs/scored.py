"""A recorded run with its true figures, which are worked out only for the steps that are wanted."""

from collections.abc import Sequence

import numpy as np

from gdanim.arrays import Array, front_loaded
from gdanim.capture.learner import Examples
from gdanim.capture.recorder import Captured
from gdanim.errors import UsageError
from gdanim.phrases import quoted
from gdanim.progress import Progress
from gdanim.recording.fate import Outcome
from gdanim.runs.run import OUT_OF_SIGHT
from gdanim.runs.verdict import judge

FEWEST_STEPS, MOST_STEPS = 48, 400
FUNCTION_COST = 5e6  # rough nanoseconds. A guess, as nothing is known of a bare function


class Scored:
    def __init__(self, label: str, captured: Captured, work: float, progress: Progress) -> None:
        """`work` is for its curve, in rough nanoseconds."""
        self.label, self.learner, self.rates = label, captured.learner, captured.rates
        self.snapshots, self._progress = captured.snapshots, progress
        self.task = task = self.learner.task
        self.cost = FUNCTION_COST
        if task:
            self.cost = task.row_cost * len(task.training.y) + max(
                each.size for each in self.snapshots.values()
            )
        self._known: dict[int, dict[str, float]] = {}

        self.kept = np.array(list(self.snapshots))
        finite = self._finite_count()
        if not finite:
            raise UsageError(f"The run {quoted(label)} has no finite loss where it starts.")
        self.length, self.kept = int(self.kept[-1]), self.kept[:finite]
        self.show(
            self.kept[front_loaded(finite - 1, int(np.clip(work / self.cost, FEWEST_STEPS, MOST_STEPS)))]
        )
        self._cut_short = finite < len(self.snapshots)
        losses = self.figures["loss"]
        rises = (losses - losses[0]) / (abs(losses[0]) or 1)
        cut_short = Outcome.DIVERGED if self._cut_short else None
        self.fate = judge(self.steps, rises, cut_short) if len(rises) > 1 or cut_short else None
        if self.fate and self.fate.outcome is Outcome.RAN_OFF:
            self.fate = None  # a loss of the user's may start near 0, and fall as far as it likes
        if self.fate and (gone := ~(rises < OUT_OF_SIGHT)).any():
            self.show(self.steps[: gone.argmax() + 1])

    def _finite_count(self) -> int:
        """How many kept steps come before the loss has no value, which is then taken to last."""
        low, high = 0, len(self.kept)
        middle = high - 1
        while low < high:
            is_finite = np.isfinite(self._figures_at(int(self.kept[middle]))["loss"])
            low, high = (middle + 1, high) if is_finite else (low, middle)
            middle = (low + high) // 2
        return low

    def show(self, steps: Array) -> None:
        """Choose the steps of the picture."""
        self.steps, self.figures = steps, self.figures_at(steps.tolist())

    @property
    def calm(self) -> int:
        return max(1, int(np.searchsorted(self.steps, self.fate.step))) if self.fate else len(self.steps)

    def rates_at(self, steps: Array) -> Array:
        return np.array([self.rates[step] for step in steps.tolist()])

    def state(self, step: int) -> Array:
        return self.learner.padded(self.snapshots[step].read())

    def loss_of(self, state: Array) -> float:
        return self.learner.judge(state, self.task.training if self.task else None)[0]

    def _measured(self, state: Array, examples: Examples | None) -> dict[str, float]:
        loss, scores = self.learner.judge(state, examples)
        if not (self.task and self.task.classes and examples and scores is not None):
            return {"loss": loss}
        chosen = scores.argmax(0) if len(scores) > 1 else scores[0] > 0
        return {"loss": loss, "accuracy": float((chosen == self.learner.targets(examples)).mean())}

    def _figures_at(self, step: int) -> dict[str, float]:
        if step not in self._known:
            state = self.state(step)
            if not np.isfinite(state).all():
                return {"loss": np.nan}
            figures = self._measured(state, self.task.training if self.task else None)
            if self.task and self.task.test:
                figures |= {f"test_{name}": at for name, at in self._measured(state, self.task.test).items()}
            self._known[step] = figures
        return self._known[step]

    def figures_at(self, steps: Sequence[int]) -> dict[str, Array]:
        rows: list[dict[str, float]] = []
        for step in steps:
            self._progress("Scoring", len(rows), len(steps))
            rows.append(self._figures_at(step))
        return {name: np.array([row.get(name, np.nan) for row in rows]) for name in rows[0]}

"""A Run: one descent, with its verdict and all that is kept to show it."""

from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice

import numpy as np

from gdanim.core.arrays import Array, front_loaded
from gdanim.core.explanation import Explanation
from gdanim.problems.problem import Problem
from gdanim.recording.verdict import Verdict, count_before, count_in_sight
from gdanim.training.loop import Descent, Step, Tape, Training
from gdanim.training.trajectory import Trajectory
from gdanim.training.verdict import ending_of, failure_of

KEPT_STEPS = 2000
KEPT_NUMBERS = 4_000_000  # a large network keeps fewer steps
VECTORS_EXPLAINED = 7  # that are kept of a step with its Explanation
MOST_RINGED = 256  # rows of a batch, past which the picture does not mark them
OVERFLOW = 1e100  # squares of anything below this are still finite


@dataclass(frozen=True, eq=False)
class Run(Trajectory):
    start_number: int | None = None
    batches: Mapping[int, Array] = field(default_factory=dict)  # by step
    explanations: Mapping[int, Explanation] = field(default_factory=dict)  # likewise, for --explain
    step_log: Array | None = None  # each step's rate and evaluations so far, where the method decides them
    tape: Tape = field(default_factory=list)
    whole_path: Array | None = None  # every step of a replayed path
    named: bool = False  # the user chose the label
    colour: str | None = None  # likewise

    def keeping(self, wanted: Collection[int]) -> "Run":
        steps = np.union1d(self.steps, [step for step in wanted if step < self.steps[-1]]).astype(int)
        if len(steps) == len(self.steps):
            return self
        if self.whole_path is not None:
            return replace(self, steps=steps, thetas=self.whole_path[steps])
        assert self.training
        again = train_run(
            self.label,
            self.problem,
            self.training,
            self.thetas[0],
            start_number=self.start_number,
            also_keep=wanted,
            explain=bool(self.explanations),
            tape=self.tape,
        )
        return replace(again, named=self.named, colour=self.colour)

    def thetas_at(self, steps: Array) -> Iterator[Array]:
        """One at a time, as there may be more of them than could be kept."""
        if np.isin(steps, self.steps).all():
            yield from self.thetas[self.steps.searchsorted(steps)]
            return
        assert self.training
        yield self.thetas[0]
        wanted = set(steps.tolist())
        descent = Descent(self.problem, self.training, self.thetas[0], tape=self.tape)
        yield from (step.theta for step in islice(descent, int(steps[-1])) if step.number in wanted)

    @property
    def name(self) -> str:
        return self.label if self.start_number is None else f"{self.label} start {self.start_number}"

    @property
    def length(self) -> int:
        return self.training.last_step if self.training and not self.stopped else int(self.steps[-1])

    @property
    def samples(self) -> Array:
        assert self.training
        return np.asarray(self.training.samples_after(self.steps))

    def times(self, clock: str) -> Array:
        return self.samples if clock == "samples" else self.steps

    def rates_at(self, steps: Array) -> Array:
        """The size of the step that led to each. Step 0 has none."""
        if self.step_log is not None:
            return np.asarray(self.step_log[steps, 0])
        training = self.training
        return np.array([training.rate_at(step) if training and step else np.nan for step in steps.tolist()])

    def evaluations_at(self, steps: Array) -> Array:
        return steps if self.step_log is None else self.step_log[steps, 1].astype(int)

    @cached_property
    def failure(self) -> Verdict | None:
        return failure_of(self)

    @cached_property
    def verdict(self) -> Verdict | None:
        return self.failure or ending_of(self)

    @property
    def before_failure(self) -> int:
        """How many kept steps come before any failure. Views are fitted to these."""
        return count_before(self.failure, self.steps)

    @cached_property
    def inliers(self) -> Array:
        """Which kept steps a view should hold: those before any failure, less any brief flight far off."""
        sound = self.thetas[: self.before_failure]
        centre = np.median(sound[:: 1 + sound.size // 50_000], 0)  # of all of a network's, it would be slow
        distances = np.linalg.norm(sound - centre, axis=1)
        usual = max(distances[0], distances[-1], np.sort(distances)[int(0.9 * (len(sound) - 1))])
        return np.flatnonzero(distances <= 10 * usual) if usual else np.arange(len(sound))

    @cached_property
    def visible_count(self) -> int:
        """How many kept steps are worth showing."""
        return count_in_sight(self.failure, self.checks[0], np.abs(self.rises))


def most_kept(problem: Problem, vectors_per_step: int = 1) -> int:
    return min(KEPT_STEPS, int(KEPT_NUMBERS / (1.25 * vectors_per_step * problem.size)))


def kept_steps(last: int, most: int) -> Array:
    """The verdict needs the whole of the last step, so the one before it is among them."""
    return np.union1d(front_loaded(last, most), [max(0, last - 1)])


class _Kept:
    """What is kept of one pass of a descent."""

    def __init__(self, training: Training, start: Array) -> None:
        self.steps, self.thetas = [0], [start]
        self.batches: dict[int, Array] = {}
        self.explanations: dict[int, Explanation] = {}
        self.step_log = [(np.nan, 0)] if training.finds_own_rate or training.is_users_rule else []
        self.reached, self.overflowed = 0, False

    def follow(self, steps: Iterable[Step], wanted: Container[int], advance: Callable[[int], None]) -> None:
        for step in steps:
            # The length is quicker to find, and bounds every entry.
            if not (step.theta.dot(step.theta) < OVERFLOW or np.abs(step.theta).max() < OVERFLOW):
                self.overflowed = True
                return
            self.reached = step.number
            if self.step_log:
                self.step_log.append((step.rate, step.evaluations))
            if step.number in wanted:
                advance(step.number - self.steps[-1])
                self._keep(step)

    def _keep(self, step: Step) -> None:
        self.steps.append(step.number)
        self.thetas.append(step.theta)
        if step.rows is not None and len(step.rows) <= MOST_RINGED:
            self.batches[step.number] = step.rows.copy()
        if step.explanation:
            self.explanations[step.number] = step.explanation

    def ends_outside_domain(self, problem: Problem) -> bool:
        if not problem.has_domain or self.reached != self.steps[-1]:
            return False
        return not np.isfinite(problem.losses(self.thetas[-1][None])[0])


def train_run(
    label: str,
    problem: Problem,
    training: Training,
    start: Array,
    *,
    start_number: int | None = None,
    also_keep: Collection[int] = (),
    explain: bool = False,
    tape: Tape | None = None,
    advance: Callable[[int], None] = lambda steps: None,
) -> Run:
    """Train, keeping some of the steps. A run ends at its last step whose numbers are finite.

    The kept steps are spread over the whole run. So one that ends early is taken again, to its real end.
    """
    last, stopped, overflowed = training.last_step, False, False
    most = most_kept(problem, VECTORS_EXPLAINED if explain else 1)
    tape = tape or []
    while True:
        wanted = {*kept_steps(last, most).tolist(), *also_keep}
        descent = Descent(problem, training, start, wanted if explain else (), tape)
        kept = _Kept(training, start)
        kept.follow(islice(descent, last), wanted, advance)
        stopped, overflowed = stopped or descent.stopped, overflowed or kept.overflowed
        has_every_step = len(kept.steps) == kept.reached + 1
        if kept.ends_outside_domain(problem):
            last, overflowed = kept.reached - 1, True
        elif kept.reached < last and not has_every_step:
            last = kept.reached
        else:
            break
    return Run(
        label,
        problem,
        np.array(kept.steps),
        np.array(kept.thetas),
        training,
        start_number,
        kept.batches,
        kept.explanations,
        overflowed=overflowed,
        stopped=stopped and not overflowed,
        tape=tape,
        step_log=np.array(kept.step_log) if kept.step_log else None,
    )

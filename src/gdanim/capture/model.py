"""Any weights with any objective, as a Learner. The user's own functions do the scoring."""

import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from gdanim.capture.batches import Batch, Data, joined
from gdanim.capture.learner import Examples, Layout, Task, Weights, affordable_rows, column_names, target_name
from gdanim.capture.outputs import Reading
from gdanim.capture.trees import as_array, copied, leaves, like
from gdanim.core.arrays import Array, sample_rows
from gdanim.core.errors import UsageError
from gdanim.core.work import PASS_WORK
from gdanim.languages import message
from gdanim.problems.curvature import largest_eigenvalue

FEW_ROWS = 8
SHAKE = 0.2  # of the weights' deviation
ACROSS_DEVICES = 5e-3  # a GPU may multiply in less than single precision

Function = Callable[[Any, Any], Any]  # of the model and a batch


@dataclass(frozen=True)
class Functions:
    objective: Function
    predict: Function | None = None  # of the model and a batch's inputs
    metrics: Mapping[str, Function] = field(default_factory=dict)


def agree(these: Array, those: Array, tolerance: float) -> bool:
    """To within that share of the largest."""
    if these.shape != those.shape:
        return False
    size = np.abs(these[np.isfinite(these)]).max(initial=0)
    return bool(np.allclose(these, those, 0, tolerance * size, equal_nan=True))


def is_table(examples: Examples) -> bool:
    return examples.x is not None and examples.x.ndim <= 2 and examples.x.dtype.kind == "f"


class Model:
    call = "objective(model, batch)"

    def __init__(self, weights: Weights, data: Data, test: Data | None, functions: Functions) -> None:
        self.weights, self._data, self._functions = weights, (data, test), functions
        self.caption = weights.caption or message("A model")
        self.statistics, self.filter_axis = weights.statistics, weights.filter_axis
        self.metric_names = tuple(functions.metrics)
        self._task: Task | None = None
        self._reading = Reading(comparable=False)
        self._try_out()

    def _try_out(self) -> None:
        """Before training starts, so that a mistake costs nothing."""
        for data in filter(None, reversed(self._data)):
            self._probe = data.read(1)[0]
            self._run(None, partial(self._mean, self._functions.objective, self._probe), "a batch")
            self._metrics(None, self._probe)

    @property
    def layout(self) -> Layout:
        return self.weights.layout

    @property
    def state_bytes(self) -> int:
        return self.weights.state_bytes

    def note(self) -> None:
        self.weights.note()

    def noted(self) -> Array | None:
        return self.weights.noted()

    def padded(self, state: Array) -> Array:
        return self.weights.padded(state)

    def release(self) -> None:
        pass

    def lend[Value](self, state: Array, use: Callable[[Any], Value]) -> Value:
        return self.weights.evaluate(state, lambda: use(self.weights.model))

    def _run[Value](
        self, state: Array | None, work: Callable[[], Value], rows: str, seed: int = 0, call: str = ""
    ) -> Value:
        try:
            return self.weights.evaluate(state, work, seed=seed)
        except UsageError:
            raise
        except Exception as error:
            raise UsageError(
                f"{call or self.call} failed on {rows} with {type(error).__name__}: {error}"
            ) from error

    def _given(self, batch: Batch) -> Any:
        return copied(batch.whole, self.weights.device)

    def _called(self, function: Function, given: Any) -> Any:
        if torch := sys.modules.get("torch"):
            torch.set_grad_enabled(True)  # it may use autograd. The Guard puts this back
        return function(self.weights.model, given)

    def _mean(self, function: Function, batches: Sequence[Batch]) -> float:
        """Weighted by their rows."""
        values = []
        for batch in batches:
            value = self._called(function, self._given(batch))
            if isinstance(value, tuple | list | Mapping | None):
                raise TypeError(f"it must return one number, not {type(value).__name__}")
            values.append(float(as_array(value).mean()))
        return float(np.average(values, weights=[batch.rows for batch in batches]))

    def _metrics(self, state: Array | None, batches: Sequence[Batch]) -> dict[str, float]:
        return {
            name: self._run(
                state, partial(self._mean, function, batches), "the data", call=f"The metric {name}"
            )
            for name, function in self._functions.metrics.items()
        }

    def _batches(self, examples: Examples) -> Sequence[Batch]:
        return examples.batches

    def metrics(self, state: Array, examples: Examples) -> dict[str, float]:
        return self._metrics(state, self._batches(examples))

    def _witnessed(self) -> dict[str, Callable[[], Array]]:
        """What gives each of the figures that a noted state must give again."""
        return {"objective": lambda: np.array([self._mean(self._functions.objective, self._probe)])}

    def witness(self) -> Callable[[Array], str] | None:
        works, device = self._witnessed(), self.weights.device
        try:
            figures = {part: self.weights.evaluate(None, work) for part, work in works.items()}
        except Exception:  # it must not end the user's training, and replay will meet it again
            return None

        def difference(state: Array) -> str:
            moved = self.weights.device != device  # as Lightning's is after fit, with other random numbers
            tolerance = max(self.weights.precision, moved * ACROSS_DEVICES)
            for part, work in works.items():
                now = self._run(state, work, "a few rows")
                if not agree(figures[part], now, tolerance) and (
                    not moved or agree(now, self._run(state, work, "a few rows", seed=1), 1e-6)
                ):
                    return part
            return ""

        return difference if works else None

    def task(self, start: Array) -> Task:
        """The start is shaken for the trials, as a layer of zeros would pass any of them."""
        if not self._task:
            state = self.padded(start).copy()
            weights = state[self.statistics :]
            shake = SHAKE * weights.std() or SHAKE / 2
            weights += shake * np.random.default_rng(0).standard_normal(len(weights), np.float32)
            self._task = self._study(state)
        return self._task

    def _study(self, state: Array) -> Task:
        few = self._probe[0]
        work = partial(self._mean, self._functions.objective, [few])
        loss, again = (np.array(self._run(state, work, "a batch", seed)) for seed in (0, 1))
        self._row_cost, self._batch_cost = self._cost(state, work, few.rows)
        numbers = sum(np.prod(getattr(leaf, "shape", ())) for leaf in leaves(few.whole).values())
        training, test = self._read(state, affordable_rows(self._row_cost, 1 + int(numbers) // few.rows, 32))
        if training.y.size and (not test or test.y.size):
            self._reading = self._read_predictions(state, few, training.y)
        is_random = not agree(loss, again, self.weights.precision)
        has_rows_apart = self._reading.comparable and is_table(training) and self._has_rows_apart(state, few)
        return self._as_task(training, test, has_rows_apart, is_random)

    def _cost(self, state: Array, work: Callable[[], object], rows: int) -> tuple[float, float]:
        return self._run(state, partial(self.weights.cost, work, rows), "a batch")

    def _read(self, state: Array, most: int) -> tuple[Examples, Examples | None]:
        given, held_out = self._data
        training = self._examples(state, *given.read(most))
        return training, self._examples(state, *held_out.read(most)) if held_out else None

    def _as_task(
        self, training: Examples, test: Examples | None, has_boundary: bool, is_random: bool
    ) -> Task:
        given_x, given_y = self._data[0].pair or (None, None)
        return Task(
            training,
            test,
            self._row_cost + self._batch_cost * len(training.batches) / len(training.y),
            self._reading.classes,
            column_names(given_x, training.x[0].size) if has_boundary else (),
            target_name(given_y),
            self._reading.comparable,
            is_random,
        )

    def _scaled(self, state: Array, factor: float) -> Array:
        """With weights so many times as large."""
        return np.append(state[: self.statistics], factor * state[self.statistics :])

    def _examples(self, state: Array, batches: list[Batch], total: int) -> Examples:
        most = max(FEW_ROWS, int(4 * PASS_WORK / (self._batch_cost + 1)))
        batches = [batches[index] for index in sample_rows(len(batches), most)]
        x, y = None, joined([each.y for each in batches], batches)
        if all(hasattr(each.x, "__array__") for each in batches):
            x = joined([as_array(each.x) for each in batches], batches)
        if y is None:  # sequences of several lengths, which no panel shows
            y = np.empty((sum(each.rows for each in batches), 0))
        return Examples(x, y, total, tuple(batches))

    def _predictions(self, x: Any) -> Array:
        predict = self._functions.predict or (lambda model, x: model(x))
        return as_array(self._called(predict, copied(x, self.weights.device)))

    def _predicted(self, state: Array, x: Any) -> Array:
        return self._run(state, partial(self._predictions, x), "the data", call="predict(model, x)")

    def _has_rows_apart(self, state: Array, batch: Batch) -> bool:
        """Only then can it be asked about a grid of made-up rows."""
        with suppress(UsageError):
            half = like(batch.x, as_array(batch.x)[: 1 + batch.rows // 2])
            outputs = self._predicted(state, half)
            return agree(self._predicted(state, batch.x)[: len(half)], outputs, self.weights.precision)
        return False

    def _loss_of_outputs(self, state: Array, batch: Batch, outputs: Array, y: Array) -> float:
        """What the objective would be if the model gave these, or NaN. A hook stands in for the model."""
        trial = batch._replace(whole=type(batch.whole)([batch.x, like(batch.whole[1], y)]))

        def work() -> float:
            with self.weights.model.register_forward_hook(lambda model, x, own: like(own, outputs)):
                return self._mean(self._functions.objective, [trial])

        try:
            return self.weights.evaluate(state, work)
        except Exception:  # such as for a probability above 1
            return np.nan

    def _read_predictions(self, state: Array, batch: Batch, all_y: Array) -> Reading:
        def outputs_times(factor: float) -> Array:
            return self._predicted(self._scaled(state, factor), batch.x)

        if self._functions.predict:
            outputs = outputs_times(1)
            if joined([outputs], [batch]) is None:
                raise UsageError(
                    f"predict must give a row for each of {batch.rows} rows, not {outputs.shape}."
                )
            return Reading.declared(outputs, all_y, outputs_times)
        with suppress(Exception):  # the model's outputs are not plainly predictions
            outputs, loss = outputs_times(1), partial(self._loss_of_outputs, state, batch)
            if joined([outputs], [batch]) is not None and loss(outputs, batch.y) != loss(
                0.5 * outputs, batch.y
            ):
                return Reading.of(outputs, batch.y, all_y, loss, outputs_times)
        return Reading(comparable=False)

    def loss_and_scores(
        self, state: Array, examples: Examples | None, scored: bool = True
    ) -> tuple[float, Array | None]:
        assert examples
        loss = self._run(state, partial(self._mean, self._functions.objective, examples.batches), "the data")
        if not (scored and self._reading.comparable):
            return loss, None

        def predictions() -> list[Array]:
            return [self._predictions(batch.x).reshape(batch.rows, -1) for batch in examples.batches]

        return loss, self._reading.scores(np.concatenate(self._run(state, predictions, "the data")))

    def scores(self, state: Array, x: Any) -> Array:
        example = self._probe[0].x
        outputs = self._predicted(state, like(example, x.reshape(-1, *example.shape[1:])))
        return self._reading.scores(outputs.reshape(len(x), -1))

    def targets(self, examples: Examples) -> Array:
        return self._reading.targets(examples.y)

    def sharpness(self, state: Array, examples: Examples, guess: Array) -> tuple[float, Array]:
        """The Hessian's largest eigenvalue, and its eigenvector."""
        from gdanim.capture.torch_curvature import hessian_times

        def loss() -> Any:
            batches, objective = self._batches(examples), self._functions.objective
            total = sum(self._called(objective, self._given(each)).mean() * each.rows for each in batches)
            return total / len(examples.y)

        def search() -> tuple[float, Array]:
            return largest_eigenvalue(hessian_times(loss, self.weights.trained()), guess)

        return self._run(state, search, "the data", call="The sharpness")

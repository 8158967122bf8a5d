"""The simple case of a Model: loss(module(X), y). Its rows can be sampled and regrouped, which is faster."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
from torch import Tensor, nn

from gdanim.capture.batches import Batch, joined
from gdanim.capture.learner import Examples, Task, affordable_rows
from gdanim.capture.model import FEW_ROWS, Functions, Model, agree, is_table
from gdanim.capture.outputs import Reading
from gdanim.capture.torch_check import FirstInput, some_losses, some_outputs
from gdanim.capture.torch_data import TorchData
from gdanim.capture.torch_objective import Objective
from gdanim.capture.torch_weights import TorchWeights
from gdanim.capture.trees import as_array
from gdanim.core.arrays import Array, sample_rows

ROWS_AT_ONCE, WORK_AT_ONCE = 256, 1e8  # the first keeps a small model's activations in the cache


def _merged(batches: list[Batch]) -> Batch | None:
    x, y = joined([each.x for each in batches], batches), joined([each.y for each in batches], batches)
    return None if x is None or y is None else Batch(x, y, len(y))


class TorchModel(Model):
    call = "loss(model(X), y)"
    weights: TorchWeights
    _data: tuple[TorchData, TorchData | None]

    def __init__(
        self,
        given: nn.Module,
        weights: TorchWeights,
        data: TorchData,
        test: TorchData | None,
        functions: Functions,
    ) -> None:
        assert isinstance(functions.objective, Objective)
        self._objective = functions.objective
        self._channels_last = False
        self._rows_are_apart = True  # a row's outputs do not depend on its batch
        super().__init__(weights, data, test, functions)
        self._rows: Batch | Tensor | None = data.peek(FEW_ROWS)
        self._first_input = None if self._rows else FirstInput(given)

    def _try_out(self) -> None:
        for each in filter(None, self._data):
            if rows := each.peek(2):
                self._run(None, partial(self._objective.mean, [rows]), "two rows")
                self._metrics(None, [rows])

    def release(self) -> None:
        if self._first_input:
            self._first_input.remove()
            self._rows, self._first_input = self._first_input.x, None

    def _witnessed(self) -> dict[str, Callable[[], Array]]:
        self.release()
        works = {"model": some_outputs, "loss": some_losses} if self._rows is not None else {}
        return {part: partial(work, self._objective, self._rows) for part, work in works.items()}

    def _given(self, batch: Batch) -> Any:
        return self._objective.tensor(batch.x), self._objective.tensor(batch.y)

    def _batches(self, examples: Examples) -> Sequence[Batch]:
        return examples.batches or [Batch(examples.x, examples.y, len(examples.y))]

    def _quickly[Value](self, work: Callable[[], Value]) -> Callable[[], Value]:
        def laid_out() -> Value:
            if self._channels_last:
                self.weights.put_channels_last()
            return work()

        return laid_out

    def _outputs(self, state: Array, x: Array, seed: int = 0) -> Array:
        return as_array(self._run(state, partial(self._objective.outputs, x), "the data", seed))

    def _study(self, state: Array) -> Task:
        (few, *_), _ = self._data[0].read(FEW_ROWS)
        outputs, again = self._outputs(state, few.x), self._outputs(state, few.x, seed=1)
        self._row_shape, work = few.x.shape[1:], partial(self._objective.outputs, few.x)
        self._row_cost, self._batch_cost = self._cost(state, work, few.rows)
        rows = ROWS_AT_ONCE * max(1, int(2000 / self._row_cost))
        self._rows_at_once = max(2, min(rows, int(WORK_AT_ONCE / self._row_cost)))
        self._channels_last = any(len(shape) == 4 for shape in self.layout.values())
        self._channels_last = self._channels_last and all(self._quick_way(state, [few], None))
        numbers_in_a_row = max(1, (few.x.size + outputs.size) // few.rows)
        training, test = self._read(state, affordable_rows(self._row_cost, numbers_in_a_row))
        self._reading = self._read_outputs(state, training, few, outputs)
        is_random = not agree(outputs, again, self.weights.precision)
        has_boundary = is_table(training) and (self._rows_are_apart or is_random)
        return self._as_task(training, test, has_boundary, is_random)

    def _quick_way(self, state: Array, batches: list[Batch], merged: Batch | None) -> tuple[bool, bool]:
        """Whether it gives the plain way's outputs, and its loss.

        Convolutions are several times as fast with channels last, which view() cannot bear. Rows go
        fastest in even parts, which changes a loss or a model that looks across its batch.
        """
        loss, outputs = self._run(state, lambda: self._objective.mean(batches), "the data")
        quick = partial(self._objective.mean, batches)
        if merged:
            quick = partial(self._objective.mean, [merged], max(2, merged.rows // 3))
        with suppress(Exception):
            quick_loss, quick_outputs = self.weights.evaluate(state, self._quickly(quick))
            flat = (np.concatenate([each.ravel() for each in way]) for way in (outputs, quick_outputs))
            return agree(next(flat), next(flat), 1e-5), agree(np.array(loss), np.array(quick_loss), 1e-6)
        return False, False

    def _examples(self, state: Array, batches: list[Batch], total: int) -> Examples:
        merged = _merged(batches)
        if merged:
            trial = batches[:FEW_ROWS]
            if len(batches) == 1:
                rows = sample_rows(merged.rows, 64)
                trial = [Batch(merged.x[rows], merged.y[rows], len(rows))]
            same_outputs, same_loss = self._quick_way(state, trial, _merged(trial))
            self._rows_are_apart &= same_outputs
            if same_outputs and same_loss and (len(batches) == 1 or not self._functions.metrics):
                return Examples(merged.x, merged.y, total)
        return super()._examples(state, batches, total)

    def _read_outputs(self, state: Array, training: Examples, batch: Batch, outputs: Array) -> Reading:
        if not training.y.size or joined([outputs], [batch]) is None:
            return Reading(comparable=False)

        def loss_of(given: Array, y: Array) -> float:
            def work() -> float:
                self._objective.outputs(batch.x)  # the loss may read what a pass leaves behind
                return self._objective.loss(self._objective.tensor(given), y)

            try:
                return self.weights.evaluate(state, work)
            except Exception:  # such as for a probability above 1
                return np.nan

        def outputs_times(factor: float) -> Array:
            try:
                return self._outputs(self._scaled(state, factor), batch.x)
            except Exception:
                return outputs

        return Reading.of(np.atleast_1d(outputs), batch.y, training.y, loss_of, outputs_times)

    def loss_and_scores(
        self, state: Array, examples: Examples | None, scored: bool = True
    ) -> tuple[float, Array | None]:
        assert examples
        batches = self._batches(examples)
        work = partial(self._objective.mean, batches, None if examples.batches else self._rows_at_once)
        loss, outputs = self._run(state, self._quickly(work), "the data")
        if not (scored and self._reading.comparable):
            return loss, None
        rows = [each.reshape(batch.rows, -1) for each, batch in zip(outputs, batches, strict=True)]
        return loss, self._reading.scores(np.concatenate(rows))

    def scores(self, state: Array, x: Any) -> Array:
        work = partial(self._objective.outputs, x.reshape(-1, *self._row_shape), self._rows_at_once)
        outputs = as_array(self._run(state, self._quickly(work), "the data"))
        return self._reading.scores(outputs.reshape(len(x), -1))

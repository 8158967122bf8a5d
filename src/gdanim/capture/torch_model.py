"""A torch.nn.Module as a Learner. The user's model is only ever read; a twin of it does the scoring."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from gdanim.arrays import Array
from gdanim.capture.learner import Examples, Task, affordable_rows, column_names, target_name
from gdanim.capture.outputs import Reading
from gdanim.capture.torch_data import TorchData, as_array, undisturbed
from gdanim.capture.torch_twin import twin_of
from gdanim.errors import UsageError
from gdanim.spec import limits

ROWS_AT_ONCE, WORK_AT_ONCE = 256, 1e8  # the first keeps a small model's activations in the cache


def _tensors(model: nn.Module) -> dict[str, Tensor]:
    """A shared weight comes once."""
    return {**dict(model.named_buffers()), **dict(model.named_parameters())}


def _real(tensor: Tensor) -> Tensor:
    return torch.view_as_real(tensor) if tensor.is_complex() else tensor


class TorchModel:
    def __init__(self, model: nn.Module, data: Any, loss: Callable[..., Any] | None, test: Any) -> None:
        if loss is None:
            raise UsageError("Say what the model minimises, as in loss=F.cross_entropy.")
        model = getattr(model, "_orig_mod", model)  # under torch.compile
        if any(map(nn.parameter.is_lazy, model.parameters())):
            raise UsageError("A lazy layer has no weights yet. Pass one batch through the model first.")
        buffers = [name for name, each in model.named_buffers() if each.is_floating_point()]
        trained = [name for name, each in model.named_parameters() if each.requires_grad]
        if not trained:
            raise UsageError("The model has no parameter that is trained.")
        tensors = _tensors(model)
        self._model, self._loss, self.caption = model, loss, type(model).__name__
        self._wide = any(_real(tensors[name]).dtype == torch.float64 for name in trained)
        self._shapes = {name: _real(tensors[name]).shape for name in buffers + trained}
        self.statistics = sum(tensors[name].numel() for name in buffers)
        limits.RECORDED_BYTES.check(self.state_bytes, "Freeze some layers, or record a smaller model.")

        self._data = TorchData(data, "data"), None if test is None else TorchData(test, "test")
        self._twin = twin_of(model)
        paths = {name: name.rpartition(".") for name in tensors}
        self._owners = {name: (model.get_submodule(path), own) for name, (path, _, own) in paths.items()}
        self._tail = np.empty(0, np.float32)  # the first values of weights that began to train later
        self._first_size = sum(shape.numel() for shape in self._shapes.values())
        self._lead = _tensors(self._twin)[trained[0]]
        self._try_out()
        self._make_room()

    def _try_out(self) -> None:
        """Before training starts, so that a mistake costs nothing."""
        with undisturbed(self._lead.device):
            self._trial = trial = self._data[0].read(2)
            try:
                self._row_cost, self._row_numbers = self._measure(trial.x)
                for each in filter(None, self._data):
                    rows = each.read(2)
                    self._loss_of(self._forward(rows.x), rows.y)
            except UsageError:
                raise
            except Exception as error:
                message = f"loss(model(X), y) failed on two rows with {type(error).__name__}: {error}"
                raise UsageError(message) from error
            try:
                self._twin.to(memory_format=torch.channels_last)
                self._forward(trial.x)  # convolutions are several times as fast this way
            except RuntimeError:  # but a model that calls view() cannot bear it
                self._twin = twin_of(self._model)

    def _measure(self, x: Array) -> tuple[float, int]:
        """Rough nanoseconds for a row, counted from the layers' sizes, and the numbers that a row takes."""
        costs = []

        def count(module: nn.Module, inputs: object, output: object) -> None:
            weight = getattr(module, "weight", None)
            products = weight[0].numel() if isinstance(weight, Tensor) and weight.ndim > 1 else 0
            if isinstance(output, Tensor):
                costs.append(output.numel() / len(x) * (0.7 + products / 40))

        leaves = [each for each in self._twin.modules() if not list(each.children())]
        hooks = [
            each.register_forward_hook(count)
            for each in leaves
            if not isinstance(each, torch.jit.ScriptModule)
        ]
        output = self._twin(self._tensor(x))
        for hook in hooks:
            hook.remove()
        if not isinstance(output, Tensor):
            raise UsageError(f"The model must return one tensor, not a {type(output).__name__}. Wrap it.")
        weights = sum(each.numel() for each in self._twin.parameters())
        return max(sum(costs), weights / 40, 10), (x.size + output.numel()) // len(x)

    @property
    def layout(self) -> object:
        return list(self._shapes.items())

    @property
    def state_bytes(self) -> int:
        return sum(shape.numel() for shape in self._shapes.values()) * (8 if self._wide else 4)

    def _make_room(self) -> None:
        """For the latest state: one vector beside the model, so that a note moves nothing off a GPU."""
        sizes = [shape.numel() for shape in self._shapes.values()]
        dtype = torch.float64 if self._wide else torch.float32
        self._latest = torch.empty(sum(sizes), dtype=dtype, device=self._lead.device)
        self._places = [
            (*self._owners[name], part.view(shape))
            for (name, shape), part in zip(self._shapes.items(), self._latest.split(sizes), strict=True)
        ]
        self._frozen = {
            name: each for name, each in self._model.named_parameters() if name not in self._shapes
        }

    def note(self) -> None:
        for name in [name for name, each in self._frozen.items() if each.requires_grad]:
            first = _real(_tensors(self._twin)[name])
            self._shapes[name] = first.shape
            self._tail = np.append(self._tail, as_array(first))
            self._make_room()
        for module, name, place in self._places:  # by name, as a module may replace a buffer
            tensor = getattr(module, name)
            if name in vars(module) and hasattr(module, f"{name}_mask"):  # pruned, and stale until a pass
                tensor = getattr(module, f"{name}_orig") * getattr(module, f"{name}_mask")
            place.copy_(_real(tensor.detach()))

    def noted(self) -> Array:
        return as_array(self._latest.to("cpu", copy=True))

    def padded(self, state: Array) -> Array:
        missing = self._tail[len(state) - self._first_size :]
        return np.append(state, missing) if len(missing) else state

    def _load(self, state: Array) -> None:
        tensors, sizes = _tensors(self._twin), [shape.numel() for shape in self._shapes.values()]
        parts = torch.from_numpy(self.padded(state)).split(sizes)
        for (name, shape), part in zip(self._shapes.items(), parts, strict=True):
            _real(tensors[name]).copy_(part.view(shape))

    def _tensor(self, values: Array) -> Tensor:
        """On the model's device, and in its precision if that is not whole numbers."""
        tensor = torch.tensor(values.astype(np.int64) if values.dtype == np.int32 else values)
        return tensor.to(self._lead.device, _real(self._lead).dtype if tensor.is_floating_point() else None)

    def _forward(self, x: Array) -> Tensor:
        count = ROWS_AT_ONCE * max(1, int(2000 / self._row_cost))
        count = max(2, min(count, int(WORK_AT_ONCE / self._row_cost)))
        if len(x) <= count:
            output: Tensor = self._twin(self._tensor(x))
            return output
        return torch.cat([self._twin(self._tensor(part)) for part in np.array_split(x, len(x) // count)])

    def _loss_of(self, outputs: Tensor, y: Array) -> float:
        return float(torch.as_tensor(self._loss(outputs, self._tensor(y))).mean())

    @cached_property
    def _examples(self) -> tuple[Examples, Examples | None]:
        most = affordable_rows(self._row_cost, self._row_numbers)
        with undisturbed(self._lead.device):
            training, test = self._data
            return training.read(most), test.read(most) if test else None

    @cached_property
    def _reading(self) -> Reading:
        with undisturbed(self._lead.device):
            shape = tuple(self._forward(self._trial.x).shape[1:])
            return Reading.of(shape, self._examples[0].y, lambda z, y: self._loss_of(self._tensor(z), y))

    @cached_property
    def task(self) -> Task:
        training, test = self._examples
        given_x, given_y = self._data[0].pair or (None, None)
        reading = self._reading
        is_table = training.x.ndim <= 2 and training.x.dtype.kind == "f"
        features = column_names(given_x, training.x[0].size) if is_table else ()
        target = target_name(given_y)
        return Task(training, test, self._row_cost, reading.classes, features, target, reading.comparable)

    def judge(self, state: Array, examples: Examples | None) -> tuple[float, Array | None]:
        assert examples
        with undisturbed(self._lead.device):
            self._load(state)
            outputs = self._forward(examples.x)
            return self._loss_of(outputs, examples.y), self._reading.scores(as_array(outputs))

    def scores(self, state: Array, x: Any) -> Array:
        with undisturbed(self._lead.device):
            self._load(state)
            return self._reading.scores(as_array(self._forward(x.reshape(-1, *self._trial.x.shape[1:]))))

    def targets(self, examples: Examples) -> Array:
        return self._reading.targets(examples.y)

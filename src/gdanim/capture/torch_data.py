"""PyTorch's forms of data as arrays, read without touching a loader's order or the random state."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch.utils.data import DataLoader, IterableDataset, default_collate

from gdanim.arrays import Array, sample_rows
from gdanim.capture.learner import Examples
from gdanim.errors import UsageError

FORMS = "a pair (X, y), or a Dataset or DataLoader of such pairs"


@contextmanager
def undisturbed(device: torch.device) -> Iterator[None]:
    """A transform or a layer may draw random numbers. They get the same ones each time, and use up none."""
    saved = random.getstate(), np.random.get_state()
    on_cpu = device.type == "cpu"
    with torch.random.fork_rng([] if on_cpu else [device], device_type="cuda" if on_cpu else device.type):
        try:
            torch.default_generator.manual_seed(0)
            random.seed(0)
            np.random.seed(0)
            with torch.no_grad():
                yield
        finally:
            random.setstate(saved[0])
            np.random.set_state(saved[1])


def as_array(values: Any) -> Array:
    if isinstance(values, torch.Tensor):
        values = values.detach().cpu()
        return np.asarray((values.float() if values.dtype == torch.bfloat16 else values).numpy())
    return np.asarray(values)


def _rows_drawn_by(loader: DataLoader[Any]) -> Any:
    """Their numbers, if it keeps to a part of its data set. Asking the sampler itself would disturb it."""
    sampler = getattr(loader.batch_sampler, "sampler", loader.sampler)
    if isinstance(sampler, list | tuple | range | np.ndarray | torch.Tensor):
        return sampler
    return getattr(sampler, "indices", None)


class TorchData:
    def __init__(self, given: Any, name: str) -> None:
        self.pair: tuple[Any, Any] | None = None
        self._name, self._collate, self._rows = name, default_collate, None
        if isinstance(given, DataLoader):
            self._collate = given.collate_fn if given.batch_sampler is not None else default_collate
            self._rows, given = _rows_drawn_by(given), given.dataset
        if isinstance(given, IterableDataset):
            raise UsageError(f"Reading {name} would use up its stream. Give a sample of it as (X, y).")
        if isinstance(given, tuple | list) and len(given) == 2:
            self.pair, given = (given[0], given[1]), given[0]
        if (
            not hasattr(given, "__getitem__")
            or not hasattr(given, "__len__")
            or isinstance(given, dict | str)
        ):
            raise UsageError(f"{name} must be {FORMS}, with X one tensor or array.")
        self._source, self.total = given, len(given if self._rows is None else self._rows)
        if not self.total or (self.pair and len(self.pair[1]) != self.total):
            raise UsageError(f"{name} needs at least one row, and as many targets as inputs.")

    def read(self, most: int) -> Examples:
        rows = sample_rows(self.total, most)
        if self.pair:
            x, y = (
                as_array(each[rows]) if isinstance(each, torch.Tensor) else np.asarray(each)[rows]
                for each in self.pair
            )
            return Examples(x, y, self.total)
        indices = rows.tolist() if self._rows is None else [int(self._rows[row]) for row in rows]
        batch = self._collate([self._source[index] for index in indices])
        if (
            not isinstance(batch, tuple | list)
            or len(batch) != 2
            or isinstance(batch[0], dict | list | tuple)
        ):
            raise UsageError(f"{self._name} must be {FORMS}, with X one tensor or array.")
        return Examples(as_array(batch[0]), as_array(batch[1]), self.total)

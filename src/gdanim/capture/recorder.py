"""`record`, and the Recorder that it returns."""

import sys
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from gdanim.arrays import thinned
from gdanim.capture.learner import Learner, Watched
from gdanim.capture.trace import Snapshot, Trace
from gdanim.errors import UsageError


@dataclass(frozen=True)
class Captured:
    """A run as it stood at one time. Training may go on without changing it."""

    learner: Learner
    snapshots: dict[int, Snapshot]  # by step
    rates: dict[int, float]


class Recorder:
    """Notes each step of a model's training, for `replay` to draw."""

    def __init__(self, learner: Watched, optimiser: Any) -> None:
        self._learner, self._optimiser = learner, optimiser
        self._trace = Trace(learner.state_bytes)
        self._rates: dict[int, float] = {}  # by kept step
        self._steps, self._rate = 0, np.nan
        self._stopped = False
        self._copied = False  # the learner holds the whole of the latest step
        self._lost = False  # the latest kept weights are not finite
        self._note()
        self._hook = optimiser and optimiser.register_step_post_hook(self._after_optimiser_step)

    def _note(self) -> None:
        self._learner.note()
        self._copied = True
        state = self._learner.noted() if self._trace.wants(self._steps) else None
        if state is None:
            return
        weights = state[self._learner.statistics :]
        lost = not np.isfinite(thinned(weights, 1000)).all()  # NaN soon reaches every weight
        if not (lost and self._lost):  # more such steps would only thin out the rest
            self._trace.keep(self._steps, state)
            self._rates[self._steps] = self._rate
        self._lost = lost

    def _advance(self) -> None:
        if not self._stopped:
            self._copied = False  # Ctrl-C may leave the copy half made
            self._steps += 1
            self._note()

    def _after_optimiser_step(self, optimiser: Any, args: object, kwargs: object) -> None:
        rate = optimiser.param_groups[0].get("lr")
        self._rate = np.nan if rate is None else float(rate)
        self._advance()

    def step(self) -> None:
        """Note that the model has taken a step. With an optimiser, which is watched, this does nothing."""
        if self._optimiser is None:
            self._advance()

    def stop(self) -> None:
        """Note no more steps."""
        self._stopped = True
        if self._hook:
            self._hook.remove()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def __repr__(self) -> str:
        return f"<a recording of {self._steps:,} steps of {self._learner.caption}>"

    def captured(self) -> Captured:
        snapshots, rates = dict(self._trace.snapshots), dict(self._rates)
        state = self._learner.noted() if self._copied and self._steps not in snapshots else None
        if state is not None:
            snapshots[self._steps], rates[self._steps] = Snapshot(state), self._rate
        return Captured(self._learner, snapshots, rates if self._optimiser else {})


def record(
    model: Any,
    data: Any,
    loss: Any = None,
    optimiser: Any = None,
    *,
    test: Any = None,
    optimizer: Any = None,
) -> Recorder:
    """Start recording a torch.nn.Module, or one of scikit-learn's SGD or MLP estimators.

    data, test: a pair (X, y), or for PyTorch also a Dataset or a DataLoader of such pairs.
    loss: loss(model(X), y). A scikit-learn estimator has its own.
    optimiser: a torch.optim optimiser, whose steps are then noted. Without one, call `step()` after each.
    """
    if optimiser is not None and optimizer is not None:
        raise UsageError("Give optimiser or optimizer, not both.")
    optimiser = optimizer if optimiser is None else optimiser
    if optimiser is not None and not hasattr(optimiser, "register_step_post_hook"):
        raise UsageError(
            "optimiser must be a torch.optim optimiser. Without one, call step() after each step."
        )
    if loss is not None and (not callable(loss) or isinstance(loss, type)):
        raise UsageError("loss must be a function of the outputs and the targets, such as F.cross_entropy.")

    torch = sys.modules.get("torch")  # the user has imported it, if this is one of its models
    if torch and isinstance(model, torch.nn.Module):
        from gdanim.capture.torch_model import TorchModel

        return Recorder(TorchModel(model, data, loss, test), optimiser)
    from gdanim.capture.sklearn_model import SklearnModel

    return Recorder(SklearnModel(model, data, loss, test), optimiser)

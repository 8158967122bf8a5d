"""A copy of a torch.nn.Module that can be run without touching anything of the user's."""

from collections.abc import Callable
from copy import copy, deepcopy
from functools import partial
from types import CellType, FunctionType
from typing import Any

from torch import Tensor, nn

from gdanim.errors import UsageError


def _own(value: Any) -> Any:
    return copy(value) if isinstance(value, list | dict | set) else value


def _call_apart(hook: FunctionType, *arguments: Any) -> Any:
    """A hook may change the output, so it must run. What it collects goes to copies of the user's lists."""
    names = hook.__globals__
    named = {name: _own(names[name]) for name in hook.__code__.co_names if name in names}
    defaults = tuple(map(_own, hook.__defaults__ or ()))
    closure = tuple(CellType(_own(cell.cell_contents)) for cell in hook.__closure__ or ())
    apart = FunctionType(hook.__code__, names | named, hook.__name__, defaults, closure)
    apart.__kwdefaults__ = hook.__kwdefaults__
    return apart(*arguments)


def _hooks(module: nn.Module) -> list[Callable[..., Any]]:
    return [*module._forward_pre_hooks.values(), *module._forward_hooks.values()]


def twin_of(model: nn.Module) -> nn.Module:
    stand_ins: dict[int, Any] = {}  # by the id of what deepcopy is to put each in place of
    for module in model.modules():
        for value in vars(module).values():
            if isinstance(value, Tensor) and not value.is_leaf:  # the old weight_norm leaves these
                stand_ins[id(value)] = value.detach().clone()
        for hook in _hooks(module):
            if isinstance(hook, FunctionType):  # deepcopy would share it
                stand_ins[id(hook)] = partial(_call_apart, hook)
    try:
        return deepcopy(model, stand_ins).eval().requires_grad_(False)
    except Exception as error:
        raise UsageError(f"The model is scored on a copy, and copy.deepcopy failed: {error}") from error

"""The user's own rule, or a torch.optim class, as an Optimiser."""

import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from gdanim.errors import UsageError
from gdanim.explanation import Cause, Explanation, Leg, Vector, Working
from gdanim.languages import message
from gdanim.optimisers.method import Family, Loss, Optimiser, State, Stepped, Turn
from gdanim.phrases import quoted


@dataclass(frozen=True)
class OwnRule:
    name: str
    rule: Callable[..., Any]

    def init(self, theta: Vector) -> State:
        return {"kept": {}}

    def _next(self, loss: Loss, theta: Vector, g: Vector, kept: dict[str, Any], turn: Turn) -> Any:
        kept.update(step=turn.number, lr=turn.rate)
        return self.rule(theta.copy(), g.copy(), kept)  # copies, which the rule may change as it likes

    def step(self, loss: Loss, theta: Vector, state: State, turn: Turn) -> Stepped:
        import numpy as np

        g = loss.gradient(theta)
        failure = f"The rule {quoted(self.name)} failed at step {turn.number}"
        try:
            result = self._next(loss, theta, g, state["kept"], turn)
        except Exception as error:
            raise UsageError(f"{failure} with {type(error).__name__}: {error}") from error
        after = np.array(result.tolist() if hasattr(result, "tolist") else result, object)
        if after.shape != theta.shape and (after.shape, theta.shape) != ((), (1,)):
            got = "nothing" if result is None else f"the shape {after.shape}"
            raise UsageError(f"{failure}: it returned {got}, not the next theta, of shape {theta.shape}.")
        if not all(isinstance(entry, int | float | np.floating) for entry in after.flat):
            raise UsageError(f"{failure}: it returned {quoted(result)}, not real numbers.")
        after = after.astype(float).reshape(theta.shape)
        if not turn.explain:
            return Stepped(after, state, turn.rate, None)

        d = (theta - after) / turn.rate
        # Whatever plain descent would not have done is the rule's own doing.
        legs = Leg(Cause.GRADIENT, -turn.rate * g), Leg(Cause.RULE, after - theta + turn.rate * g)
        explanation = Explanation(
            theta, after, g, turn.rate, d, "d", (Working(message("d ← the rule's"), d),), legs
        )
        return Stepped(after, state, turn.rate, explanation)


class TorchRule(OwnRule):
    def _next(self, loss: Loss, theta: Vector, g: Vector, kept: dict[str, Any], turn: Turn) -> Any:
        torch = sys.modules["torch"]
        if not kept:
            kept["point"] = torch.tensor(theta, requires_grad=True, device="cpu")
            kept["optimiser"] = self.rule([kept["point"]], lr=turn.rate)
        point, optimiser = kept["point"], kept["optimiser"]
        point.data.copy_(torch.from_numpy(theta))  # a constraint may have moved it
        for group in optimiser.param_groups:
            group["lr"] = turn.rate

        def closure() -> Any:
            here = point.detach().numpy().copy()
            at_start = (here == theta).all()
            point.grad = torch.from_numpy(g.copy() if at_start else loss.gradient(here).copy())
            return torch.tensor(loss.value(theta if at_start else here), dtype=torch.float64)

        optimiser.step(closure)
        return point.detach().numpy()


def _is_torch_class(rule: object) -> bool:
    torch = sys.modules.get("torch")  # the user has imported it, if this is one of its classes
    return torch is not None and isinstance(rule, type) and issubclass(rule, torch.optim.Optimizer)


def own_optimiser(rule: Callable[..., Any]) -> tuple[Optimiser, dict[str, Any]]:
    """The Optimiser, and any settings that the rule brings with it."""
    inner = rule.func if isinstance(rule, partial) else rule
    name = str(getattr(inner, "__name__", type(inner).__name__)).replace("<lambda>", "own rule")
    method, settings = OwnRule(name, rule), {}
    if _is_torch_class(inner):
        method = TorchRule(name, rule)
        if isinstance(rule, partial) and "lr" in rule.keywords:
            settings["lr"] = float(rule.keywords["lr"])
    else:
        try:
            inspect.signature(rule).bind(None, None, None)
        except TypeError:
            raise UsageError(f"The rule {quoted(name)} must take (theta, gradient, state).") from None
        except ValueError:
            pass  # it has no signature to check
    title = message("own rule") if name == "own rule" else name
    return Optimiser(name, title, Family.OWN, method, ("#23252D", "#EEF2FE"), "o", (1, "either")), settings

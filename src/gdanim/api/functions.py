"""The Python interface. Signatures and help come from the Spec, as the command line's do."""

import inspect
import textwrap
from collections.abc import Callable
from typing import Any, TypeVar

from gdanim.api.clip import Clip
from gdanim.maths.replay import recorded_paths
from gdanim.spec.job import make_job
from gdanim.spec.settings import settings_of

Function = TypeVar("Function", bound=Callable[..., Clip])


class _Annotation(str):
    """Shown without quotes by help()."""

    def __repr__(self) -> str:
        return str(self)


def _with_options(function: Function) -> Function:
    settings, signature = settings_of(function.__name__), inspect.signature(function, eval_str=False)
    keywords = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=None,
            annotation=_Annotation(f"{setting.kind.annotation} | None"),
        )
        for name, setting in settings.items()
    ]
    own = list(signature.parameters.values())[:-1]
    function.__signature__ = signature.replace(parameters=own + keywords)  # type: ignore[attr-defined]
    entries = (
        textwrap.fill(f"{name}: {each.described}", 100, subsequent_indent="    ")
        for name, each in settings.items()
    )
    function.__doc__ = "\n".join([inspect.cleandoc(function.__doc__ or ""), "", *entries])
    return function


@_with_options
def render(optimiser: str, **options: Any) -> Clip:
    """Animate one optimiser: render("sgd", data=frame, target="kind").

    `data` may also be a DataFrame, a 2-D array whose last column is the target, or a pair (X, y).
    """
    return Clip(make_job("render", [optimiser], options))


@_with_options
def compare(*runs: str, **options: Any) -> Clip:
    """Animate several runs together: compare("gd", "adam:lr=0.05", surface="beale")."""
    return Clip(make_job("compare", runs, options))


@_with_options
def ridge(**options: Any) -> Clip:
    """Sweep the L2 penalty of a linear regression: ridge(lambda_=(0, 10))."""
    return Clip(make_job("ridge", [], options))


@_with_options
def replay(paths: Any, **options: Any) -> Clip:
    """Animate paths that another library recorded: replay({"Lion": points}, surface="rosenbrock").

    A path has one (x, y), or one x, for each step. `surface` may also be a function f(x, y) or f(point).
    """
    return Clip(make_job("replay", [], options), recorded_paths(paths))

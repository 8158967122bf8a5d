"""A module for each panel. Its `draw` builds the marks once, and returns the `seek`s that move them."""

from collections.abc import Callable
from importlib import import_module

from gdanim.draw.kit.page import Seek
from gdanim.spec.panels import Panel


def drawer(panel: Panel) -> Callable[..., list[Seek]]:
    draw: Callable[..., list[Seek]] = import_module(f"gdanim.draw.panels.{panel.module}").draw
    return draw

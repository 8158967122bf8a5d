"""What the writers need from a picture."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Protocol

from gdanim.dataset import Array
from gdanim.spec.values import Size

if TYPE_CHECKING:
    from matplotlib.animation import FuncAnimation
    from matplotlib.figure import Figure


class Film(Protocol):
    figure: "Figure"
    title: str
    size: Size
    fps: float
    background: str
    times: Sequence[int]  # of the frames

    def seek(self, time: int) -> None: ...
    def pixels(self, time: int) -> Array: ...
    def describe(self, time: int) -> str: ...
    def animation(self) -> "FuncAnimation": ...
    def styled(self) -> AbstractContextManager[None]: ...

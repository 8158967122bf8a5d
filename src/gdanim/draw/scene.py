"""A Scene: a finished page that can show any time. Video, stills and the live window all use its `seek`."""

from collections.abc import Callable, Generator, Sequence
from contextlib import AbstractContextManager
from typing import Any

import numpy as np
from matplotlib.animation import FuncAnimation
from matplotlib.artist import Artist

from gdanim.dataset import Array
from gdanim.draw.canvas import BlitCanvas
from gdanim.draw.fonts import own_style
from gdanim.draw.page import Page, Seek
from gdanim.process_lock import PROCESS_LOCK
from gdanim.spec.settings import Spec


def frame_times(spec: Spec, moments: Array) -> list[int]:
    """Each frame's time, out of the sorted times at which a step exists. The last one is held."""
    moving = int(np.clip(round(spec.duration * spec.fps), 2, spec.frame_count))
    even = np.linspace(0, moments[-1], moving)
    chosen = moments[np.interp(even, moments, np.arange(len(moments))).round().astype(int)].tolist()
    return [*chosen, *chosen[-1:] * (spec.frame_count - moving)]


class _Animation(FuncAnimation):
    """Matplotlib's ways of saving read and set rcParams, so they too wait for their turn."""

    def save(self, *args: Any, **kwargs: Any) -> None:
        with PROCESS_LOCK:
            super().save(*args, **kwargs)

    def to_jshtml(self, *args: Any, **kwargs: Any) -> str:
        with PROCESS_LOCK:
            return super().to_jshtml(*args, **kwargs)

    def to_html5_video(self, *args: Any, **kwargs: Any) -> str:
        with PROCESS_LOCK:
            return super().to_html5_video(*args, **kwargs)

    def __del__(self) -> None:
        """Matplotlib warns of an animation that was never played, which is no mistake here."""


class Scene:
    def __init__(
        self,
        page: Page,
        spec: Spec,
        title: str,
        seeks: Sequence[Seek],
        times: Sequence[int],
        describe: Callable[[int], str],
    ) -> None:
        self.figure, self.background, self.missing_glyphs = page.figure, page.theme.paper, page.missing_glyphs
        self.size, self.fps, self.title, self.times = spec.size, spec.fps, title, times
        self._seeks, self._describe = seeks, describe
        self._canvas = BlitCanvas(page.figure, page.moving)
        self._time: int | None = None

    def styled(self) -> AbstractContextManager[None]:
        return own_style()

    def describe(self, time: int) -> str:
        return self._describe(time)

    @np.errstate(all="ignore")
    def seek(self, time: int) -> None:
        if time != self._time:
            self._time, self._canvas.current = time, False
            for seek in self._seeks:
                seek(time)

    def pixels(self, time: int) -> Array:
        """A copy of that time's frame, as RGBA."""
        with own_style():
            self.seek(time)
            self._canvas.draw_idle()
            return np.array(self._canvas.buffer_rgba())  # type: ignore[no-untyped-call]

    def frames(self) -> Generator[int, None, None]:
        yield from self.times

    def animation(self) -> FuncAnimation:
        def update(time: int) -> list[Artist]:
            self.seek(time)
            return []

        self.pixels(self.times[0])  # a first draw after this would start the animation's own timer
        count, interval = len(self.times), 1000 / self.fps
        return _Animation(
            self.figure, update, self.frames, save_count=count, interval=interval, cache_frame_data=False
        )

"""One drawing pass through a scene's FuncAnimation, piped to an encoder for each video."""

import tempfile
from collections.abc import Callable, Collection, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from fractions import Fraction
from itertools import count
from pathlib import Path
from typing import Any

from matplotlib.animation import AbstractMovieWriter

from gdanim.output.ffmpeg import Encoder, Layout, encoder, frame_rate
from gdanim.output.film import Scene
from gdanim.output.palette import samples, write_palette
from gdanim.output.slides import cuts
from gdanim.output.yuv import Nv12
from gdanim.spec.formats import FASTEST_GIF, Codec, encoder_threads, format_of, most_b_frames

GIF_COLOURS = 160  # more only shade the edges of letters, and cost bytes
# The pixels are sRGB. Apple's players would show them paler if told the BT.709 curve.
COLOUR_TAGS = {"colorspace": "bt709", "color_primaries": "bt709", "color_trc": "iec61966-2-1"}


@dataclass(frozen=True)
class Encoding:
    codec: Codec
    quantiser: int
    colours: int = GIF_COLOURS
    palette: Path | None = None  # that other scenes share
    is_cut: bool = False  # into slides


def encodings_of(targets: Collection[Path]) -> dict[Path, Encoding]:
    """Of those that hold a video. An mp4, a page and a deck get the same, so that it is encoded once."""
    codecs = {path: codec for path in targets if (codec := format_of(path).codec)}
    cut = [codec for path, codec in codecs.items() if format_of(path).kind == "deck"]
    return {path: Encoding(codec, codec.quantiser, is_cut=codec in cut) for path, codec in codecs.items()}


class PipeWriter(AbstractMovieWriter):
    """Sends what the canvas already holds, where the stock writers would draw the frame again."""

    def __init__(self, scene: Scene, encoders: list[Encoder], progress: Callable[[int, int], None]) -> None:
        super().__init__(fps=round(scene.fps))
        self._frames, self._encoders, self._progress = scene.moments, encoders, progress
        self._numbers, self._nv12 = count(), Nv12(scene.size)

    def setup(self, fig: Any, outfile: Any, dpi: float | None = None) -> None:
        self._canvas = fig.canvas

    def grab_frame(self, **savefig_kwargs: Any) -> None:
        number = next(self._numbers)
        if number == 0 or self._frames[number] != self._frames[number - 1]:
            self._send(number)
        if number == len(self._frames) - 1:
            # ffmpeg repeats a frame until the next is due, so one more, a second past the end, holds the
            # last. Its tpad filter would do that too, but drops a GIF's palette before version 6.
            self._send(len(self._frames) + self.fps)
        self._progress(number + 1, len(self._frames))

    def _send(self, number: int) -> None:
        self._canvas.draw_idle()  # free if matplotlib has asked already, which it does not promise
        frames = {"RGBA": self._canvas.buffer_rgba()}
        for each in self._encoders:
            if each.layout not in frames:
                frames["NV12"] = self._nv12.of(frames["RGBA"])
            each.send(frames[each.layout], number)

    def finish(self) -> None:
        """Nothing: matplotlib calls this after a failure too, so it cannot mean that the video is whole."""


def _repeats(scene: Scene, pace: Fraction) -> str:
    """Filters that restore the frames that were not sent, and end at the exact count."""
    count = max(2, round(len(scene.moments) * pace / scene.fps))
    return f"fps={pace},trim=end_frame={count}"


def _arguments(scene: Scene, encoding: Encoding, scratch: Path) -> list[str]:
    if encoding.codec.palette:
        own_palette = scratch / f"palette{encoding.colours}.png"
        palette = encoding.palette or write_palette(samples(scene), scene.size, encoding.colours, own_palette)
        pace = frame_rate(min(scene.fps, FASTEST_GIF))
        graph = f"[0:v][1:v]paletteuse=dither=none:diff_mode=rectangle,{_repeats(scene, pace)}"
        own = ["-f", "png_pipe", "-i", f"file:{palette}", "-lavfi", graph]
    else:
        tags = ":".join(f"{tag}={value}" for tag, value in COLOUR_TAGS.items())
        filters = [f"setparams={tags}:range=tv", _repeats(scene, frame_rate(scene.fps))]
        own = ["-vf", ",".join(filters), "-color_range", "tv"]
        for tag, value in COLOUR_TAGS.items():  # ffmpeg 4 does not pass the filter's tags to the encoder
            own += [f"-{tag}", value]
    if encoding.is_cut and (frames := cuts(scene)):
        own += ["-force_key_frames", ",".join(f"{(frame - 0.25) / scene.fps:.6f}" for frame in frames)]
    pixels = scene.size.width * scene.size.height
    coding = encoding.codec.arguments.format(
        encoding.quantiser, b_frames=most_b_frames(pixels), threads=encoder_threads(pixels)
    )
    return [*own, *coding.split(), *encoding.codec.container.split()]


def write_videos(
    scene: Scene,
    files: Mapping[Path, Encoding],
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> None:
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="gdanim-")))
        encoders = []
        for path, encoding in files.items():
            layout: Layout = "RGBA" if encoding.codec.palette else "NV12"
            arguments = _arguments(scene, encoding, scratch)
            encoders.append(stack.enter_context(encoder(layout, scene.size, scene.fps, arguments, path)))
        with scene.styled():
            scene.animation().save("", writer=PipeWriter(scene, encoders, progress))
        for each in encoders:
            each.end_input()
        for each in encoders:
            each.finish()

"""A GIF's one palette. It is from all through the film, so it has late colours and still areas stay still."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from gdanim.core.arrays import Array
from gdanim.output.ffmpeg import encoder
from gdanim.output.film import Scene
from gdanim.spec.values import Size

PALETTE_FRAMES = 7
MOST_COLOURS = 256


def samples(scene: Scene) -> Iterator[Array]:
    """Early frames change most, so they are sampled more closely. Notes bring colours of their own."""
    moments, shares = sorted(set(scene.moments)), np.linspace(0, 1, PALETTE_FRAMES) ** 2
    picked = {moments[int(share * (len(moments) - 1))] for share in shares}
    picked |= {*[moment for moment in moments if moment.note][:PALETTE_FRAMES]}
    return map(scene.pixels, sorted(picked))


def write_palette(frames: Iterable[Array], size: Size, colours: int, path: Path) -> Path:
    arguments = ["-vf", f"palettegen=max_colors={colours}", "-c:v", "png", "-f", "image2pipe"]
    with encoder("RGBA", size, 1, arguments, path) as ffmpeg:
        for number, frame in enumerate(frames):
            ffmpeg.send(frame.data, number)
        ffmpeg.finish()
    return path

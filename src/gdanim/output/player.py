"""A video inside HTML: the stand-alone player page, and a notebook cell's value."""

import base64
import html
import json
from importlib import resources
from itertools import groupby
from string import Template

from gdanim.output.film import Film


def _source(video: bytes) -> str:
    return "data:video/mp4;base64," + base64.b64encode(video).decode()


def player_page(film: Film, video: bytes) -> str:
    # One entry for each step, with the words that all labels share kept once: the page stays small.
    stops = [(label, len(list(frames))) for label, frames in groupby(map(film.describe, film.moments))]
    prefix = stops[0][0].rpartition(" ")[0] + " "
    clip = {
        "fps": film.fps,
        "prefix": prefix,
        "labels": [label.removeprefix(prefix) for label, _ in stops],
        "lengths": [length for _, length in stops],
    }
    template = Template(resources.files("gdanim.output").joinpath("player.html").read_text("utf-8"))
    red = int(film.background[1:3], 16)
    return template.substitute(
        title=html.escape(film.title or "gdanim"),
        dial=html.escape(film.dial),
        background=film.background,
        scheme="light" if red > 127 else "dark",
        width=film.size.width,
        clip=json.dumps(clip, separators=(",", ":")).replace("<", "\\u003c"),
        source=_source(video),
    )


def video_tag(video: bytes, title: str) -> str:
    return (
        f'<video controls autoplay loop muted playsinline style="max-width:100%" '
        f'aria-label="{html.escape(title)}" src="{_source(video)}"></video>'
    )

"""The output formats, by suffix. A new video format is one row of FORMATS."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from gdanim.core.errors import UsageError
from gdanim.core.phrases import quoted
from gdanim.spec.values import Size

FASTEST_GIF = 50  # viewers slow down any delay under 2 centiseconds


@dataclass(frozen=True)
class Codec:
    arguments: str  # for ffmpeg, with {} for the quantiser and {b_frames} and {threads} for those
    container: str  # likewise. A lesson's scenes are joined with these alone
    quantiser: int = 0  # lower is better
    worst_quantiser: int = 0  # beyond this, text is no longer clean
    palette: bool = False


@dataclass(frozen=True)
class Format:
    kind: Literal["video", "page", "deck", "still", "numbers"]
    codec: Codec | None = None
    for_powerpoint: bool = False  # so a note is due where Windows could not decode it


# Most of the picture is still, so a fine keyframe and a constant quantiser do as well as rate control's
# lookahead, for less work. B-frames are the cheapest to make, so there are as many as memory allows. With
# fast-pskip, slowly moving bands would leave blotches, and without deblocking their edges would be steps.
# Threads that share a frame need a fifth less processor time than threads with a frame each.
# A seek decodes from the keyframe before, so keyint sets how fast a scrubber follows.
H264 = Codec(
    "-c:v libx264 -preset superfast -qp {} -threads {threads} -profile:v high -forced-idr 1 "
    "-x264-params ipratio=3:pbratio=1:chroma-qp-offset=-4:deblock=0,0:psy=0:subme=0:keyint=50"
    ":bframes={b_frames}:scenecut=0:b-adapt=0:weightp=0:weightb=0:merange=4:dct-decimate=0:fast-pskip=0"
    ":sync-lookahead=0:sliced-threads=1",
    "-movflags +faststart -f mp4",
    quantiser=27,
    worst_quantiser=41,
)
# Keyframes as close as H264's would make the file a quarter larger, and no page scrubs through it.
VP9 = Codec(
    "-c:v libvpx-vp9 -crf {} -b:v 0 -deadline realtime -cpu-used 8 -g 128 -row-mt 1 -threads 4",
    "-f webm",
    quantiser=34,
    worst_quantiser=54,
)
GIF = Codec("", "-loop 0 -f gif", palette=True)

FORMATS = {
    ".mp4": Format("video", H264, for_powerpoint=True),
    ".webm": Format("video", VP9),
    ".gif": Format("video", GIF),
    ".html": Format("page", H264),
    ".pptx": Format("deck", H264, for_powerpoint=True),
    ".png": Format("still"),
    ".svg": Format("still"),
    ".pdf": Format("still"),
    ".csv": Format("numbers"),
}


def most_b_frames(pixels: int) -> int:
    """The encoder holds them all at once. 16 is its own limit, and is reached up to 1920x1080."""
    return max(3, min(16, 16 * 1920 * 1080 // pixels))


def encoder_threads(pixels: int) -> int:
    """By the frame and not by the machine, so that all write the same file. One keeps up with 1280x720."""
    return max(1, min(4, round(pixels / 1e6)))


def windows_decodes(width: int, height: int, fps: float) -> bool:
    """Microsoft's H.264 decoder takes 4096x2304 at most, and level 5.1's 16x16 macroblocks in a second."""
    macroblocks = math.ceil(width / 16) * math.ceil(height / 16)
    return width <= 4096 and height <= 2304 and macroblocks * fps <= 983_040


def format_of(path: Path) -> Format:
    if path.suffix.lower() not in FORMATS:
        raise UsageError(f"Cannot tell the format of {quoted(str(path))}. End it in {', '.join(FORMATS)}.")
    return FORMATS[path.suffix.lower()]


def remarks_on(path: Path, size: Size, fps: float) -> Iterator[str]:
    """Where a video is not quite what was asked for, or may not play."""
    codec = format_of(path).codec
    if codec and codec.palette and fps > FASTEST_GIF:
        yield f"{path.name} has {FASTEST_GIF} frames a second, the most that GIF viewers play"
    if codec and not codec.palette and size.even != size:
        yield f"{path.name} is rounded up to {size.even}, as video needs even sides"
    if format_of(path).for_powerpoint and not windows_decodes(*size, fps):
        yield (
            f"{path.name} may not play in PowerPoint, as Windows decodes H.264 up to level 5.1 and "
            "4096x2304; --size 3840x2160 at --fps 30, or 1920x1080 or 1080x1920 at 120, is within both"
        )

"""The output formats, by suffix. A new video format is one row of FORMATS."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from gdanim.errors import UsageError
from gdanim.phrases import quoted


@dataclass(frozen=True)
class Codec:
    arguments: str  # for ffmpeg
    crf: int = 0  # constant quality: lower is better
    worst_crf: int = 0  # beyond this, text is no longer clean
    palette: bool = False


@dataclass(frozen=True)
class Format:
    kind: Literal["video", "page", "still", "numbers"]
    codec: Codec | None = None


# superfast with the macroblock tree back on: files as small as veryfast's for two thirds of the work.
# A fixed thread count keeps memory the same on any machine.
H264 = Codec(
    "-c:v libx264 -preset superfast -x264-params mbtree=1:rc-lookahead=10:scenecut=0:b-adapt=0:weightp=0 "
    "-threads 4 -profile:v high -movflags +faststart -f mp4",
    crf=23,
    worst_crf=35,
)
VP9 = Codec(
    "-c:v libvpx-vp9 -b:v 0 -deadline realtime -cpu-used 8 -row-mt 1 -threads 4 -f webm", crf=34, worst_crf=54
)
GIF = Codec("-loop 0 -f gif", palette=True)

FORMATS = {
    ".mp4": Format("video", H264),
    ".webm": Format("video", VP9),
    ".gif": Format("video", GIF),
    ".html": Format("page", H264),
    ".png": Format("still"),
    ".svg": Format("still"),
    ".pdf": Format("still"),
    ".csv": Format("numbers"),
}


def format_of(path: Path) -> Format:
    if path.suffix.lower() not in FORMATS:
        raise UsageError(f"Cannot tell the format of {quoted(str(path))}. End it in {', '.join(FORMATS)}.")
    return FORMATS[path.suffix.lower()]

"""One ffmpeg process that is fed raw frames, and whose failure is never missed."""

import os
import re
import socket
import struct
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from pathlib import Path
from typing import IO, Literal

import imageio_ffmpeg

from gdanim.core.errors import GdanimError
from gdanim.output.drafts import DraftError
from gdanim.spec.values import Size

Layout = Literal["RGBA", "NV12"]  # of a frame's pixels

# glibc would hand each frame's buffer back to the kernel, and then fault in a fresh one page by page.
_REUSE_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**27)}

# ffmpeg's exit status does not tell its failures apart, so its words must. A thread that finds no room for
# its stack is "temporarily unavailable".
_NO_MEMORY = re.compile(r"memory|alloc|temporarily unavailable|thread.*fail|fail.*thread", re.IGNORECASE)
_NO_SPACE = re.compile(r"no space left|file too large|quota exceeded", re.IGNORECASE)
_NO_ENCODER = re.compile(r"unknown encoder|unrecognized option", re.IGNORECASE)
_KILLED = -9  # by SIGKILL, which is how a system that is short of memory ends its largest process
_SAVE_MEMORY = "Lower --size, or write fewer videos at a time."


def _explain(status: int, complaints: list[str]) -> str:
    # Without the prefix that names a part of ffmpeg, and without file names, which may hold any word.
    lines = [re.sub(r"^(\[.*?\] )+|file:.*\.part", "", line).strip() for line in complaints]
    for line in lines:
        if _NO_SPACE.search(line):
            return f"ffmpeg failed ({line}). Check the free disk space."
        if _NO_MEMORY.search(line):
            return f"ffmpeg ran out of memory ({line}). {_SAVE_MEMORY}"
        if _NO_ENCODER.search(line):
            return f"this ffmpeg lacks the format's encoder ({line}). Unset IMAGEIO_FFMPEG_EXE."
    if status == _KILLED:
        return f"ffmpeg was killed, most likely for lack of memory. {_SAVE_MEMORY}"
    if lines:
        cause = lines[0]
    elif status:
        cause = f"it exited with status {status}"
    else:
        cause = "it wrote nothing"
    return f"ffmpeg failed ({cause}). Check the free memory and disk space, and IMAGEIO_FFMPEG_EXE if set."


class Encoder:
    layout: Layout = "RGBA"

    def __init__(
        self, process: "subprocess.Popen[bytes]", pipe: IO[bytes], log: IO[bytes], out: Path
    ) -> None:
        self._process, self._pipe, self._log, self._out = process, pipe, log, out

    def write(self, data: bytes | memoryview) -> None:
        try:
            self._pipe.write(data)
        except OSError:
            raise self._failure() from None

    def send(self, frame: memoryview, number: int) -> None:
        """Numbers may be skipped: the frame before then lasts longer."""
        self.write(struct.pack("<IQ", frame.nbytes, number))
        self.write(frame)

    def end_input(self) -> None:
        with suppress(OSError):
            self._pipe.close()

    def finish(self) -> None:
        self.end_input()
        # ffmpeg can report a failed write and still exit with 0.
        if self._process.wait() or self._complaints() or not self._out.stat().st_size:
            raise self._failure()

    def _complaints(self) -> list[str]:
        self._log.seek(0)
        return self._log.read(20_000).decode(errors="replace").strip().splitlines()

    def _failure(self) -> GdanimError:
        self.end_input()
        return DraftError(_explain(self._process.wait(), self._complaints()), self._out)


def look_for_ffmpeg() -> None:
    """imageio-ffmpeg runs it once to see that it works, and remembers. An idle core can do that meanwhile."""

    def look() -> None:
        with suppress(OSError, RuntimeError):  # they are explained when it is needed
            imageio_ffmpeg.get_ffmpeg_exe()

    threading.Thread(target=look).start()


def frame_rate(fps: float) -> Fraction:
    return Fraction(fps).limit_denominator(1001)


def _ivf_header(layout: Layout, size: Size, fps: float) -> bytes:
    """IVF is the simplest container with timestamps, which spare a repeated frame its copy and conversion."""
    sides, rate = size if layout == "RGBA" else size.even, frame_rate(fps).as_integer_ratio()
    return struct.pack("<4sHH4sHHII8x", b"DKIF", 0, 32, layout.encode(), *sides, *rate)


def _channel() -> tuple[IO[bytes], IO[bytes]]:
    """The ends at which ffmpeg reads and gdanim writes."""
    if sys.platform != "linux":
        reading, writing = os.pipe()
    else:  # a socket moves frames in half the processor time of a pipe
        theirs, ours = socket.socketpair()
        ours.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 1 << 22)
        reading, writing = theirs.detach(), ours.detach()
    return os.fdopen(reading, "rb"), os.fdopen(writing, "wb")


@contextmanager
def _running(arguments: list[str], out: Path) -> Iterator[Encoder]:
    """Leaving the block stops the process, whatever has happened."""
    reading, writing = _channel()
    with tempfile.TemporaryFile() as log, reading, writing:
        try:
            command = [imageio_ffmpeg.get_ffmpeg_exe(), "-y", "-v", "error", "-nostdin", *arguments]
            process = subprocess.Popen(
                command,
                stdin=reading,
                stdout=subprocess.DEVNULL,
                stderr=log,
                env=_REUSE_MEMORY | dict(os.environ),
            )
        except (OSError, RuntimeError) as error:
            raise GdanimError(
                f"Cannot start ffmpeg ({error}). Unset IMAGEIO_FFMPEG_EXE, or reinstall imageio-ffmpeg."
            ) from None
        reading.close()  # or a write would wait for ever on an ffmpeg that has died
        running = Encoder(process, writing, log, out)
        try:
            yield running
        finally:
            process.kill()
            running.end_input()
            process.wait()


@contextmanager
def encoder(layout: Layout, size: Size, fps: float, arguments: list[str], out: Path) -> Iterator[Encoder]:
    source = "-f ivf -c:v rawvideo -probesize 32 -i pipe:0"
    out.write_bytes(b"")
    # "file:" keeps ffmpeg from reading an option or a protocol into the name.
    with _running([*source.split(), *arguments, f"file:{out}"], out) as running:
        running.layout = layout
        running.write(_ivf_header(layout, size, fps))
        yield running


def copy_stream(inputs: list[str], output: list[str], blamed: Path) -> None:
    """Cut or join a video that is already encoded. A failure is put down to the file `blamed`."""
    with _running([*inputs, "-map", "0:v", "-c", "copy", *output], blamed) as running:
        running.finish()

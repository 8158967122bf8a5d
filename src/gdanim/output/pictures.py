"""Write a Film in every format that was asked for."""

import shutil
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from gdanim.output.budget import Rung, fit_budget
from gdanim.output.film import Film
from gdanim.output.player import player_page
from gdanim.output.stills import write_still
from gdanim.output.video import FASTEST_GIF, Encoding, write_videos
from gdanim.progress import Progress
from gdanim.spec.formats import format_of
from gdanim.spec.values import Size


def _write_moving(
    film: Film,
    drafts: Mapping[Path, Path],
    encodings: Mapping[Path, Encoding],
    progress: Callable[[int, int], None],
) -> None:
    """Files that would be encoded alike, such as an mp4 and the page that holds it, are encoded once."""
    encoded = {encoding: drafts[path] for path, encoding in encodings.items()}
    write_videos(film, {draft: encoding for encoding, draft in encoded.items()}, progress)
    for path, encoding in encodings.items():
        if drafts[path] != encoded[encoding]:
            shutil.copyfile(encoded[encoding], drafts[path])
    for path in encodings:
        if format_of(path).kind == "page":
            drafts[path].write_text(player_page(film, drafts[path].read_bytes()), "utf-8", errors="replace")


def _adjustments(rung: Rung) -> list[str]:
    even = rung.size.even
    if rung.encoding.codec.palette:
        return [f"has {FASTEST_GIF} frames a second, the most that GIF viewers play"] * (
            rung.fps > FASTEST_GIF
        )
    return [f"is rounded up to {even}, as video needs even sides"] * (even != rung.size)


def write_pictures(
    film: Film,
    drafts: Mapping[Path, Path],
    stills: Sequence[int],
    max_size: int | None,
    remake: Callable[[Size, float], Film],
    progress: Progress,
) -> list[tuple[str, str]]:
    """`remake` lays the picture out afresh, so that text stays sharp in a smaller version. Returns notes."""
    encodings = {
        path: Encoding(codec, codec.quantiser) for path in drafts if (codec := format_of(path).codec)
    }
    for path, draft in drafts.items():
        if path not in encodings:
            write_still(film, stills, path.suffix, draft)
    if encodings:
        _write_moving(film, drafts, encodings, partial(progress, "Drawing"))

    def encode(path: Path, rung: Rung) -> int:
        version = film if (rung.size, rung.fps) == (film.size, film.fps) else remake(rung.size, rung.fps)
        _write_moving(version, drafts, {path: rung.encoding}, partial(progress, "Shrinking"))
        return drafts[path].stat().st_size

    notes = []
    for path, encoding in encodings.items():
        asked = rung = Rung(encoding, film.fps, film.size)
        if max_size:
            rung = fit_budget(asked, drafts[path].stat().st_size, max_size, partial(encode, path))
        changes = [f"fits --max-size with {rung.changes_from(asked)}"] * (rung != asked)
        notes += [("note", f"{path.name} {change}") for change in changes + _adjustments(rung)]
    return notes

"""Write a single clip in every format that was asked for."""

import shutil
import tempfile
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from gdanim.core.moment import Moment
from gdanim.core.progress import Progress
from gdanim.output.budget import Rung, fit_budget
from gdanim.output.drafts import writing
from gdanim.output.film import Film, Reel, Scene
from gdanim.output.player import poster_of, write_page
from gdanim.output.slides import cut_slides
from gdanim.output.stills import write_still
from gdanim.output.video import Encoding, encodings_of, write_videos
from gdanim.spec.formats import format_of, remarks_on
from gdanim.spec.values import Size


def _wrap(scene: Scene, kind: str, draft: Path) -> None:
    """Replace the video in a draft with the page or the deck that holds it."""
    film = Film([Reel.of(scene)])
    with tempfile.TemporaryDirectory(prefix="gdanim-") as folder:
        video = shutil.copyfile(draft, Path(folder, "video.mp4"))
        if kind == "page":
            write_page(film, video, poster_of(scene), draft)
        else:
            from gdanim.output.deck import write_deck

            write_deck(cut_slides(scene, video, Path(folder)), scene.size, film.title, scene.language, draft)


def _write_moving(
    scene: Scene,
    drafts: Mapping[Path, Path],
    encodings: Mapping[Path, Encoding],
    progress: Callable[[int, int], None],
) -> None:
    """Files that would be encoded alike, such as an mp4 and the page that holds it, are encoded once."""
    encoded = {encoding: drafts[path] for path, encoding in encodings.items()}
    write_videos(scene, {draft: encoding for encoding, draft in encoded.items()}, progress)
    for path, encoding in encodings.items():
        if drafts[path] != encoded[encoding]:
            with writing(drafts[path]):
                shutil.copyfile(encoded[encoding], drafts[path])
    for path in encodings:
        if (kind := format_of(path).kind) != "video":
            with writing(drafts[path]):
                _wrap(scene, kind, drafts[path])


def write_pictures(
    scene: Scene,
    drafts: Mapping[Path, Path],
    stills: Sequence[Moment],
    max_size: int | None,
    remake: Callable[[Size, float], Scene],
    progress: Progress,
) -> list[tuple[str, str]]:
    """`remake` lays the picture out afresh, so that text stays sharp in a smaller version. Returns notes."""
    encodings = encodings_of(drafts)
    progress("Drawing", 0, 1)
    for path in drafts.keys() - encodings:
        write_still(scene, stills, path.suffix, drafts[path])
    if encodings:
        _write_moving(scene, drafts, encodings, partial(progress, "Drawing"))

    def encode(path: Path, rung: Rung) -> int:
        version = scene if (rung.size, rung.fps) == (scene.size, scene.fps) else remake(rung.size, rung.fps)
        _write_moving(version, drafts, {path: rung.encoding}, partial(progress, "Shrinking"))
        return drafts[path].stat().st_size

    remarks = []
    for path, encoding in encodings.items():
        asked = rung = Rung(encoding, scene.fps, scene.size)
        if max_size:
            rung = fit_budget(asked, drafts[path].stat().st_size, max_size, partial(encode, path))
        if rung != asked:
            remarks.append(f"{path.name} fits --max-size with {rung.changes_from(asked)}")
        remarks += remarks_on(path, rung.size, rung.fps)
    return [("note", remark) for remark in remarks]

"""Fonts that cover the user's text, and matplotlib settings that owe nothing to the user's own."""

import logging
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

import matplotlib
from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

from gdanim.errors import UsageError
from gdanim.phrases import quoted, suggestion
from gdanim.process_lock import PROCESS_LOCK

SANS, MONO = "DejaVu Sans", "DejaVu Sans Mono"  # these come with matplotlib


@contextmanager
def own_style() -> Iterator[None]:
    log = logging.getLogger("matplotlib.font_manager")
    with PROCESS_LOCK, matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update({"svg.hashsalt": "gdanim", "text.hinting": "none"})
        # Missing glyphs are reported once, in the summary.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not")
        level = log.level
        log.setLevel(logging.ERROR)  # a fallback font may have no bold
        try:
            yield
        finally:
            log.setLevel(level)


def _register(path: str) -> str:
    if not any(entry.fname == path for entry in font_manager.fontManager.ttflist):
        font_manager.fontManager.addfont(path)
    return next(entry.name for entry in font_manager.fontManager.ttflist if entry.fname == path)


def _requested(font: str) -> str:
    installed = {name.lower(): name for name in font_manager.get_font_names()}
    if font.lower() in installed:
        return installed[font.lower()]
    try:
        return _register(str(Path(font).expanduser().resolve(strict=True)))
    except (OSError, RuntimeError, ValueError):
        raise UsageError(
            f"--font {quoted(font)} is not an installed font or a font file.{suggestion(font, installed)}"
        ) from None


def _fallbacks() -> Iterator[str]:
    # Found, not imported: importing the package would change the caller's rcParams.
    package = find_spec("matplotlib_fontja")
    if package and package.origin:
        yield from map(str, Path(package.origin).parent.glob("fonts/*.ttf"))
    regular_first = sorted(
        font_manager.findSystemFonts(), key=lambda path: ("regular" not in path.lower(), path)
    )
    yield from regular_first


def _covered(path: str, characters: set[str]) -> set[str]:
    try:
        font = FT2Font(path)
    except (OSError, RuntimeError):
        return set()
    return {each for each in characters if font.scalable and font.get_char_index(ord(each))}


def choose_fonts(texts: Iterable[str], font: str | None) -> tuple[list[str], str]:
    """The families to draw with, and the characters that none of them has."""
    families = [_requested(font), SANS] if font else [SANS]
    missing = {each for text in texts for each in text if not each.isascii() and each.isprintable()}
    for family in families if missing else ():
        missing -= _covered(font_manager.findfont(font_manager.FontProperties(family=[family])), missing)
    for path in _fallbacks() if missing else ():
        if found := _covered(path, missing):
            families.append(_register(path))
            missing -= found
        if not missing:
            break
    return families, "".join(sorted(missing))

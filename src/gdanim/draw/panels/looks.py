"""Colours and markers that tell the runs of one picture apart."""

from collections.abc import Sequence

from gdanim.draw.kit.theme import MARKERS, Theme
from gdanim.draw.kit.vision import contrast, difference, hue_gap
from gdanim.recording.descent import Look

APART, WELL_APART = 15, 25  # distances in CIELAB
OTHER_HUE = 35  # degrees
LEAST_CONTRAST = 3


def _distance(colour: str, taken: Sequence[str]) -> float:
    return min((difference(colour, other) for other in taken), default=100)


def _free_colour(theme: Theme, taken: Sequence[str]) -> str:
    """The palette's first with a hue of its own, or failing that the one least like those taken."""
    new_hues = [each for each in theme.runs if all(hue_gap(each, other) > OTHER_HUE for other in taken)]
    for least in (WELL_APART, APART):
        for colour in new_hues:
            if _distance(colour, taken) > least:
                return colour
    return max(theme.runs, key=lambda colour: _distance(colour, taken))


def choose_colours(looks: Sequence[Look], theme: Theme) -> list[str]:
    """Wishes are granted in order. Only then do the rest choose, so that none takes a later run's own."""
    colours: dict[int, str] = {}
    for run, look in enumerate(looks):
        wish = look.colours[theme.dark]
        shows = min(contrast(wish, ground) for ground in (theme.paper, theme.summit)) >= LEAST_CONTRAST
        if shows and _distance(wish, list(colours.values())) > APART:
            colours[run] = wish
    for run in range(len(looks)):
        if run not in colours:
            colours[run] = _free_colour(theme, list(colours.values()))
    return [colours[run] for run in range(len(looks))]


def choose_markers(looks: Sequence[Look]) -> list[str]:
    wishes = [look.marker for look in looks]
    free = (marker for marker in MARKERS if marker not in wishes)
    return [next(free) if wish in wishes[:run] else wish for run, wish in enumerate(wishes)]

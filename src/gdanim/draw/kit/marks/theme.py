"""Colours. Classes and runs also differ in marker, so that colour is never the only cue."""

from dataclasses import dataclass

from matplotlib.colors import CSS4_COLORS, is_color_like, to_hex, to_rgb

from gdanim.core.arrays import Array
from gdanim.core.errors import UsageError
from gdanim.core.phrases import quoted, suggestion
from gdanim.draw.kit.marks.vision import contrast

MARKERS = "os^Dv<>PXh"
SET_COLOUR = "#ffd23f"  # of a constraint's set: no path, arrow or ground beside it has it


def check_colour(colour: str) -> None:
    if colour.lower() == "none" or not is_color_like(colour):
        raise UsageError(
            f"There is no colour {quoted(colour)}.{suggestion(colour, CSS4_COLORS)} "
            "Give one of matplotlib's, such as crimson, tab:blue or #1b9e77."
        )


def mix(colour: str, other: str, share: float) -> str:
    """`colour`, moved this share of the way to `other`."""
    red, green, blue = (a + (b - a) * share for a, b in zip(to_rgb(colour), to_rgb(other), strict=True))
    return to_hex((red, green, blue))


@dataclass(frozen=True)
class Theme:
    dark: bool
    paper: str
    ink: str
    muted: str
    rule: str
    alert: str
    accent: str
    valley: str
    summit: str
    contour: str
    categories: tuple[str, ...]
    runs: tuple[str, ...]  # for a run that cannot have its optimiser's colour, the most vivid first

    def category(self, index: int) -> tuple[str, str]:
        """A colour and a marker. Past ten, the same colours come with other markers."""
        return self.categories[index % 10], MARKERS[(index + index // 10) % 10]

    def tint(self, colour: str, strength: float) -> str:
        return mix(self.paper, colour, strength)

    def legible(self, colour: str, least: float = 3) -> str:
        """Moved towards the ink until words in it have this contrast with the paper."""
        shades = (mix(colour, self.ink, tenths / 10) for tenths in range(11))
        return next(each for each in shades if contrast(each, self.paper) >= least)

    def strongest_tint(self, colour: str) -> float:
        """The strength of shading in this colour on which every run can still be seen."""
        strengths = (percent / 100 for percent in range(35, 0, -1))
        limit = contrast(self.summit, self.paper)
        return next(each for each in strengths if contrast(self.tint(colour, each), self.paper) <= limit)

    def terrain(self, heights: Array) -> list[str]:
        return [mix(self.valley, self.summit, height) for height in heights]


# fmt: off
THEMES = {
    "light": Theme(
        False, "#ffffff", "#1c2433", "#5d6679", "#d5d9e2", "#b3261e", "#7b3ff2", "#ffffff", "#d0d9ea",
        "#94a1bd",
        ("#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#5b2c91", "#7a4a1d", "#333a48",
         "#9aa000"),
        ("#0a78d0", "#a90000", "#10845e", "#7b3ff2", "#ad6900", "#ce3f91", "#14308f", "#5b2c1a", "#85205c",
         "#23252d")),
    "dark": Theme(
        True, "#12161f", "#eef1f7", "#a3acbf", "#394154", "#ff8a80", "#b39bff", "#12161f", "#35405a",
        "#566380",
        ("#ff8c3a", "#4aa8ee", "#2fd0a8", "#f09ccb", "#f5d547", "#b5e2ff", "#a583ff", "#b98a4e", "#e6e6e6",
         "#9aa000"),
        ("#6ed8ff", "#ff6237", "#60dfac", "#b49bff", "#ffc139", "#f08ad0", "#7284fb", "#ba8a62", "#d56d8d",
         "#eef2fe")),
}
# fmt: on

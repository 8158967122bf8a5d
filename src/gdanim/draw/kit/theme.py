"""Colours. Classes and runs also differ in marker, so that colour is never the only cue."""

from dataclasses import dataclass

from matplotlib.colors import to_hex, to_rgb

from gdanim.arrays import Array

MARKERS = "os^Dv<>PXh"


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
    categories: tuple[str, ...]

    def category(self, index: int) -> tuple[str, str]:
        """A colour and a marker. Past ten, the same colours come with other markers."""
        return self.categories[index % 10], MARKERS[(index + index // 10) % 10]

    def tint(self, colour: str, strength: float) -> str:
        return mix(self.paper, colour, strength)

    @property
    def contour(self) -> str:
        return mix(self.summit, self.muted, 0.15)

    def terrain(self, heights: Array) -> list[str]:
        return [mix(self.valley, self.summit, height) for height in heights]


# fmt: off
THEMES = {
    "light": Theme(
        False, "#ffffff", "#1c2433", "#5d6679", "#d5d9e2", "#b3261e", "#7b3ff2", "#fcfdfe", "#b9c1d4",
        ("#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#5b2c91", "#7a4a1d", "#333a48",
         "#9aa000")),
    "dark": Theme(
        True, "#12161f", "#eef1f7", "#a3acbf", "#394154", "#ff8a80", "#b39bff", "#141925", "#434d66",
        ("#ff8c3a", "#4aa8ee", "#2fd0a8", "#f09ccb", "#f5d547", "#b5e2ff", "#a583ff", "#b98a4e", "#e6e6e6",
         "#9aa000")),
}
# fmt: on

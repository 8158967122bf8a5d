"""Words on the things that they name. Each holds its side, or is in the key if no side is clear."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from gdanim.core.arrays import Array, evenly_spaced
from gdanim.core.maths import CLOSE, OPEN
from gdanim.core.moment import Moment
from gdanim.draw.kit.marks.marks import Dot, one_line
from gdanim.draw.kit.page.page import BODY, SMALL, Page, Seek
from gdanim.draw.kit.page.placer import Ink, Placer
from gdanim.draw.kit.page.plot import Key, Plot
from gdanim.draw.kit.text.tag import Tag
from gdanim.draw.panels.parts.labels import along
from gdanim.recording.swept import Swept

SIDES = np.array([(0, -1), (1, 0), (0, 1), (-1, 0), (1, -1), (-1, -1), (1, 1), (-1, 1)])
FRAMES = 12  # of a picture that moves, in which a spot is tried
COVERING = 100  # the cost of lying on a line in every frame
TOLERATED = 0.35  # the share of the frames in which a line may pass under a label

Lines = Callable[[int], Sequence[Array]]  # at a position of the dial. A line may be a single point


@dataclass(frozen=True, eq=False)
class Label:
    words: str
    colour: str
    # Where it may point, the best first: (anchors, 2), or (values, anchors, 2) if its thing moves.
    anchors: Array
    swatch: Dot | None = None  # for the key. With none, it takes the least bad spot
    since: int | Array = 0  # the position that the dial must have passed, or one for each anchor
    gaps: Sequence[float] = (6,)  # from the anchor. With none, it lies on it
    needed: bool = True  # or else it is left out where no spot is clear
    when: Callable[[Moment], bool] = lambda moment: True
    briefly: str = ""  # in place of the words, while the dial is at `since` and so gives their number


def _is_formula(words: str) -> bool:
    return words.startswith(OPEN) and words.endswith(CLOSE)


def add_tag(page: Page, words: str, colour: str) -> Tag:
    colour = page.theme.legible(colour, 5.5 if OPEN in words else 3)  # maths has thin strokes
    font = page.font(BODY if _is_formula(words) else SMALL, False, words)
    return page.move(Tag(page.space, words, font, colour, page.theme.paper))


def _ink_of(plot: Plot, lines: Sequence[Array]) -> Ink:
    return Ink(plot.box, along([plot.on_page(plot.near(one_line(lines)))], most=50_000))


class Labels:
    """A plot whose key holds only the labels that found no spot. `add` them after all that they lie over."""

    def __init__(
        self,
        page: Page,
        swept: Swept,
        make_plot: Callable[[Key], Plot],
        labels: Sequence[Label],
        lines: Lines,
        faint: Sequence[Array] = (),
    ) -> None:
        """A label keeps off the `lines`, and would rather keep off the `faint` ones."""
        self._count = len(swept.values)
        self._frames = np.append(evenly_spaced(self._count - 1, FRAMES), swept.telling)
        in_the_way = [lines(int(at)) for at in self._frames]
        keyed: list[Label] = []
        while True:  # a key takes room, so the others are tried again
            before = len(page.figure.artists)
            self.plot = make_plot([(each.swatch, each.words) for each in keyed if each.swatch])
            self._spots = self._place([each for each in labels if each not in keyed], in_the_way, faint)
            lost = [each for each in labels if each.swatch and each not in (*keyed, *self._spots)]
            if not lost or "legend" in page.hidden:
                break
            keyed = [each for each in labels if each in (*keyed, *lost)]
            page.locators.pop()
            for artist in page.figure.artists[before:]:
                artist.remove()

    def _anchors(self, label: Label) -> Array:
        anchors = np.broadcast_to(label.anchors, (self._count, *label.anchors.shape[-2:]))
        return self.plot.on_page(anchors.reshape(-1, 2)).reshape(anchors.shape)

    def _place(
        self, labels: Sequence[Label], in_the_way: Sequence[Sequence[Array]], faint: Sequence[Array]
    ) -> dict[Label, tuple[int, Array]]:
        """For each, its anchor and the way from there to the start of its baseline."""
        plot, spots = self.plot, {}
        placer, pale = Placer(plot.box.inset(0, -6, -6)), _ink_of(plot, faint)
        inks = [_ink_of(plot, lines) for lines in in_the_way]
        for label in labels:
            height = BODY if _is_formula(label.words) else SMALL
            half = np.array([plot.page.measure(label.words, SMALL) + 2, height]) / 2
            sides = SIDES / np.hypot(*SIDES.T)[:, None]
            offsets = np.vstack([SIDES * half + sides * gap for gap in label.gaps] or [np.zeros((1, 2))])
            anchors = self._anchors(label)[self._frames].swapaxes(0, 1)
            centres = (anchors[:, None] + offsets[:, None]).reshape(-1, len(inks), 2)
            of_anchor, of_offset = np.divmod(np.arange(len(centres)), len(offsets))
            shown = np.broadcast_to(label.since, len(anchors))[of_anchor, None] <= self._frames
            shown &= [label.when(Moment(int(at))) for at in self._frames]
            shown[:, -1] = label.when(Moment(int(self._frames[-1]), revisit=True))
            centres[~shown] = np.nan
            under = np.column_stack([ink.under(centres[:, at], half - 1) for at, ink in enumerate(inks)])
            covers = ((under > 0) | np.isnan(centres[..., 0])) & shown
            share = np.maximum(covers.sum(1) / shown.sum(1).clip(1), covers[:, -1])  # the last one stays
            costs = COVERING * share + under.mean(1) + 0.5 * pale.under(centres[:, -1], half)
            costs += 30 * of_anchor / len(anchors) + 0.4 * of_offset
            outside = (~placer.holds(centres, half) & np.isfinite(centres[..., 0])).any(1)
            fussy = label.swatch is not None or not label.needed
            costs[outside | (fussy & (share > TOLERATED))] = np.inf
            if (best := placer.choose(centres, half + 2, costs)) is not None:
                spots[label] = int(of_anchor[best]), offsets[of_offset[best]] + [1 - half[0], 0.33 * SMALL]
        return spots

    def _add(self, label: Label, anchor: int, offset: Array) -> Seek:
        page, baselines = self.plot.page, self._anchors(label)[:, anchor] + offset
        since = np.broadcast_to(label.since, label.anchors.shape[-2])[anchor]
        full = add_tag(page, label.words, label.colour)
        brief = add_tag(page, label.briefly, label.colour) if label.briefly else None
        width = page.measure(label.words, SMALL)
        nearer = np.array([width - page.measure(label.briefly, SMALL), 0]) * np.clip(-offset[0] / width, 0, 1)

        def seek(moment: Moment) -> None:
            baseline = moment.glide(baselines)
            is_shown = moment.has_passed(since) and label.when(moment) and np.isfinite(baseline).all()
            full.baseline, full.opacity = baseline, float(is_shown)
            if brief:
                brief.baseline, brief.opacity = baseline + nearer, float(moment.tick == since)
                full.opacity *= 1 - brief.opacity

        return seek

    def add(self) -> list[Seek]:
        return [self._add(label, *spot) for label, spot in self._spots.items()]


def on_curve(words: str, colour: str, swatch: Dot, points: Array) -> Label:
    """`points` has one for each value. The name is there from the first frame, so it lies near the start."""
    return Label(words, colour, points[evenly_spaced(len(points) // 4, 16)], swatch, gaps=(5, 11))

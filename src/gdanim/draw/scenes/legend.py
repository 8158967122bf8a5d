"""The legend under a comparison: each run's name, with its loss as it changes."""

from collections.abc import Mapping, Sequence

import numpy as np

from gdanim.draw.kit.digits import readings
from gdanim.draw.kit.page import BODY, SMALL, Page, Seek
from gdanim.draw.panels.tracks import Track, by_label
from gdanim.moment import Moment


def _loss_readings(tracks: Sequence[Track]) -> dict[Track, list[str]]:
    """In one format, so that runs can be compared at a glance."""
    losses = [track.figures["loss"] for track in tracks]
    calm = np.concatenate([loss[: track.calm] for track, loss in zip(tracks, losses, strict=True)])
    texts = iter(readings(np.concatenate([calm, *losses]), len(calm), fine=True)[len(calm) :])
    return {track: [next(texts) for _ in track.steps] for track in tracks}


class _Entry:
    """One run's changing text in the legend. With several starts, the range of their losses."""

    def __init__(self, starts: list[Track], losses: Mapping[Track, list[str]], count_steps: bool) -> None:
        self.starts, self.losses = starts, [losses[track] for track in starts]
        self.digits = len(str(starts[0].steps[-1])) if count_steps else 0
        self.longest = max(len(self.text(track.moment_of(at))[0]) for track in starts for at in (0, -1))

    def text(self, moment: Moment) -> tuple[str, bool]:
        """The text, and whether it is bad news."""
        fated = [track.fate for track in self.starts if track.has_met_fate(moment)]
        if len(fated) == len(self.starts) == 1:
            return str(fated[0]), True
        if fated and fated[0]:
            return f"{len(fated)} of {len(self.starts)} {fated[0].outcome.value}", True
        now = sorted(
            (track.figures["loss"][track.index(moment)], texts[track.index(moment)])
            for track, texts in zip(self.starts, self.losses, strict=True)
        )
        spread = f" to {now[-1][1]}" if len(now) > 1 else ""
        steps = f"  step {self.starts[0].step(moment):{self.digits}}" if self.digits else ""
        if any(track.has_stopped_short(moment) for track in self.starts):
            return f"loss {now[0][1]}{spread}{steps}  not converged", True
        return f"loss {now[0][1]}{spread}{steps}", False


def add_legend(page: Page, tracks: Sequence[Track], names: Mapping[str, str], count_steps: bool) -> Seek:
    """In as few rows as the width allows, with the changing texts lined up in each column."""
    losses = _loss_readings(tracks)
    entries = [_Entry(starts, losses, count_steps) for starts in by_label(tracks)]
    labels = [names[entry.starts[0].label] for entry in entries]
    room, gap = page.free.width, 34
    size = BODY if len(entries) <= 4 and not page.compact else SMALL
    label_widths = [page.measure(label, size) + 34 for label in labels]
    text_widths = [entry.longest * page.advance(size) for entry in entries]
    for rows in range(1, len(entries) + 1):
        columns = [slice(first, first + rows) for first in range(0, len(entries), rows)]
        widths = [(max(label_widths[column]), max(text_widths[column])) for column in columns]
        if np.sum(widths) + gap * (len(columns) - 1) <= room:
            break
    else:
        widths = [(room - max(text_widths), max(text_widths))]

    box = page.take_bottom(rows * 1.4 * size + 8)
    live_texts = []
    for index, (entry, label) in enumerate(zip(entries, labels, strict=True)):
        column, row = divmod(index, rows)
        x = box.left + sum(map(sum, widths[:column])) + gap * column
        y = box.top + 8 + size + row * 1.4 * size
        page.swatch(x, y, entry.starts[0].head(page.theme))
        page.write(x + 22, y, label, size, room=widths[column][0] - 30)
        live_texts.append(page.live_text(x + widths[column][0], y, size))

    def seek(moment: Moment) -> None:
        for live, entry in zip(live_texts, entries, strict=True):
            live.text, alarming = entry.text(moment)
            live.colour = page.theme.alert if alarming else page.theme.ink

    return seek

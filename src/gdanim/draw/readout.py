"""The numbers under the panels: one run's readout, or the legend of several."""

from collections.abc import Mapping, Sequence

import numpy as np

from gdanim.draw.captions import Field, add_lines, add_readout
from gdanim.draw.digits import padded, readings, vector_readings
from gdanim.draw.page import BODY, SMALL, Page, Seek
from gdanim.draw.tracks import Track, by_label
from gdanim.maths.fit import Fit
from gdanim.phrases import percent


def _parameter_fields(track: Track) -> list[Field]:
    objective = track.run.objective
    values = objective.parameters(track.thetas)
    if not isinstance(objective, Fit):
        columns = zip(objective.variables, values.values(), strict=True)
        return [(name, readings(column, track.calm, 4)) for name, column in columns]
    if "b" not in values:
        return []
    bias = readings(values.pop("b"), track.calm)
    return [("w", vector_readings(list(values.values()), track.calm)), ("b", bias)]


def add_run_readout(page: Page, track: Track) -> list[Seek]:
    run, training = track.run, track.run.training
    fields: list[Field] = [("step", padded([f"{step}/{run.length}" for step in track.steps]))]
    if training and training.rows:
        epochs = training.samples_after(track.steps) / training.rows
        fields.append(("epoch", readings(epochs, digits=2 if training.steps_per_epoch == 1 else 3)))
    if training and training.schedule != "constant":
        fields.append(("rate", readings(np.array([training.rate_at(max(1, step)) for step in track.steps]))))
    fields += _parameter_fields(track)
    for name, values in track.figures.items():
        if name == "accuracy":
            decimals = 1 if run.objective.rows > 200 else 0  # one row in many must still show
            fields.append((name, padded([percent(share, decimals) for share in np.nan_to_num(values)])))
        else:
            fields.append((name.replace("_", " "), readings(values, track.calm, fine=name != "error")))
    if isinstance(run.objective, Fit) and run.objective.rare_class:
        name, rows = run.objective.rare_class
        found = run.objective.count_right(track.thetas, rows)
        fields.append((f"{page.shorten(name, BODY, 120)} found", padded([f"{n}/{len(rows)}" for n in found])))
    seeks = [add_readout(page, fields, track.index)]
    if caption := run.verdict:

        def lines(time: int) -> list[str]:
            return [caption if track.has_met_fate(time) or track.stops_short(time) else ""]

        seeks.append(add_lines(page, [page.theme.alert], len(caption), lines))
    return seeks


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
        self.digits = len(str(starts[0].steps[-1])) * count_steps
        self.longest = max(len(self.text(int(t.times[at]))[0]) for t in starts for at in (0, -1))

    def text(self, time: int) -> tuple[str, bool]:
        """The text, and whether it is bad news."""
        fated = [track.run.fate for track in self.starts if track.has_met_fate(time)]
        if len(fated) == len(self.starts) == 1:
            return str(fated[0]), True
        if fated and fated[0]:
            return f"{len(fated)} of {len(self.starts)} {fated[0].outcome.value}", True
        now = sorted(
            (track.figures["loss"][track.index(time)], texts[track.index(time)])
            for track, texts in zip(self.starts, self.losses, strict=True)
        )
        spread = f" to {now[-1][1]}" if len(now) > 1 else ""
        steps = f"  step {self.starts[0].step(time):{self.digits}}" if self.digits else ""
        if any(track.stops_short(time) for track in self.starts):
            return f"loss {now[0][1]}{spread}{steps}  not converged", True
        return f"loss {now[0][1]}{spread}{steps}", False


def add_legend(page: Page, tracks: Sequence[Track], names: Mapping[str, str], count_steps: bool) -> Seek:
    """In as few rows as the width allows, with the changing texts lined up in each column."""
    losses = _loss_readings(tracks)
    entries = [_Entry(starts, losses, count_steps) for starts in by_label(tracks)]
    labels = [names[entry.starts[0].run.label] for entry in entries]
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
    tickers = []
    for index, (entry, label) in enumerate(zip(entries, labels, strict=True)):
        column, row = divmod(index, rows)
        x = box.left + sum(map(sum, widths[:column])) + gap * column
        y = box.top + 8 + size + row * 1.4 * size
        page.swatch(x, y, entry.starts[0].head(page.theme))
        page.write(x + 22, y, label, size, room=widths[column][0] - 30)
        tickers.append(page.ticker(x + widths[column][0], y, size))

    def seek(time: int) -> None:
        for ticker, entry in zip(tickers, entries, strict=True):
            ticker.text, alarming = entry.text(time)
            ticker.colour = page.theme.alert if alarming else page.theme.ink

    return seek

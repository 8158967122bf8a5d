"""--explain in words: the update rule, with the numbers of the step that led to this frame."""

from collections.abc import Sequence

import numpy as np

from gdanim.draw.kit.captions import add_lines
from gdanim.draw.kit.digits import vector_readings
from gdanim.draw.kit.page import Page, Seek
from gdanim.draw.panels.tracks import Track, by_label
from gdanim.explanation import Vector
from gdanim.moment import Moment, Stage


def _rule_lines(track: Track, most: int) -> list[tuple[str, list[str]]]:
    """Each line's formula, and its numbers at every step on show. Step 0 has none yet."""
    steps = [track.explanations[number] for number in track.steps[1:]]

    def column(vectors: Sequence[Vector]) -> list[str]:
        entries = list(np.array([np.atleast_1d(vector)[: most + 1] for vector in vectors]).T)
        return vector_readings(entries, max(1, track.calm - 1), most, digits=4) if vectors else []

    of = "this batch's loss" if track.noisy else "the loss"
    lines = [(f"g ← gradient of {of}", column([step.gradient for step in steps]))]
    for row, working in enumerate(steps[0].workings if steps else ()):
        lines.append((working.formula, column([step.workings[row].value for step in steps])))
    steady = track.rates is None
    sums = zip(
        column([step.before for step in steps]),
        [f"{step.rate:g}" for step in steps] if steady else column([step.rate for step in steps]),
        column([step.direction for step in steps]),
        column([step.after for step in steps]),
        strict=True,
    )
    rule = f"θ ← θ − η·{steps[0].symbol if steps else 'd'}"
    if track.subject.settings.get("scale"):
        rule += " (standardised)"
    term = "({})" if track.thetas.shape[1] == 1 else "{}"  # a lone number may be negative
    lines.append((rule, [f"{old} − {rate} × {term.format(way)} = {new}" for old, rate, way, new in sums]))
    return [(formula, ["", *numbers]) for formula, numbers in lines]


def add_rule(page: Page, tracks: Sequence[Track]) -> Seek:
    """The whole rule for one run; for several, each one's last line."""
    firsts = [starts[0] for starts in by_label(tracks)]
    most = 2 if page.width > 700 else 1
    if firsts[0].thetas.shape[1] == 3 and page.width > 1100:
        most = 3
    if len(firsts) == 1:
        lines = _rule_lines(firsts[0], most)
        owners, colours = firsts * len(lines), [page.theme.ink] * len(lines)
        indent = max(len(formula) for formula, _ in lines[:-1])
    else:
        endings = [(track.name, *_rule_lines(track, most)[-1]) for track in firsts]
        lines = [(f"{name}: {formula}", numbers) for name, formula, numbers in endings]
        owners, colours = firsts, [track.colour for track in firsts]
        indent = max(len(formula) for formula, _ in lines)
    texts = [
        [f"{formula:{indent}} = {each}" if each else formula for each in numbers]
        for formula, numbers in lines
    ]

    # The gradient comes first and the move last, as with the arrows.
    stages = [Stage.GRADIENT, *[Stage.MOMENTUM] * (len(texts) - 2), Stage.MOVE]
    if len(firsts) > 1:
        stages = [Stage.MOVE] * len(texts)

    def at(moment: Moment) -> list[str]:
        shown = []
        for track, line, stage in zip(owners, texts, stages, strict=True):
            index, phase = track.explained(moment)
            shown.append(line[index if phase > stage.start else 0])
        return shown

    return add_lines(page, colours, max(len(text) for line in texts for text in line), at)

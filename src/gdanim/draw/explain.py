"""--explain in words: the update rule, with the numbers of the step that led to this frame."""

from collections.abc import Sequence
from itertools import repeat

import numpy as np

from gdanim.draw.captions import add_lines
from gdanim.draw.digits import vector_readings
from gdanim.draw.page import Page, Seek
from gdanim.draw.tracks import Track, by_label
from gdanim.maths.fit import Fit
from gdanim.spec.optimisers import Vector


def _rule_lines(track: Track, most: int) -> list[tuple[str, list[str]]]:
    """Each line's formula, and its numbers at every step on show. Step 0 has none yet."""
    training, objective = track.run.training, track.run.objective
    assert training
    optimiser = training.optimiser
    steps = [track.run.details[number] for number in track.steps[1:]]

    def column(vectors: Sequence[Vector]) -> list[str]:
        entries = list(np.array([vector[: most + 1] for vector in vectors]).T)
        return vector_readings(entries, max(1, track.calm - 1), most, digits=4) if vectors else []

    of = "this batch's loss" if training.batch_size < training.rows else "the loss"
    lines = [(f"g ← gradient of {of}", column([step.gradient for step in steps]))]
    for name, formula in optimiser.state.items():
        lines.append((f"{name} ← {formula}", column([step.state[name] for step in steps])))
    direction = optimiser.direction
    if len(direction) > 1:
        lines.append((f"d ← {direction}", column([step.direction for step in steps])))
    steady = training.schedule == "constant"
    sums = zip(
        column([step.before for step in steps]),
        repeat(f"{training.lr:g}") if steady else column([np.array([step.rate]) for step in steps]),
        column([step.direction for step in steps]),
        column([step.theta for step in steps]),
        strict=False,
    )
    scaled = isinstance(objective, Fit) and objective.model.scale
    rule = f"θ ← θ − η·{direction if len(direction) == 1 else 'd'}" + " (standardised)" * scaled
    lines.append((rule, [f"{old} − {rate} × {way} = {new}" for old, rate, way, new in sums]))
    return [(formula.format(**training.hyper), ["", *numbers]) for formula, numbers in lines]


def add_rule(page: Page, tracks: Sequence[Track]) -> Seek:
    """The whole rule for one run; for several, each one's last line."""
    firsts = [starts[0] for starts in by_label(tracks)]
    most = 3 if firsts[0].thetas.shape[1] == 3 and page.width > 1100 else 2 if page.width > 700 else 1
    if len(firsts) == 1:
        lines = _rule_lines(firsts[0], most)
        owners, colours = firsts * len(lines), [page.theme.ink] * len(lines)
        indent = max(len(formula) for formula, _ in lines[:-1])
    else:
        endings = [(track.run.label.partition(":")[0], *_rule_lines(track, most)[-1]) for track in firsts]
        lines = [(f"{name}: {formula}", numbers) for name, formula, numbers in endings]
        owners, colours = firsts, [track.colour for track in firsts]
        indent = max(len(formula) for formula, _ in lines)
    texts = [
        [f"{formula:{indent}} = {each}" if each else formula for each in numbers]
        for formula, numbers in lines
    ]

    def at(time: int) -> list[str]:
        return [line[track.index(time)] for track, line in zip(owners, texts, strict=True)]

    return add_lines(page, colours, max(len(text) for line in texts for text in line), at)

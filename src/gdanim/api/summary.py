"""What was read and what came of it, as labelled lines."""

from collections import Counter
from itertools import groupby

import numpy as np

from gdanim.dataset import Dataset
from gdanim.maths.comparison import Comparison
from gdanim.maths.fit import Fit
from gdanim.maths.ridge import Sweep
from gdanim.maths.run import KEPT_STEPS, Run
from gdanim.maths.surfaces import Surface
from gdanim.phrases import counted, listing, percent, point, quoted

Line = tuple[str, str]


def _data_lines(dataset: Dataset) -> list[Line]:
    held = f", and {len(dataset.test_y):,} held out" * bool(len(dataset.test_y))
    kind = f"classes {listing(dataset.classes)}" if dataset.classes else "a quantity"
    if len(dataset.classes) == 2:
        kind = f"classes {dataset.classes[0]} (0) and {dataset.classes[1]} (1)"
    return [
        ("data", f"{dataset.name}: {counted(len(dataset.y), 'row')}{held}"),
        ("features", listing(dataset.features, 12)),
        ("target", f"{dataset.target}: {kind}"),
        *(("note", note) for note in dataset.notes[:12]),
    ]


def _scaling(scaled: bool) -> str:
    return "standardised" if scaled else "unscaled"


def _outcome(run: Run) -> str:
    if run.fate:
        return run.verdict
    figures = run.objective.figures(run.thetas[-1:])
    parts = [
        f"accuracy {percent(value, 1)}" if name == "accuracy" else f"{name.replace('_', ' ')} {value:.4g}"
        for name, (value,) in figures.items()
    ]
    if isinstance(run.objective, Surface):
        return f"{parts[0]} at {point(run.thetas[-1])}"
    if run.objective.rare_class:
        name, rows = run.objective.rare_class
        (found,) = run.objective.count_right(run.thetas[-1:], rows)
        parts.append(f"{found:,} of the {len(rows):,} rows of {quoted(name)} found")
    return "; ".join(filter(None, [", ".join(parts), run.verdict]))


def _destination(run: Run, surface: Surface) -> str:
    reach = 0.03 * np.ptp(surface.bounds, axis=0).max()
    near = [at for at in surface.minima if np.linalg.norm(run.thetas[-1] - at) < reach]
    return f"reached {point(near[0])}" if near else run.fate.outcome.value if run.fate else "ended elsewhere"


def _run_lines(starts: list[Run]) -> list[Line]:
    run, objective = starts[0], starts[0].objective
    rate = f" at rate {run.training.lr:g}" if run.training else ""
    length = f"{run.label}, {counted(run.length, 'step')}{rate}"
    if len(starts) == 1:
        return [("result", f"{length}: {_outcome(run)}")]
    lines = [("result", length)]
    for each in starts[:10]:
        origin = f"from {point(each.thetas[0])}: " * isinstance(objective, Surface)
        lines.append((f"start {each.start_number}", origin + _outcome(each)))
    if isinstance(objective, Surface) and objective.minima:
        ends = Counter(_destination(each, objective) for each in starts)
    else:
        ends = Counter(each.fate.outcome.value for each in starts if each.fate)
    return lines + [("starts", ", ".join(f"{count} {end}" for end, count in ends.items()))] * bool(ends)


def _ridge_lines(sweep: Sweep) -> list[Line]:
    lambdas, conditions = sweep.lambdas, sweep.table["condition"]
    lines = [("model", f"Ridge regression, {_scaling(sweep.scaled)}")]
    if conditions[0] == np.inf:
        rank = f"rank {np.count_nonzero(sweep.ridge.gammas)} of {len(sweep.ridge.gammas)}"
        lines.append(
            ("result", f"no unique solution at lambda 0 ({rank}); the numbers give the minimum-norm one")
        )
    ends = (f"{conditions[at]:.4g} at lambda {lambdas[at]:g}" for at in sorted({0, len(lambdas) - 1}))
    return [*lines, ("result", f"condition number {', '.join(ends)}")]


def summarise(result: Comparison | Sweep) -> list[Line]:
    lines = _data_lines(result.dataset) if result.dataset else []
    if isinstance(result, Sweep):
        return lines + _ridge_lines(result)
    for objective in dict.fromkeys(run.objective for run in result.runs):
        if isinstance(objective, Fit):
            model = objective.model
            degree = f" of degree {model.degree}" * (model.degree > 1)
            lines.append(("model", f"{model.title}{degree}, {_scaling(model.scale)}"))
        else:
            lines.append(("surface", objective.name))
    if not result.dataset and any(
        run.training and run.training.optimiser.name in ("sgd", "msgd") for run in result.runs
    ):
        lines.append(("note", "a surface has no rows to sample, so sgd and msgd take the same steps as gd"))
    lines = list(dict.fromkeys(lines))  # objectives that differ only in a penalty read alike
    for _, starts in groupby(result.runs, lambda run: run.label):
        lines += _run_lines(list(starts))
    return lines


def table_notes(result: Comparison | Sweep) -> list[Line]:
    if isinstance(result, Sweep):
        return []
    if all(min(run.steps[-1], KEPT_STEPS) <= result.table_steps for run in result.runs):
        return []
    rows = result.table_steps + 1
    return [("note", f"the CSV has {rows:,} evenly spaced steps of a run, as each is scored on every row")]

"""What the picture says about its runs: what they share goes in the subtitle, what differs in the legend."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from gdanim.draw.kit.digits import signed
from gdanim.phrases import counted, point
from gdanim.recording.descent import RecordedRun, Recording, Subject
from gdanim.spec.constraints import Constraint
from gdanim.spec.settings import SETTINGS, typed

# How each setting is put. A legend has less room than the subtitle.
PHRASES = {
    "model": "{}",
    "lr": "learning rate {:g}",
    "l2": "L2 {:g}",
    "l1": "L1 {:g}",
    "beta1": "β₁ {:g}",
    "beta2": "β₂ {:g}",
    "schedule": "{} schedule",
    "radius": "first radius {:g}",
    "first_trial": "first trial {:g}",
    "clip": "gradient clipped at {:g}",
    "noise": "gradient noise σ = {:g}",
    "warmup": "{}-step warm-up",
}
BRIEF_PHRASES = PHRASES | {
    "lr": "lr {:g}",
    "momentum": "β {:g}",
    "clip": "clipped at {:g}",
    "noise": "noise {:g}",
}
WHEN_OFF = {
    "l1": "no L1",
    "l2": "no L2",
    "clip": "no clipping",
    "noise": "no noise",
    "warmup": "no warm-up",
    "constraint": "unconstrained",
}
# What runs of one optimiser are compared for. The rate comes last, as it often just follows from the rest.
TOPICS = {
    "scale": "with and without scaling",
    "model": "models compared",
    "degree": "degrees compared",
    "l2": "the effect of L2",
    "l1": "the effect of L1",
    "batch_size": "batch sizes compared",
    "line_search": "line searches compared",
    "clip": "the effect of clipping",
    "constraint": "the effect of a constraint",
    "schedule": "schedules compared",
    "warmup": "the effect of warm-up",
    "noise": "the effect of noise",
    "momentum": "how much is enough",
    "start": "starts compared",
    "lr": "learning rates compared",
    "radius": "first radii compared",
}
SEARCHES = {"exact": "exact {}search", "armijo": "backtracking", "wolfe": "Wolfe {}search"}
# In the subtitle these would be read as true of every run, so they go there only if they are.
OF_ALL_OR_EACH = {
    "lr",
    "radius",
    "first_trial",
    "line_search",
    "schedule",
    "warmup",
    "clip",
    "noise",
    "constraint",
}
DESCENT = " gradient descent"
NEVER_IN_SUBTITLE = ("model", "scale", "seed", "shuffle")


def _weighted(factor: float, variable: str) -> str:
    return {1.0: variable, -1.0: f"-{variable}"}.get(factor, f"{factor:g}{variable}")


def _region(constraint: Constraint, variables: Sequence[str]) -> str:
    x, y = variables
    match constraint.shape, constraint.numbers:
        case "ball", (radius,):
            return f"within a ball of radius {radius:g}"
        case "diamond", (radius,):
            return f"subject to |{x}| + |{y}| ≤ {radius:g}"
        case "box", (x0, x1, y0, y1):
            return signed(f"within [{x0:g}, {x1:g}] × [{y0:g}, {y1:g}]")
    a, b, c = constraint.numbers
    terms = " + ".join(_weighted(factor, name) for factor, name in ((a, x), (b, y)) if factor)
    return signed(f"subject to {terms.replace('+ -', '- ')} ≤ {c:g}")


def _phrase(name: str, value: Any, rows: int, brief: bool, variables: Sequence[str] = ()) -> str:
    if name == "scale":
        return "standardised" if value else "unscaled"
    if name in WHEN_OFF and not value:
        return WHEN_OFF[name]
    if name == "line_search":
        return SEARCHES[value].format("" if brief else "line ")
    if name == "constraint":
        return _region(value, variables)
    if name == "schedule" and value == "constant":
        return "constant rate"
    if name == "start":
        return "from " + signed(point(value))
    if name == "batch_size":
        batch = f"all {counted(value, 'row')}" if value == rows else counted(value, "row")
        return batch if brief else f"{batch} per step"
    phrases = BRIEF_PHRASES if brief else PHRASES
    return phrases[name].format(value) if name in phrases else f"{name.replace('_', ' ')} {typed(value)}"


def _settings_by_label(runs: Sequence[RecordedRun]) -> dict[str, dict[str, Any]]:
    settings: dict[str, dict[str, Any]] = {}
    for run in runs:
        settings.setdefault(run.label, {**run.subject.settings, **run.settings})
    return settings


def _is_usual(name: str, value: Any) -> bool:
    return name in SETTINGS and bool(value == SETTINGS[name].default)


def _shared(settings: dict[str, dict[str, Any]]) -> dict[str, Any]:
    """The settings that are alike in all the runs that have them."""
    values: dict[str, set[Any]] = {}
    for own in settings.values():
        for name, value in own.items():
            values.setdefault(name, set()).add(value)
    shared = {name: seen.pop() for name, seen in values.items() if len(seen) == 1}
    for name in OF_ALL_OR_EACH & shared.keys():
        if not _is_usual(name, shared[name]) and not all(name in own for own in settings.values()):
            del shared[name]
    return shared


def _rows(recording: Recording) -> int:
    return len(recording.dataset.y) if recording.dataset else 0


def title(recording: Recording) -> str:
    names = list(dict.fromkeys(run.name for run in recording.runs))
    if recording.runs[0].named and len({run.label for run in recording.runs}) == 1:
        return recording.runs[0].label
    if len(names) == 1:
        settings = _settings_by_label(recording.runs)
        varying = {name for own in settings.values() for name in own} - set(_shared(settings))
        topic = next((topic for name, topic in TOPICS.items() if name in varying), None)
        if topic is None and _shared(settings).get("constraint"):
            topic = "projected on to a set"
        return f"{recording.runs[0].title}: {topic}" if topic else recording.runs[0].title
    names = list(dict.fromkeys(run.label if run.named else run.title for run in recording.runs))
    if len(names) > 3:
        return f"{len(names)} optimisers compared"
    if all(name.endswith(DESCENT) for name in names):
        return " vs ".join(name.removesuffix(DESCENT) for name in names) + DESCENT
    return " vs ".join(names)


def subtitle(recording: Recording) -> list[str]:
    runs, dataset = recording.runs, recording.dataset
    shared = _shared(_settings_by_label(runs))
    parts = [f"{shared.get('model', 'Models')} on {dataset.name}" if dataset else runs[0].subject.caption]
    starts = max(Counter(run.label for run in runs).values())
    if starts > 1:
        shared.pop("start", None)
        parts.append(counted(starts, "start"))
    for name, value in shared.items():
        if name not in NEVER_IN_SUBTITLE and not _is_usual(name, value):
            parts.append(_phrase(name, value, _rows(recording), False, runs[0].subject.variables))
    if shared.get("scale"):
        parts.append("standardised")
    if recording.sampled_rows:
        parts.append(f"loss measured on {recording.sampled_rows:,} sampled rows")
    if recording.clock == "samples" and len(runs) > 1:
        parts.append("runs advance by rows seen")
    return parts


def _differences(recording: Recording, among: Sequence[RecordedRun]) -> dict[str, list[str]]:
    """By label, the phrases that tell these runs apart."""
    settings, runs = _settings_by_label(among), {run.label: run for run in among}
    shared, rows, variables = _shared(settings), _rows(recording), among[0].subject.variables
    phrases = {
        label: [
            _phrase(name, value, rows, True, variables) for name, value in own.items() if name not in shared
        ]
        for label, own in settings.items()
    }
    if len({(runs[label].name, *own) for label, own in phrases.items()}) < len(phrases):
        return {label: [*own, counted(runs[label].length, "step")] for label, own in phrases.items()}
    return phrases


def _distinct(names: dict[str, str]) -> dict[str, str]:
    return names if len(set(names.values())) == len(names) else {label: label for label in names}


def legend_names(recording: Recording) -> dict[str, str]:
    """By label. No two are alike."""
    phrases = _differences(recording, recording.runs)
    shared = _shared(_settings_by_label(recording.runs))
    names = {}
    for run in recording.runs:
        own = ", ".join(phrases[run.label])
        names[run.label] = f"{run.name} ({own})" if own else run.name
        if run.named:  # its label stands for its settings, but clipping is never left unsaid
            clip = run.settings.get("clip") if "clip" not in shared else None
            names[run.label] = f"{run.label} ({BRIEF_PHRASES['clip'].format(clip)})" if clip else run.label
    return _distinct(names)


def short_names(recording: Recording) -> dict[str, str]:
    """By label: the optimiser if that is enough, and otherwise what differs among its runs."""
    optimisers = dict.fromkeys(run.name for run in recording.runs)
    names = {}
    for optimiser in optimisers:
        own_runs = [run for run in recording.runs if run.name == optimiser]
        for label, phrases in _differences(recording, own_runs).items():
            if len(optimisers) > 1 or not phrases:
                names[label] = " ".join([optimiser, *phrases])
            else:
                names[label] = ", ".join(phrases)
    return _distinct(names | {run.label: run.label for run in recording.runs if run.named})


def subject_names(subjects: Sequence[Subject]) -> list[str]:
    """What tells each from the others."""
    varying = [name for name in subjects[0].settings if len({each.settings[name] for each in subjects}) > 1]
    return [
        ", ".join(
            each.caption if name == "model" else _phrase(name, each.settings[name], 0, brief=True)
            for name in varying
        )
        for each in subjects
    ]

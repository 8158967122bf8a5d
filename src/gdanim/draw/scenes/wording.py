"""What the picture says about its runs: what they share goes in the subtitle, what differs in the legend."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from gdanim.draw.kit.digits import signed
from gdanim.phrases import counted, point
from gdanim.recording.descent import RecordedRun, Recording, Subject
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
}
BRIEF_PHRASES = PHRASES | {"lr": "lr {:g}"}
NEVER_IN_SUBTITLE = ("model", "scale", "seed", "shuffle")


def _phrase(name: str, value: Any, rows: int, brief: bool) -> str:
    if name == "scale":
        return "standardised" if value else "unscaled"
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


def _shared(settings: dict[str, dict[str, Any]]) -> dict[str, Any]:
    """The settings that are alike in all the runs that have them."""
    values: dict[str, set[Any]] = {}
    for own in settings.values():
        for name, value in own.items():
            values.setdefault(name, set()).add(value)
    return {name: seen.pop() for name, seen in values.items() if len(seen) == 1}


def _rows(recording: Recording) -> int:
    return len(recording.dataset.y) if recording.dataset else 0


def title(recording: Recording) -> str:
    names = list(dict.fromkeys(run.name for run in recording.runs))
    if len(names) == 1:
        return recording.runs[0].title
    return " vs ".join(names) if len(names) <= 5 else f"{len(names)} optimisers compared"


def subtitle(recording: Recording) -> list[str]:
    runs, dataset = recording.runs, recording.dataset
    shared = _shared(_settings_by_label(runs))
    parts = [f"{shared.get('model', 'Models')} on {dataset.name}" if dataset else runs[0].subject.caption]
    starts = max(Counter(run.label for run in runs).values())
    if starts > 1:
        shared.pop("start", None)
        parts.append(counted(starts, "start"))
    for name, value in shared.items():
        if name not in NEVER_IN_SUBTITLE and value != SETTINGS[name].default:
            parts.append(_phrase(name, value, _rows(recording), brief=False))
    if shared.get("scale"):
        parts.append("standardised")
    if recording.sampled_rows:
        parts.append(f"loss measured on {recording.sampled_rows:,} sampled rows")
    if recording.clock == "samples" and len(runs) > 1:
        parts.append("runs advance by rows seen")
    return parts


def legend_names(recording: Recording) -> dict[str, str]:
    """By label. No two are alike."""
    settings = _settings_by_label(recording.runs)
    shared = _shared(settings)
    runs = {run.label: run for run in recording.runs}

    def names(with_length: bool) -> dict[str, str]:
        texts = {}
        for label, own in settings.items():
            differing = [name for name in own if name not in shared]
            phrases = [_phrase(name, own[name], _rows(recording), brief=True) for name in differing]
            if with_length:
                phrases.append(f"steps {runs[label].length}")
            texts[label] = f"{runs[label].name} ({', '.join(phrases)})" if phrases else runs[label].name
        return texts

    for texts in (names(with_length=False), names(with_length=True)):
        if len(set(texts.values())) == len(texts):
            return texts
    return {label: label for label in settings}


def subject_names(subjects: Sequence[Subject]) -> list[str]:
    """What tells each from the others."""
    varying = [name for name in subjects[0].settings if len({each.settings[name] for each in subjects}) > 1]
    return [
        " ".join(
            each.caption if name == "model" else f"{name}={typed(each.settings[name])}" for name in varying
        )
        for each in subjects
    ]

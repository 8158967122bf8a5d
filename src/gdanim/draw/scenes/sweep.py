"""The picture of a sweep: a whole run in every frame."""

from dataclasses import replace

import numpy as np

from gdanim.draw.kit.captions import Field, add_header, add_readout
from gdanim.draw.kit.digits import short, without_dust
from gdanim.draw.kit.scene import Scene
from gdanim.draw.panels.sweep.dial import Dial
from gdanim.draw.scenes import wording
from gdanim.draw.scenes.opening import chosen_subtitle, open_page
from gdanim.draw.scenes.swept import add_panels, add_stories, fitting_story
from gdanim.languages import say, translated
from gdanim.phrases import percent
from gdanim.recording.descent import RecordedRun
from gdanim.recording.swept import SweepRecording, Theory
from gdanim.spec.panels import Panel, panels_of
from gdanim.spec.settings import Spec
from gdanim.timeline import swept_timeline

NEAR_CRITICAL = 0.03
EXACT = 1e-12  # of the first loss


def _lasts(sweep: SweepRecording) -> list[RecordedRun]:
    """For each value, the run whose numbers show."""
    return list(dict(zip(sweep.positions.tolist(), sweep.runs.runs, strict=True)).values())


def _story(sweep: SweepRecording, position: int, run: RecordedRun) -> str:
    value, theory = sweep.values[position], {each.theory: each for each in sweep.landmarks}
    if Theory.EDGE in theory and value > theory[Theory.EDGE].value:
        return say("Past {edge}, each step overshoots more than the last.", edge=theory[Theory.EDGE].formula)
    if run.fate:
        return say("This run {fate}.", fate=run.fate.words)
    if Theory.FASTEST in theory:
        if value > theory[Theory.EDGE].value / 2:
            return say("Above 1/L it zigzags across the steepest direction (curvature L).")
        return say("Below 1/L it never overshoots. The lower the rate, the slower it is.")
    if Theory.CRITICAL in theory:
        excess = value - theory[Theory.CRITICAL].value
        if abs(excess) <= NEAR_CRITICAL:
            return say("Critically damped: along the valley it arrives as fast as it can.")
        if excess > 0:
            return say("Underdamped: it overshoots the minimum and swings back.")
        return say("Overdamped: along the valley it creeps towards the minimum.")
    losses = run.figures["loss"]
    if (
        sweep.option == "degree"
        and sweep.dataset
        and not sweep.dataset.classes
        and losses[-1] < EXACT * losses[0]
    ):
        return say("Overfitting: it goes through every training row, noise and all.")
    return fitting_story(sweep, position)


def _fields(sweep: SweepRecording, dial: Dial, lasts: list[RecordedRun]) -> list[Field]:
    fields: list[Field] = [(dial.name, dial.readings)]
    rates = [f"{run.settings.get('lr', 0):g}" for run in lasts]
    if sweep.option != "lr" and len(set(rates)) > 1:
        fields.append((say("default rate"), rates))
    if sweep.option != "steps" and len({run.length for run in lasts if not run.fate}) > 1:
        fields.append((say("steps"), [str(run.length) for run in lasts]))
    for name, losses in sweep.losses.items():
        texts = [
            say(run.fate.outcome.value) if run.fate else short(loss)
            for run, loss in zip(lasts, without_dust(losses), strict=True)
        ]
        label = say("final loss") if name == "loss" else say("final test loss")
        fields.append((label, texts))
    if "accuracy" in lasts[0].figures and not sweep.runs.sampled_rows:
        shares = [percent(np.nan_to_num(run.figures["accuracy"][-1])) for run in lasts]
        fields.append((say("accuracy"), shares))
    return fields


def _subtitle(sweep: SweepRecording, lasts: list[RecordedRun]) -> list[str]:
    """What all the values share."""
    labelled = tuple(
        replace(run, label=str(position))
        for run, position in zip(sweep.runs.runs, sweep.positions, strict=True)
    )
    parts = wording.subtitle(replace(sweep.runs, runs=labelled, sampled_rows=None, clock="steps"))
    lengths = {run.length for run in lasts if not run.fate}
    if len(lengths) == 1 and not lasts[0].stop_reason:
        parts.append(say("{count:,} step{s}", count=lengths.pop()))
    if sweep.curvatures:
        low, high = sweep.curvatures
        parts.append(say("curvature from μ = {low:.3g} to L = {high:.3g}", low=low, high=high))
    if sweep.runs.sampled_rows:
        parts.append(say("curves from {count:,} sampled rows", count=sweep.runs.sampled_rows))
    return parts


def _has_real_axes(sweep: SweepRecording) -> bool:
    (subject,) = sweep.runs.subjects
    return subject.predictor is None or (
        subject.predictor.straight and bool(sweep.runs.plane_of(subject).labels)
    )


def _chosen_panels(sweep: SweepRecording, spec: Spec) -> list[Panel]:
    panels, subjects = panels_of("sweep", has_data=sweep.dataset is not None), sweep.runs.subjects
    names = list(spec.panels or ())
    if len(subjects) > 1:
        if "landscape" in names or spec.view == "3d":
            spec.refuse_if_given(("view", "panels"), "asks for a landscape, and each value here has its own")
        names = [name for name in names if name != "landscape"]
    if not names:
        on_landscape = len(subjects) == 1 and (spec.view == "3d" or _has_real_axes(sweep))
        names = ["landscape" if on_landscape else "data", "outcome", "loss"]
        if not on_landscape and (
            "test_loss" in sweep.losses or all(run.length <= 2 for run in sweep.runs.runs)
        ):
            names.pop()  # the fit and the U tell the story, and need the room
    return [panels[name] for name in names]


def build(sweep: SweepRecording, spec: Spec) -> Scene:
    dataset, dial, lasts = sweep.dataset, Dial(sweep), _lasts(sweep)
    method = lasts[0].label if lasts[0].named else translated(lasts[0].title)
    subtitle = _subtitle(sweep, lasts)
    if sweep.option == "degree":  # the lesson is the model's, whatever fits it
        method, subtitle = say("Polynomial fit"), [*subtitle, say("optimiser: {method}", method=method)]
    first, last = sweep.ends
    title = say(
        "{method}: {option} from {first:g} to {last:g}",
        method=method,
        option=dial.name,
        first=first,
        last=last,
    )
    title = title if spec.title is None else spec.title
    details = chosen_subtitle(spec, subtitle)
    page = open_page(spec, dataset, [title, *details], lasts[0].subject.variables)
    add_header(page, title, details)
    seeks = [
        add_readout(page, _fields(sweep, dial, lasts), lambda moment: moment.tick),
        *add_stories(page, [_story(sweep, position, run) for position, run in enumerate(lasts)]),
    ]
    seeks += add_panels(page, _chosen_panels(sweep, spec), sweep, spec)
    return Scene(page, title, seeks, swept_timeline(sweep, spec), spec.fps, dial.describe, dial.name)

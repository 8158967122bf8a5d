"""The picture of a Comparison."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gdanim.dataset import Dataset
from gdanim.draw.captions import add_header
from gdanim.draw.explain import add_rule
from gdanim.draw.layout import arrange
from gdanim.draw.page import Box, Page, Seek
from gdanim.draw.panels.boundary import boundary_panel
from gdanim.draw.panels.curve import curve_panel
from gdanim.draw.panels.landscape import landscape_panel
from gdanim.draw.panels.loss import loss_panel
from gdanim.draw.panels.points import Sample
from gdanim.draw.panels.predicted import predicted_panel
from gdanim.draw.panels.probability import probability_panel
from gdanim.draw.panels.scores import scores_panel
from gdanim.draw.readout import add_legend, add_run_readout
from gdanim.draw.scene import Scene, frame_times
from gdanim.draw.tracks import Track, by_label, make_tracks, visible_times
from gdanim.draw.wording import describe_runs, objective_names
from gdanim.maths.comparison import Comparison
from gdanim.maths.fit import Fit
from gdanim.maths.plane import fit_plane, surface_plane
from gdanim.spec.settings import Spec


def _title(comparison: Comparison) -> str:
    runs = comparison.runs
    names = list(dict.fromkeys(run.training.optimiser.name if run.training else run.label for run in runs))
    if len(names) == 1:
        return runs[0].training.optimiser.title if runs[0].training else names[0]
    return " vs ".join(names) if len(names) <= 5 else f"{len(names)} optimisers compared"


def _default_panels(dataset: Dataset | None, objectives: int, spec: Spec) -> tuple[str, ...]:
    if dataset is None:
        return "landscape", "loss"
    if objectives > 3 and spec.view == "2d":
        return "data", "loss"
    # Clouds of predictions lie on top of each other, and say less than larger landscapes would.
    crowded = objectives > 1 and not dataset.classes and len(dataset.features) > 1
    return ("landscape", "loss") if crowded or objectives > 3 else ("data", "landscape", "loss")


@dataclass(frozen=True)
class Group:
    """The tracks that one panel shows."""

    name: str  # of their objective, where there are several
    tracks: Sequence[Track]
    all_tracks: Sequence[Track]
    comparison: Comparison
    spec: Spec


def _data(page: Page, cell: Box, group: Group) -> list[Seek]:
    dataset, tracks = group.tracks[0].fit.dataset, group.all_tracks
    if len(dataset.features) == 1:
        panel = probability_panel if dataset.classes else curve_panel
    elif dataset.classes:
        panel = boundary_panel if len(dataset.features) == 2 else scores_panel
    else:
        panel = predicted_panel
    return panel(page, cell, tracks, Sample(dataset, page.theme, muted=len(by_label(tracks)) > 1))


def _landscape(page: Page, cell: Box, group: Group) -> list[Seek]:
    runs = [track.run for track in group.tracks]
    if isinstance(objective := runs[0].objective, Fit):
        plane = fit_plane(objective, runs, group.comparison.runs)
    else:
        plane = surface_plane(objective, runs, window_given=group.spec.window is not None)
    return landscape_panel(page, cell, group.name or "Loss landscape", group.tracks, plane, group.spec)


def _loss(page: Page, cell: Box, group: Group) -> list[Seek]:
    title = f"Loss, {group.name}" if group.name else "Loss"
    return loss_panel(page, cell, title, group.tracks, group.all_tracks, group.comparison.clock)


PANELS = {"data": _data, "landscape": _landscape, "loss": _loss}


def _add_panels(page: Page, comparison: Comparison, tracks: list[Track], spec: Spec) -> list[Seek]:
    """Every objective gets its own panel of each kind, except that all share the data."""
    objectives = list(dict.fromkeys(track.run.objective for track in tracks))
    several = len(objectives) > 1
    names = objective_names([each for each in objectives if isinstance(each, Fit)]) if several else [""]
    groups = [
        Group(name, [track for track in tracks if track.run.objective is objective], tracks, comparison, spec)
        for objective, name in zip(objectives, names, strict=True)
    ]
    panels = list(spec.panels or _default_panels(comparison.dataset, len(objectives), spec))
    if several:
        panels.sort(key=lambda name: name != "data")
    elif spec.panels is None and (spec.view == "3d" or spec.explain):
        panels.sort(key=lambda name: name != "landscape")
    lead = not several or panels[0] == "data"
    cells = iter(arrange(page.free, lead, len(panels) - lead, len(groups)))
    return [
        seek
        for panel in panels
        for group in (groups[:1] if panel == "data" else groups)
        for seek in PANELS[panel](page, next(cells), group)
    ]


def descent_scene(comparison: Comparison, spec: Spec, stills: Sequence[int]) -> Scene:
    dataset = comparison.dataset
    details, legends = describe_runs(comparison)
    words = [*dataset.features, dataset.target, *dataset.classes] if dataset else []
    page = Page(spec, [*details, *legends.values(), *words])
    times = frame_times(spec, np.unique(np.concatenate(visible_times(comparison))))
    tracks, sampled = make_tracks(comparison, {*times, *stills}, page.theme)
    if sampled:
        details.append(f"loss measured on {sampled:,} sampled rows")
    by_rows = comparison.clock == "samples"
    if by_rows and len(tracks) > 1:
        details.append("runs advance by rows seen")
    title = _title(comparison) if spec.title is None else spec.title
    add_header(page, title, details)

    if len(tracks) == 1:
        seeks = add_run_readout(page, tracks[0])
    else:
        seeks = [add_legend(page, tracks, legends, by_rows)]
    if spec.explain:
        seeks.append(add_rule(page, tracks))
    page.take_bottom(2)
    seeks += _add_panels(page, comparison, tracks, spec)
    return Scene(page, spec, title, seeks, times, lambda time: f"{'rows seen' if by_rows else 'step'} {time}")

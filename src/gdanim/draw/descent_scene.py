"""The picture of a Comparison."""

from collections.abc import Sequence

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


def _data_panel(page: Page, cell: Box, tracks: Sequence[Track], dataset: Dataset) -> list[Seek]:
    one_feature = len(dataset.features) == 1
    panel = curve_panel if one_feature else boundary_panel if dataset.classes else predicted_panel
    return panel(page, cell, tracks, Sample(dataset, page.theme, muted=len(by_label(tracks)) > 1))


def _add_panels(page: Page, comparison: Comparison, tracks: list[Track], spec: Spec) -> list[Seek]:
    objectives = list(dict.fromkeys(track.run.objective for track in tracks))
    panels = spec.panels or _default_panels(comparison.dataset, len(objectives), spec)
    names = [""]
    if len(objectives) > 1:
        names = objective_names([each for each in objectives if isinstance(each, Fit)])
        panels = tuple(sorted(panels, key=lambda name: name != "data"))
    elif spec.panels is None and (spec.view == "3d" or spec.explain):
        panels = tuple(sorted(panels, key=lambda name: name != "landscape"))
    lead = len(objectives) == 1 or panels[0] == "data"
    cells = iter(arrange(page.free, lead, len(panels) - lead, len(objectives)))

    seeks = []
    for panel in panels:
        if panel == "data":
            assert comparison.dataset
            seeks += _data_panel(page, next(cells), tracks, comparison.dataset)
            continue
        for objective, name in zip(objectives, names, strict=True):
            own = [track for track in tracks if track.run.objective is objective]
            runs = [track.run for track in own]
            if panel == "loss":
                title = f"Loss, {name}" if name else "Loss"
                seeks += loss_panel(page, next(cells), title, own, tracks, comparison.clock)
                continue
            if isinstance(objective, Fit):
                plane = fit_plane(objective, runs, comparison.runs)
            else:
                plane = surface_plane(objective, runs, window_given=spec.window is not None)
            seeks += landscape_panel(page, next(cells), name or "Loss landscape", own, plane, spec)
    return seeks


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

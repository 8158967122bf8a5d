"""Ridge: the contours of the penalised loss, as a flat valley closes into a bowl."""

import numpy as np
from matplotlib.path import Path

from gdanim.arrays import Array, between, grid_points, surround
from gdanim.draw.kit.camera import Camera, relief_plot
from gdanim.draw.kit.contours import Contours
from gdanim.draw.kit.marks import NOWHERE, Dot, Dots, Fills, Stroke
from gdanim.draw.kit.page import Box, Page, Seek
from gdanim.draw.kit.plot import Axis, Plot
from gdanim.draw.kit.theme import mix
from gdanim.moment import Moment
from gdanim.recording.ridge import RidgeRecording
from gdanim.spec.settings import Spec

RINGS = 11


def draw(page: Page, cell: Box, ridge: RidgeRecording, spec: Spec) -> list[Seek]:
    in_relief = spec.view == "3d"
    theme, names = page.theme, ridge.dataset.features
    eigenvectors, gammas = ridge.directions[[-1, 0]], ridge.gammas[[-1, 0]]
    if len(names) == 2:
        basis, unit = np.eye(2), ridge.deviations
        labels = ("w1", "w2") if in_relief else tuple(f"weight of {name}" for name in names)
        notes: tuple[str, ...] = ()
    else:
        basis, unit, labels = eigenvectors, np.ones(2), ("smallest eigenvector", "largest eigenvector")
        notes = (f"the plane of two of the {len(names)} eigenvectors",)
    solutions = ridge.weights @ basis.T
    resamples = ridge.resamples @ basis.T
    if ridge.resampled_rows < len(ridge.dataset.y):
        notes += (f"resamples of {ridge.resampled_rows:,} rows",)

    # Equal units both ways, so that a round bowl looks round. One wild resample may not shrink the rest.
    scatter = resamples[:, 0][np.argsort(np.linalg.norm(resamples[:, 0] - solutions[0], axis=1))[:-1]]
    box = surround(np.vstack([solutions, scatter, [0, 0]]), 0.15)
    shape = np.ones(2) if in_relief else np.array([max(30, cell.width - 66), max(30, cell.height - 90)])
    half = shape * (np.ptp(box, axis=0) / shape).max() / 2
    box = box.mean(0) + np.outer([-1, 1], half)
    bounds = box / unit

    solution_dot, resample_dot = (
        Dot("*", 16, theme.accent, theme.paper),
        Dot("o", 10, theme.categories[4], theme.paper),
    )
    noise = f" (+{ridge.resample_noise:.0%} noise)" if ridge.resample_noise else ""
    key = [(solution_dot, "solution"), (resample_dot, f"resamples{noise}")]
    xs, ys = between(box, 56).T
    along = grid_points(xs, ys) @ basis @ eigenvectors.T
    centres = ridge.weights @ eigenvectors.T
    furthest = np.sqrt(gammas[1]) * np.linalg.norm(half) * (1 if len(names) == 2 else 0.8)
    radii = np.linspace(0, 1, RINGS + 1)[1:] - 0.6 / RINGS
    camera = Camera(bounds, -25 if len(names) > 2 else 20 * np.sign(eigenvectors[0].prod()))

    def radius(time: int, points: Array) -> Array:
        """The square root of the loss above its minimum: a cone, which a coarse grid traces exactly."""
        return np.asarray(
            np.sqrt(np.square(points - centres[time]) @ (gammas + ridge.lambdas[time])) / furthest
        )

    def place(points: Array, time: int) -> Array:
        """Points in file units to points of the plot."""
        if not in_relief:
            return points
        height = np.tanh(np.square(1.4 * radius(time, points * unit @ basis @ eigenvectors.T)))
        floor = camera.on_floor(points)
        return np.where((np.abs(floor) <= 1 + 1e-9).all(1, keepdims=True), camera.view(floor, height), np.nan)

    title = "Loss + λ|w|²"
    if in_relief:
        lid = camera.view(grid_points(np.array([-1, 1]), np.array([-1, 1])), 1)
        plot = relief_plot(page, cell, title, camera, lid, labels, key, (*notes, "steep walls flattened"))
    else:
        plot = Plot(page, cell, title, bounds, Axis(labels[0]), Axis(labels[1]), key=key, notes=notes)
    colours = theme.terrain(np.linspace(0, 1, RINGS + 1))
    if in_relief:
        colours = [mix(colour, theme.muted, 0.08 + 0.08 * (ring % 2)) for ring, colour in enumerate(colours)]
    bands, rings = page.move(Fills(plot.space)), page.move(Stroke(plot.space, theme.contour, 0.7))
    floor, trail = (
        page.move(Stroke(plot.space, theme.accent, 3.5)),
        page.move(Stroke(plot.space, theme.accent, 1.6)),
    )
    others, best = page.move(Dots(plot.space, resample_dot)), page.move(Dots(plot.space, solution_dot))
    line_of_minima = solutions[0] + np.outer(np.linspace(-3, 3, 200), eigenvectors[0] @ basis.T) * half.max()

    def seek(moment: Moment) -> None:
        time = moment.tick
        contours = Contours(xs / unit[0], ys / unit[1], radius(time, along).reshape(len(ys), len(xs)))
        # From above, whatever is higher hides whatever is lower, so low to high is the painter's order.
        regions = contours.bands([-1, *radii, np.inf], colours)
        bands.regions = [(Path(place(band.vertices, time), band.codes), colour) for band, colour in regions]  # type: ignore[arg-type]
        rings.points = NOWHERE if in_relief else contours.lines(radii.tolist())
        flat = ridge.singular and ridge.lambdas[time] == 0
        floor.points = place(line_of_minima / unit, time) if flat else NOWHERE
        path = place(solutions[: time + 1] / unit, time)
        trail.points, best.points = path, NOWHERE if flat else path[-1:]
        others.points = plot.masked(place(resamples[:, time] / unit, time))

    return [seek]

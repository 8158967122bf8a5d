"""The landscape in 3-D. The camera is worked out from the drawn path, and rays then say what is in sight."""

import numpy as np
import pytest
from viewer import Frame

import gdanim

TURNS = np.linspace(0, 6, 41)
SPIRAL = 0.05 * np.c_[TURNS * np.cos(TURNS), TURNS * np.sin(TURNS)]
SUMMIT, PIT = np.array([0.5, 0]), np.array([-0.5, 1])
REACH, LOWEST, HIGHEST = 3, -2.9, 2.9


def hills(x, y):
    return np.sin(3 * x) + np.cos(3 * y) + 0.1 * x + 0.2 * y


class View:
    def __init__(self, path):
        options = {"window": "-3,3,-3,3", "view": "3d", "panels": "landscape"}
        clip = gdanim.replay({"spiral": path}, surface="sin(3x) + cos(3y) + 0.1x + 0.2y", **options)
        self.panel = Frame(clip, 40).panel("^Loss landscape")
        self.drawn = self.panel.lines[-1].points
        self.lifted = np.c_[path, hills(*path.T), np.ones(len(path))]
        self.camera = np.linalg.lstsq(self.lifted, self.drawn, rcond=None)[0]

    def on_screen(self, x, y):
        return np.c_[x, y, hills(x, y), np.ones(len(x))] @ self.camera

    def height_seen(self, pixels):
        """Where a ray down through each pixel first crosses the surface, or LOWEST if it never does."""
        heights = np.linspace(HIGHEST, LOWEST, 400)[:, None, None]
        floor = (pixels - self.camera[3] - heights * self.camera[2]) @ np.linalg.inv(self.camera[:2])
        above = heights[..., 0] > hills(floor[..., 0], floor[..., 1])
        crosses = (above[1:] != above[:-1]) & (np.abs(floor[1:]) < REACH + 0.03).all(-1)
        return np.where(crosses.any(0), heights.ravel()[1:][crosses.argmax(0)], LOWEST)


@pytest.fixture(scope="module")
def view():
    return View(SUMMIT + SPIRAL)


def test_the_path_lies_on_the_surface_seen_from_above_and_not_in_a_mirror(view):
    np.testing.assert_allclose(view.lifted @ view.camera, view.drawn, atol=0.5)
    across, up = view.camera[2]
    assert abs(across) < 0.5 and up * (HIGHEST - LOWEST) > 50
    assert np.linalg.det(view.camera[:2]) > 0
    assert view.panel.dots_at(view.drawn[-1:])


def test_the_camera_keeps_a_path_in_a_pit_in_sight():
    view = View(PIT + SPIRAL)
    assert (np.abs(view.height_seen(view.drawn) - view.lifted[:, 2]) < 0.1).mean() > 0.9


def test_contours_behind_a_hill_are_hidden(view):
    """A contour that showed through a hill would cross ground of other heights."""
    strays = []
    for line in view.panel.contours:
        # At a hill's outline the height jumps, so a few pixels either way count too.
        seen = np.array([view.height_seen(line[::6] + np.array([0, shift])) for shift in (-4, 0, 4)])
        level = np.median(seen[1])
        strays.extend((level < seen.min(0) - 0.05) | (level > seen.max(0) + 0.05))
    assert len(strays) > 500 and np.mean(strays) < 0.03


def test_contours_in_sight_are_drawn(view):
    x, y = np.random.RandomState(0).uniform(-REACH, REACH, (2, 20_000))
    longest = max(view.panel.contours, key=len)
    level = np.median(view.height_seen(longest))
    on_level = np.abs(hills(x, y) - level) < 0.02
    pixels = view.on_screen(x[on_level], y[on_level])
    in_sight = np.abs(view.height_seen(pixels) - level) < 0.05
    assert 0.3 < in_sight.mean() < 0.95  # so this camera does hide something
    assert (view.panel.gaps(pixels[in_sight], np.vstack(view.panel.contours)) < 5).mean() > 0.95


def test_the_surface_is_painted_wherever_it_is_in_sight(view):
    pixels = view.panel.scatter(1500)
    painted = (view.panel.colours_at(pixels) != 255).any(1)
    ground = view.height_seen(pixels) > LOWEST
    corners = [(x, y, LOWEST, 1) for x in (-REACH, REACH) for y in (-REACH, REACH)] @ view.camera
    sky = ~ground & (pixels[:, 1] > corners[:, 1].max())
    assert painted[ground].mean() > 0.98 and painted[sky].mean() < 0.05

"""The landscape seen from above: its contours, shading, paths, minima and --explain's arrows."""

import re

import numpy as np
import pytest
from scipy.stats import spearmanr
from sklearn.linear_model import LinearRegression, LogisticRegression
from viewer import Frame

import gdanim

TITLE = "^Loss landscape"
TILTED = {"surface": "(x - 1)^2 + 2y^2 + x*y", "start": "-3,2", "window": "-4,4,-3,3", "panels": "landscape"}
RANDOM = np.random.RandomState(0)
X = RANDOM.randn(40, 4) @ (np.eye(4) + 0.4) * [1, 2, 1, 0.5] + 1
Y = X[:, :2] @ [1.5, -0.7] + 3 + RANDOM.randn(40)


def tilted(points):
    x, y = np.transpose(points)
    return (x - 1) ** 2 + 2 * y**2 + x * y


def slope(point):
    x, y = point
    return np.array([2 * (x - 1) + y, 4 * y + x])


def momentum_path(steps, lr=0.1, momentum=0.6):
    path, velocity = [np.array([-3.0, 2.0])], 0
    for _ in range(steps):
        velocity = momentum * velocity + slope(path[-1])
        path.append(path[-1] - lr * velocity)
    return np.array(path)


def assert_terrain(panel, loss):
    """Every contour is level, and higher ground is darker."""
    assert len(panel.contours) >= 8
    assert max(panel.off_level(line, loss) for line in panel.contours) < 2
    points = panel.scatter(500)
    assert spearmanr(loss(points), panel.colours_at(points).sum(1))[0] < -0.9


def assert_path(panel, path):
    line = panel.line_through(path)
    assert line and panel.dots_at(path[-1:], colour=line.colour) and panel.dots_at(path[:1], hollow=True)


def test_a_surface_of_one_variable():
    options = {"start": 2, "lr": 0.02, "steps": 20, "panels": "landscape"}
    clip = gdanim.render("gd", surface="x^4 - 3x^2 + x", window="-2.2,2.2", **options)
    loss, path = np.polynomial.Polynomial([0, 1, -3, 0, 1]), [2.0]
    for _ in range(6):
        path.append(path[-1] - 0.02 * loss.deriv()(path[-1]))
    panel = Frame(clip, 6).panel(TITLE)
    assert panel.graph_of(loss)
    assert_path(panel, np.c_[path, loss(np.array(path))])


def test_a_surface_of_two_variables():
    panel = Frame(gdanim.render("momentum", lr=0.1, momentum=0.6, steps=20, **TILTED), 9).panel(TITLE)
    assert (panel.label(0), panel.label(1)) == ("x", "y")
    assert_terrain(panel, tilted)
    assert_path(panel, momentum_path(9))


def test_a_surfaces_minimum_is_marked():
    panel = Frame(gdanim.render("gd", surface="beale", lr=0.01, steps=5, panels="landscape"), 5).panel(TITLE)
    assert panel.dots_at([(3, 0.5)], colour=panel.key("minimum"))


@pytest.mark.parametrize("scale", [True, False])
def test_a_line_fit_lies_on_slope_and_intercept(scale):
    x = X[:, :1]
    clip = gdanim.render("gd", data=(x, Y), scale=scale, lr=0.1, steps=30, panels="landscape")
    panel, best = Frame(clip, 12).panel(TITLE), LinearRegression().fit(x, Y)
    assert_terrain(panel, lambda points: np.square(points @ np.c_[x, np.ones(40)].T - Y).mean(1))
    assert_path(panel, clip.history[["w1", "b"]].to_numpy()[:13])
    assert panel.dots_at([(best.coef_[0], best.intercept_)], colour=panel.key("minimum"))


def test_two_weights_lie_on_their_plane_with_the_intercept_at_its_best():
    x = X[:, :2]
    clip = gdanim.render("gd", data=(x, Y), lr=0.3, steps=30, panels="landscape")
    panel = Frame(clip, 12).panel(TITLE)
    assert_terrain(panel, lambda points: (points @ x.T - Y).var(1))
    assert_path(panel, clip.history[["w1", "w2"]].to_numpy()[:13])
    assert panel.dots_at([LinearRegression().fit(x, Y).coef_], colour=panel.key("minimum"))


def affine(sources, targets):
    """The matrix, with the offset as its last row, that takes each source exactly to its target."""
    sources = np.c_[sources, np.ones(len(sources))]
    matrix = np.linalg.lstsq(sources, targets, rcond=None)[0]
    np.testing.assert_allclose(sources @ matrix, targets, atol=1e-6)
    return matrix


def drawn_path(panel, steps):
    (path,) = [line.points for line in panel.lines[-1:] if len(line.points) == steps + 1]
    return path


def test_a_projected_path_lies_on_the_terrain_that_it_crossed():
    # Each row has its mirror image in the other class, so the bias stays 0 and one plane holds the path.
    half = X[:, :2] - [0.3, 2]
    x, y = np.vstack([half, -half]), np.repeat([1, 0], 40)
    options = {"scale": False, "lr": 0.3, "momentum": 0.7, "steps": 25, "panels": "landscape"}
    clip = gdanim.render("momentum", data=(x, y), batch_size=80, **options)
    frame = Frame(clip, 25)
    panel = frame.panel(TITLE)
    to_weights = affine(drawn_path(panel, 25), clip.history[["w1", "w2"]].to_numpy())

    def loss(points):
        return np.logaddexp(0, -(points @ to_weights[:2] + to_weights[2]) @ half.T).mean(1)

    assert_terrain(panel, loss)
    best = LogisticRegression(C=1e12, tol=1e-10).fit(x, y).coef_
    assert panel.dots_at((best - to_weights[2]) @ np.linalg.inv(to_weights[:2]), colour=panel.key("minimum"))
    assert "holds 100.0% of the path" in frame.words


def test_the_stated_share_is_what_the_drawn_plane_holds():
    clip = gdanim.render("sgd", data=(X, Y > 3.5), scale=False, lr=0.5, steps=80, panels="landscape")
    frame, thetas = Frame(clip, 80), clip.history[["w1", "w2", "w3", "w4", "b"]].to_numpy()
    plane = np.linalg.qr(affine(thetas, drawn_path(frame.panel(TITLE), 80))[:-1])[0]
    held = 100 * (thetas @ plane).var(0).sum() / thetas.var(0).sum()
    variances = np.linalg.eigvalsh(np.cov(thetas.T))
    most = 100 * variances[-2:].sum() / variances.sum()
    stated = float(re.search(r"holds ([\d.]+)% of the path", frame.words)[1])
    assert most < 95  # or a share that was always near 100% would pass
    assert stated == pytest.approx(held, abs=1)
    assert held > 0.9 * most  # the plane gives up a little to pass near the end of the path


def arrow(panel, name):
    (found,) = [each.points for each in panel.arrows if each.colour == panel.key(name)]
    return found


def test_arrows_show_the_gradient_the_momentum_and_the_step():
    clip = gdanim.render("momentum", lr=0.1, momentum=0.6, steps=6, explain=True, **TILTED)
    panel, (earlier, before, after) = Frame(clip, 3).panel(TITLE), momentum_path(3)[1:]
    np.testing.assert_allclose(arrow(panel, "step"), [before, after], atol=0.01)
    bend = before - 0.1 * slope(before)
    np.testing.assert_allclose(arrow(panel, "gradient"), [before, bend], atol=0.01)
    np.testing.assert_allclose(arrow(panel, "momentum"), [bend, bend + 0.6 * (before - earlier)], atol=0.01)


def test_on_a_curve_the_tangent_touches_and_the_arrows_move_x_alone():
    options = {"lr": 0.1, "momentum": 0.5, "steps": 6, "explain": True, "panels": "landscape"}
    panel = Frame(gdanim.render("momentum", surface="parabola", start=-4, **options), 2).panel(TITLE)
    # From -4, x goes to -3.2 and then to -2.16. Half of the first move, 0.4, is carried over.
    np.testing.assert_allclose(arrow(panel, "step"), [(-3.2, 10.24), (-2.16, 10.24)], atol=0.01)
    np.testing.assert_allclose(arrow(panel, "momentum"), [(-2.56, 10.24), (-2.16, 10.24)], atol=0.01)
    ((x, y),) = [line.points.T for line in panel.lines if line.colour == panel.key("gradient")]
    np.testing.assert_allclose(y, 10.24 - 6.4 * (x + 3.2), atol=0.01)
    assert x.min() < -3.2 < x.max()

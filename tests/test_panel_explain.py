"""What --explain draws and writes for each kind of method, and a --constraint's set."""

import re
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pytest
from helpers import scene_of, texts_of
from landscapes import star_of
from matplotlib.colors import to_hex
from scipy.optimize import minimize, rosen, rosen_der, rosen_hess
from viewer import Frame, Painted

import gdanim
from gdanim.core.errors import UsageError
from gdanim.core.moment import Moment
from gdanim.draw.panels.landscape.labels import Name
from gdanim.optimisers import OPTIMISERS

TITLE = "^Loss landscape"
START = np.array([-3.0, 2.0])
HESSIAN, PULL = np.array([[2.0, 1], [1, 4]]), np.array([2.0, 0])
TILTED = {"surface": "(x - 1)^2 + 2y^2 + x*y", "start": "-3,2", "window": "-6,6,-4,4"}
QUARTIC = np.polynomial.Polynomial([0, 1, -3, 0, 1])
ON_QUARTIC = {"surface": "x^4 - 3x^2 + x", "start": 2, "window": "0.5,2.2"}


def tilted(points):
    x, y = np.transpose(points)
    return (x - 1) ** 2 + 2 * y**2 + x * y


def slope(point):
    return HESSIAN @ point - PULL


def explained(method, step, **options):
    clip = gdanim.render(method, explain=True, panels="landscape", **options)
    return Frame(clip, step).panel(TITLE)


def plain(text):
    """LaTeX, less what only groups or spaces it."""
    return re.sub(r"\\[,;]|[${}\\ ]", "", text)


class Written(Painted):
    """Also keeps each text's colour and baseline."""

    def __init__(self, scene):
        self.written = []
        super().__init__(scene)

    def draw_text(self, gc, x, y, s, prop, angle, ismath=False, mtext=None):
        super().draw_text(gc, x, y, s, prop, angle, ismath, mtext)
        self.written.append((*self.texts[-1], to_hex(gc.get_rgb())))


def labels(panel):
    """The box and the colour of what is written inside the panel."""
    written = Written(panel.frame._scene).written
    return {plain(text): (box, colour) for text, box, colour in written if panel.area.contains(*box.min)}


class Term(NamedTuple):
    formula: str
    colour: str
    number: np.ndarray


def rule_of(frame):
    """The columns of a lone run's rule that show, from left to right, without the arrow."""
    floor = min(area.y0 for area in frame.painted.areas)
    written = [each for each in Written(frame._scene).written if each[1].y1 < floor]
    (baseline,) = {box.y0 for text, box, _ in written if plain(text) == "theta" and box.height > 20}
    terms = []
    for text, box, colour in written:
        if box.y0 == baseline and "leftarrow" not in text:
            middle = (box.x0 + box.x1) / 2
            below = [each for each in written if each[1].y0 < baseline and each[2] == colour]
            numbers = [numbers_in(words) for words, at, _ in below if at.x0 < middle < at.x1]
            terms.append(Term(plain(text), colour, numbers[0] if numbers else None))
    return terms


def assert_arrow(panel, name, tail, tip):
    """It has the colour of its term in the rule, or else of its name on the landscape."""
    colours = {term.formula.removeprefix("+"): term.colour for term in rule_of(panel.frame)}
    colour = colours.get(name) or labels(panel)[name][1]
    arrows = [each.points for each in panel.arrows if each.colour == colour]
    assert any(np.allclose(each, [tail, tip], atol=0.01) for each in arrows), arrows


def lines(panel, name):
    return [each.points for each in panel.lines if each.colour == panel.key(name)]


def named_lines(panel, name):
    """Those in the colour of their name on the landscape, other than its leader."""
    colour = labels(panel)[plain(name)][1]
    return [
        each.points for each in panel.lines if each.colour == colour and each.width > 1.2 and each.width < 3.5
    ]


def search_panel(frame):
    """Its ticks must read 1×, 2× and so on. They are then taken as numbers."""
    texts = frame.painted.texts
    assert {"1×", "2×"} <= {text for text, _ in texts}
    texts[:] = [(text.removesuffix("×"), box) for text, box in texts]
    return frame.panel("^Line search")


def form(matrix, moves):
    return ((moves @ matrix) * moves).sum(1)


@pytest.mark.parametrize(
    ("start", "branches", "kind"),
    [((3.5, 3.0), 2, "minimum"), ((1.0, 2.5), 8, "saddle"), ((0, -0.5), 2, "maximum")],
)
def test_newtons_model_is_ellipses_in_a_bowl_and_hyperbolas_at_a_saddle(start, branches, kind):
    x, y = start
    a, b = x * x + y - 11, x + y * y - 7
    g = np.array([4 * x * a + 2 * b, 2 * a + 4 * y * b])
    hessian = np.array([[4 * a + 8 * x * x + 2, 4 * (x + y)], [4 * (x + y), 2 + 4 * b + 8 * y * y]])
    centre = start - np.linalg.solve(hessian, g)
    panel = explained("newton", 1, surface="himmelblau", start=start, steps=1, window="-6,6,-5,5")
    assert panel.dots_at([centre], colour=panel.key(f"model's {kind}"))
    levels = [form(hessian, line - centre) for line in lines(panel, "quadratic model")]
    assert len(levels) == branches
    assert all(np.ptp(level) < 1e-3 * np.abs(level).max() for level in levels)
    assert levels[0][0] == pytest.approx(form(hessian, np.array([start - centre]))[0], rel=1e-3)


def test_a_direction_with_no_model_is_shown_beside_downhill():
    panel, g = explained("coordinate", 1, **TILTED), slope(START)
    ((tail, tip),) = [each.points for each in panel.arrows if each.colour == labels(panel)["downhill"][1]]
    np.testing.assert_allclose((tip - tail) / np.hypot(*(tip - tail)), -g / np.hypot(*g), atol=0.01)


def test_on_a_curve_newtons_model_is_a_parabola():
    panel = explained("newton", 1, **ON_QUARTIC)
    # At 2 the loss is 6, its slope 21 and its curvature 42.
    assert panel.graph_of(lambda x: 6 + 21 * (x - 2) + 21 * (x - 2) ** 2).colour == panel.key("quadratic")
    assert panel.dots_at([(1.5, 0.75)], colour=panel.key("model's minimum"))


def test_among_several_runs_a_model_has_its_runs_colour():
    frame = Frame(gdanim.compare("newton", "gd", explain=True, panels="landscape", **TILTED), 1)
    panel, best = frame.panel(TITLE), np.linalg.solve(HESSIAN, PULL)
    colour = panel.line_through([START, best]).colour
    rings = [line.points for line in panel.lines if line.colour == colour and len(line.points) > 50]
    assert len(rings) == 2 and max(panel.off_level(ring, tilted) for ring in rings) < 0.5


def test_a_slice_of_many_parameters_shows_no_model():
    words = Frame(gdanim.render("trust", data="longley", explain=True, steps=2), 1).words
    assert "quadratic" not in words and "trust radius" not in words


def test_backtracking_shows_its_trials_on_the_landscape_and_in_the_search_panel():
    frame = Frame(gdanim.render("gd", line_search="armijo", explain=True, steps=1, **TILTED), 1)
    g = slope(START)

    def change(sizes):
        return tilted(START - np.outer(sizes, g)) - tilted(START)

    taken = next(size for size in 0.5 ** np.arange(9) if change([size]) <= -0.1 * size * g @ g)
    assert taken == 0.5
    panel = frame.panel(TITLE)
    assert panel.dots_at([START - g], colour=labels(panel)["rejected"][1])
    assert panel.line_through([START, START - 1.15 * g]).colour == panel.key("search line")
    panel, fall = search_panel(frame), -change([taken])[0]
    assert panel.graph_of(lambda shares: change(shares * taken) / fall)
    assert panel.graph_of(lambda shares: -0.1 * shares * taken * (g @ g) / fall).colour == panel.key("Armijo")
    assert panel.dots_at([(1, -1)]) and panel.dots_at([(2, change([1])[0] / fall)])


def test_a_trial_below_armijos_bound_is_said_to_be_too_steep():
    # From 50, the trials move 1, 3 and 9. The first two leave the slope above 0.9 of what it was.
    clip = gdanim.render("bfgs", surface="x^2 + y^2", start="50,0", explain=True, steps=1)
    frame, moves = Frame(clip, 1), np.array([1, 3])
    falls = (50**2 - (50 - moves) ** 2) / (50**2 - 41**2)
    assert search_panel(frame).dots_at(np.c_[moves / 9, -falls])
    assert "too steep" in frame.words and "too high" not in frame.words


def test_trials_come_one_by_one_and_before_the_move():
    clip = gdanim.render(
        "gd", line_search="armijo", lr=4, explain=True, steps=1, panels="landscape", **TILTED
    )
    scene, counts = scene_of(clip), []
    for moment in scene.moments:
        scene.seek(moment)
        if moment.phase and not moment.time:
            dots = [each for each in Painted(scene).shapes if each.kind == "dots" and each.clip is not None]
            counts.append(sum(len(each.points) for each in dots))
    assert counts == sorted(counts) and set(np.array(counts) - counts[0]) == {0, 1, 2, 3}


@pytest.mark.parametrize(
    ("method", "explain", "fix"), [("cg", False, "--explain"), ("gd", True, "--line-search")]
)
def test_the_search_panel_is_refused_where_it_has_nothing_to_show(method, explain, fix):
    with pytest.raises(UsageError, match=f"Add {fix}"):
        gdanim.render(method, surface="bowl", explain=explain, panels="search", out="a.png")


def test_the_trust_radius_and_a_rejected_proposal():
    # The model of sqrt(1 + x²) at 2 is level at −8, where the loss is higher.
    options = {"surface": "sqrt(1 + x^2) + y^2", "start": "2,0", "window": "-14,14,-12,12", "lr": 11}
    panel = explained("trust", 1, **options)
    (circle,) = lines(panel, "trust radius")
    np.testing.assert_allclose(np.hypot(*(circle - (2, 0)).T), 11, atol=0.01)
    assert panel.dots_at([(-8, 0)], colour=labels(panel)["rejected"][1])
    new, old, move = rule_of(panel.frame)
    assert move.formula == "+0p" and [*new.number, *old.number, *move.number] == [2, 0, 2, 0, 0, 0]
    assert "under 0.25, so the radius shrinks from 11 to 2.5" in panel.frame.words


def test_trust_adds_its_move_and_says_why_the_radius_changes():
    # The model of a quadratic is exact, so the ratio is 1, and the minimum lies 5 away.
    clip = gdanim.render("trust", surface="x^2 + y^2", start="3,4", lr=2, explain=True)
    frame = Frame(clip, 1)
    np.testing.assert_allclose([term.number for term in rule_of(frame)], [(1.8, 2.4), (3, 4), (-1.2, -1.6)])
    assert re.search(r"promised fall = 1\.0+ over 0.75 at the edge, so the radius doubles to 4", frame.words)
    assert "stopped short of the edge, so the radius stays 4" in Frame(clip, 2).words


def test_bfgs_shows_its_estimate_beside_the_true_curvature():
    clip = gdanim.render("bfgs", line_search="exact", explain=True, panels="landscape", **TILTED)
    panel, g = Frame(clip, 2).panel(TITLE), slope(START)
    s = -g * (g @ g) / (g @ HESSIAN @ g)
    y = HESSIAN @ s
    guess = np.eye(2) * (y @ y) / (s @ y)
    estimate = guess - np.outer(guess @ s, guess @ s) / (s @ guess @ s) + np.outer(y, y) / (s @ y)
    (true,), (estimated,) = lines(panel, "true curvature"), lines(panel, "estimate")
    levels = np.append(form(HESSIAN, true - START - s), form(estimate, estimated - START - s))
    np.testing.assert_allclose(levels, levels[0], rtol=2e-3)


@pytest.mark.parametrize("surface", ["himmelblau", "rosenbrock"])
def test_the_view_holds_the_whole_of_each_estimate(surface):
    clip = gdanim.render("bfgs", surface=surface, explain=True, steps=4)
    for step in (1, 2, 4):
        panel = Frame(clip, step).panel(TITLE)
        (ellipse,), (low, high) = lines(panel, "estimate"), panel.bounds
        assert (low < ellipse).all() and (ellipse < high).all()


def sutskever(steps, rate):
    """The positions and the look-ahead points, as he writes the method."""
    points, aheads, velocity = [START], [], 0
    for _ in range(steps):
        aheads.append(points[-1] + 0.6 * velocity)
        velocity = 0.6 * velocity - rate * slope(aheads[-1])
        points.append(points[-1] + velocity)
    return np.array(points), np.array(aheads)


def test_nesterov_is_drawn_as_the_textbook_has_it_and_tabled_as_pytorch_does():
    clip = gdanim.render("nesterov", explain=True, panels="landscape", lr=0.1, momentum=0.6, **TILTED)
    frame, (points, aheads) = Frame(clip, 3), sutskever(3, 0.1)
    panel = frame.panel(TITLE)
    assert panel.line_through(points) and len(panel.arrows) == 2
    assert panel.dots_at([aheads[2]], colour=labels(panel)["look-ahead"][1])
    assert_arrow(panel, "betav", points[2], aheads[2])
    assert_arrow(panel, "-etanablaf(theta+betav)", aheads[2], points[3])
    assert np.isclose(numbers_in(frame.words), tilted(points[3]), atol=0.006).any()
    _, old, carried, _ = rule_of(frame)
    np.testing.assert_allclose(old.number + carried.number, aheads[2], atol=1e-3)
    np.testing.assert_allclose(clip.history[["x", "y"]][:3], aheads)


def test_nesterovs_positions_are_right_where_steps_are_left_out(monkeypatch):
    monkeypatch.setattr("gdanim.training.run.KEPT_STEPS", 10)
    clip = gdanim.render("nesterov", explain=True, steps=50, lr=0.01, momentum=0.6, **TILTED)
    points, _ = sutskever(50, 0.01)
    new, old, *_ = rule_of(Frame(clip, 50))
    np.testing.assert_allclose([old.number, new.number], points[-2:], atol=1e-3)


@pytest.mark.parametrize("step", [2, 3, 4])
def test_the_arrows_are_named_beside_them_in_their_colours(step):
    panel = Frame(gdanim.render("nesterov", surface="ravine", explain=True), step).panel(TITLE)
    named = labels(panel)
    assert set(named) >= {"theta", "betav", "look-ahead", "-etanablaf(theta+betav)"}
    assert not any(one.overlaps(other) for (one, _), (other, _) in combinations(named.values(), 2))
    alongs = np.array([np.linspace(*panel.to_pixels(arrow.points), 50) for arrow in panel.arrows])
    for own, (box, colour) in enumerate([named["-etanablaf(theta+betav)"], named["betav"]]):
        gaps = np.linalg.norm(alongs - alongs.clip(box.min, box.max), axis=2).min(1)
        assert gaps[own] < gaps.min() + 5 and 5 < gaps[own] < 70 and colour == panel.arrows[own].colour


def test_in_the_video_an_arrows_label_gives_way_to_a_runs_name():
    scene = scene_of(gdanim.compare("gd", "momentum", surface="ravine", explain=True, steps=6))
    frame = scene.pixels(scene.moments[-1])
    covered = [each for each in scene.figure.artists if isinstance(each, Name) and each.text]
    covered = [each for each in covered if not each.is_shown]
    assert covered
    for each in covered:
        each.text = ""
    with scene.styled():
        scene.figure.canvas.draw()
    assert (np.asarray(scene.figure.canvas.buffer_rgba()) == frame).all()


@pytest.mark.parametrize("surface", ["ravine", "bowl", "rosenbrock"])
def test_a_runs_name_keeps_off_the_arrows_of_an_explained_comparison(surface):
    clip = gdanim.compare("gd", "momentum", "adam", surface=surface, explain=True, steps=6)
    for step in range(1, 7):
        painted = Frame(clip, step).painted
        arrows = [np.linspace(*shape.points, 100) for shape in painted.shapes if shape.kind == "arrow"]
        names = [
            box
            for text, box in painted.texts
            if text in ("Gradient descent", "GD", "Momentum", "Adam")
            and any(area.overlaps(box) for area in painted.areas)
        ]
        assert len(names) == 3 and arrows
        assert not any(box.count_contains(arrow) for box in names for arrow in arrows)


def test_a_term_and_its_label_wait_for_their_arrow():
    clip = gdanim.render("nesterov", surface="ravine", explain=True)
    for phase, arrows, numbers in ((0.2, 1, 2), (0.6, 2, 3), (0.9, 2, 4)):
        frame = Frame(clip, Moment(2, 0, phase))
        panel, terms = frame.panel(TITLE), rule_of(frame)
        coloured = {term.colour for term in terms} & {arrow.colour for arrow in panel.arrows}
        assert len(panel.arrows) == len(coloured) == arrows
        assert sum(term.number is not None for term in terms) == numbers
        assert ("-etanablaf(theta+betav)" in labels(panel)) == (arrows == 2)
    assert [term.formula for term in rule_of(Frame(clip, Moment(0, 0, 0.2)))] == ["theta", "+betav"]


def test_the_first_projection_is_named():
    clip = gdanim.render("gd", surface="(x-2)^2+3(y-1)^2", constraint="ball:1", explain=True)
    assert ["P(z)-z" in labels(Frame(clip, step).panel(TITLE)) for step in (2, 3)] == [False, True]


def test_the_arrows_are_large_and_need_no_second_panel():
    clip = gdanim.render("momentum", surface="ravine", start="-6.6,-1", lr=0.45, momentum=0.6, explain=True)
    frame = Frame(clip, 3)
    panel = frame.panel(TITLE)
    lengths = [np.hypot(*np.diff(panel.to_pixels(arrow.points), axis=0)[0]) for arrow in panel.arrows]
    assert len(frame.painted.areas) == 1 and min(lengths) > 50


def test_closing_in_on_a_dip_does_not_make_it_the_minimum():
    frame = Frame(gdanim.render("gd", surface="x^3 - 3x + y^2", start=(2, 1), explain=True), 1)
    np.testing.assert_allclose(star_of(frame.panel(TITLE), "local minimum", hollow=True), (1, 0), atol=0.01)


def test_a_path_in_a_corner_of_a_surface_is_framed():
    low, high = (
        Frame(gdanim.render("gd", surface="bowl", start="1,0.8", panels="landscape"), 1).panel(TITLE).bounds
    )
    assert (low < 0).all() and (high > (1, 0.8)).all() and high[1] - low[1] < 2


@pytest.mark.parametrize(
    "rename", [{"θ": "w", "η": "α", "β": "rate"}, {"theta": "$w$", "eta": r"$\alpha$", "beta": "rate"}]
)
def test_symbols_are_renamed_on_the_rule_and_the_arrows(rename):
    frame = Frame(gdanim.render("momentum", lr=0.1, explain=True, rename=rename, **TILTED), 2)
    assert not re.search(r"\\(theta|eta|beta)", frame.words)
    assert plain(frame.words).count("-alphanablaf(w)") == 3 and "mathrmratev" in plain(frame.words)


def test_the_subtitle_has_the_symbols_of_the_rule():
    plain_words, renamed = (
        Frame(gdanim.render("momentum", momentum=0.5, explain=True, **options, **TILTED), 2).words
        for options in ({}, {"rename": "beta=μ"})
    )
    assert "β = 0.5" in plain_words and "β" not in renamed and r"$\mu$ = 0.5" in renamed


@pytest.mark.parametrize("name", ["50% of_a#b", "\\", "重み", "a}^{"])
def test_any_word_can_name_a_symbol(name):
    assert "theta" not in Frame(gdanim.render("gd", explain=True, rename={"θ": name}, **TILTED), 1).words


def test_a_symbol_that_the_rule_lacks_cannot_be_renamed():
    with pytest.raises(UsageError, match=r"not in this picture.*η"):
        gdanim.render("gd", explain=True, rename={"β": "μ"}, out="a.png", **TILTED)


def test_a_hidden_rule_gives_its_room_to_the_landscape():
    shown, hidden = (
        Frame(gdanim.render("gd", surface="ravine", explain=True, rename={"θ": "w"}, **options), 1)
        for options in ({}, {"hide": "rule"})
    )
    assert "leftarrow" in shown.words and "leftarrow" not in hidden.words
    assert hidden.panel(TITLE).area.height > shown.panel(TITLE).area.height + 100
    assert "-etanablaf(w)" in labels(hidden.panel(TITLE))


def test_fista_looks_ahead_steps_and_shrinks():
    x = np.array([-1.0, 1, -1, 1])
    options = {"data": (x[:, None], 2 * x + 1), "model": "linear", "scale": False, "l1": 0.8, "lr": 0.3}
    panel, best = explained("fista", 3, **options), np.array([2.0, 1])
    first = 0.3 * best - (0.24, 0)
    second = first + 0.3 * (best - first) - (0.24, 0)
    t = (1 + 5**0.5) / 2
    ahead = second + (t - 1) / ((1 + (1 + 4 * t * t) ** 0.5) / 2) * (second - first)
    downhill = ahead + 0.3 * (best - ahead)
    assert_arrow(panel, "betav", second, ahead)
    assert_arrow(panel, "-etag", ahead, downhill)
    assert_arrow(panel, "S(z)-z", downhill, downhill - (0.24, 0))
    assert panel.dots_at([ahead], colour=labels(panel)["look-ahead"][1])
    (zeros,) = named_lines(panel, "zero weight")
    np.testing.assert_allclose(zeros, np.c_[[0, 0], panel.bounds[:, 1]], atol=0.01)


def test_a_step_leaves_the_set_and_is_put_back():
    panel, out = explained("gd", 1, lr=0.1, constraint="ball:2", **TILTED), START - 0.1 * slope(START)
    assert_arrow(panel, "-etanablaf(theta)", START, out)
    assert_arrow(panel, "P(z)-z", out, 2 * out / np.hypot(*out))


def test_the_unclipped_gradient_lies_beside_the_clipped_one():
    panel, g = explained("gd", 1, lr=0.3, clip=2, **TILTED), slope(START)
    assert_arrow(panel, "unclipped", START, START - 0.3 * g)
    assert_arrow(panel, "-etag", START, START - 0.6 * g / np.hypot(*g))


def test_an_own_rule_shows_what_it_adds_to_plain_descent():
    def signs(theta, gradient, state):
        return theta - np.sign(gradient)

    panel = Frame(gdanim.compare(signs, lr=0.1, explain=True, panels="landscape", **TILTED), 1).panel(TITLE)
    assert_arrow(panel, "r", START - 0.1 * slope(START), START + np.array([1, -1]))


def test_small_steps_are_enlarged():
    frame = Frame(gdanim.render("momentum", lr=0.001, momentum=0.9, explain=True, **TILTED), 2)
    panel, first = frame.panel("^This step"), -0.001 * slope(START)
    unit = float(re.search(r"this view is ([\d.]+) wide", frame.words)[1]) / panel.area.width
    moves = [np.diff(arrow.points, axis=0)[0] for arrow in panel.arrows]
    legs = -0.001 * slope(START + first), 0.9 * first
    np.testing.assert_allclose(unit * np.array(moves), legs, rtol=0.01)
    assert np.hypot(*sum(moves)) > 150


@pytest.mark.parametrize(
    ("constraint", "slack"),
    [
        ("ball:0.8", lambda x, y: 0.8 - np.hypot(x, y)),
        ("ball:3", lambda x, y: 3 - np.hypot(x, y)),
        ("diamond:1", lambda x, y: 1 - np.max([x + y, x - y, y - x, -x - y], 0)),
        ("box:-7,-1,1,2", lambda x, y: np.min([x + 7, -1 - x, y - 1, 2 - y], 0)),
        ("halfplane:1,-2,-1", lambda x, y: -1 - x + 2 * y),
    ],
)
def test_a_set_is_drawn_in_view_with_its_lowest_point(constraint, slack):
    options = {"surface": TILTED["surface"], "start": "-3,2", "steps": 1, "panels": "landscape"}
    panel = Frame(gdanim.render("gd", constraint=constraint, **options), 0).panel(TITLE)
    best = minimize(tilted, START, constraints={"type": "ineq", "fun": lambda p: slack(*p)}, tol=1e-12).x
    assert panel.gaps([star_of(panel, "minimum in the set")], [best]) < 0.5
    (edge,) = named_lines(panel, "edge of the set")
    seen = ((edge >= panel.bounds[0]) & (edge <= panel.bounds[1])).all(1)
    assert seen.all() or constraint.startswith("halfplane")
    np.testing.assert_allclose(slack(*(edge if seen.all() else edge[:2]).T), 0, atol=0.01)
    points = panel.scatter(3000)
    yellow, room = panel.colours_at(points) @ [1, 0, -1], slack(*points.T)
    assert np.quantile(yellow[room > 0.1], 0.1) > 20 > np.quantile(yellow[room < -0.1], 0.99)


@pytest.mark.parametrize("surface", ["(x-2)^2+3(y-1)^2", "bowl"])
@pytest.mark.parametrize(
    ("constraint", "slack"),
    [
        ("ball:0.01", lambda x, y: 0.01 - np.hypot(x, y)),
        ("diamond:1", lambda x, y: 1 - abs(x) - abs(y)),
        ("box:5,6,-3,-2", lambda x, y: min(x - 5, 6 - x, y + 3, -2 - y)),
        ("halfplane:-1,1,-1", lambda x, y: x - y - 1),
    ],
)
def test_the_default_start_lies_inside_the_set(surface, constraint, slack):
    start = gdanim.render("gd", surface=surface, constraint=constraint, steps=1).history.iloc[0]
    assert slack(start.x, start.y) > 0


@pytest.mark.parametrize(("explain", "corner", "height"), [(False, (-1, -1), 3), (True, (-0.62, 0.5), 1.5)])
def test_the_view_closes_in_on_the_set_or_its_steps_and_the_free_minimum(explain, corner, height):
    clip = gdanim.render("gd", surface="(x-2)^2+3(y-1)^2", constraint="ball:1", explain=explain)
    low, high = Frame(clip, 1).panel(TITLE).bounds
    assert (low < corner).all() and (high > (2, 1)).all() and high[1] - low[1] < height


def test_no_lowest_point_is_claimed_in_a_half_plane_where_the_surface_falls_for_ever():
    clip = gdanim.render("gd", surface="saddle", constraint="halfplane:0,1,1")
    assert "minimum" not in Frame(clip, 1).words


def test_no_lowest_point_is_claimed_in_a_set_where_the_formula_has_no_value():
    clip = gdanim.render("gd", surface="log(x) + y^2", constraint="halfplane:1,0,-100")
    assert "minimum" not in Frame(clip, 0).words


@pytest.mark.parametrize("explain", [False, True])
def test_the_view_holds_newtons_wild_steps(explain):
    path = [np.array([-1.2, 1])]
    for _ in range(5):
        path.append(path[-1] - np.linalg.solve(rosen_hess(path[-1]), rosen_der(path[-1])))
    clip = gdanim.render("newton", surface="rosenbrock", explain=explain, panels="landscape")
    low, high = Frame(clip, 2).panel(TITLE).bounds
    assert rosen(path[2]) > 1000 and (low < path).all() and (path < high).all()


def numbers_in(text):
    return np.array(re.findall(r"-?\d+\.?\d*(?:e-?\d+)?", text.replace("−", "-")), float)


@pytest.mark.many(4)
@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("adamw", {"surface": "beale", "schedule": "cosine", "warmup": 3}),
        ("nesterov", {"surface": "bowl", "constraint": "box:-4,-3,2,3"}),
        ("fista", {"data": "line", "l1": 0.5, "lr": 0.4}),
        ("newton", {"surface": "x^4 + y^4", "steps": 14}),
        ("gd", {"surface": "rosenbrock", "line_search": "exact"}),
        ("gd", {"surface": "cliff", "clip": 0.7}),
        ("momentum", {"surface": "parabola", "noise": 1}),
        ("nesterov", {"surface": "ravine", "clip": 2}),
        ("nesterov", {"surface": "ravine", "schedule": "cosine", "warmup": 3}),
        ("momentum", {"surface": "bowl", "constraint": "box:-4,-3,2,3"}),
        *((name, {"data": "line", "steps": 3}) for name in OPTIMISERS),
    ],
)
def test_the_written_terms_add_up_to_the_step(method, options):
    clip = gdanim.render(method, explain=True, **{"steps": 5} | options)
    last = None
    for step in clip.history.step[1:]:
        new, old, *terms = (term.number for term in rule_of(Frame(clip, step)))
        slack = 0.02 * np.abs(terms).max() + 2e-4 * np.abs([old, new]).max()
        np.testing.assert_allclose(old + sum(terms), new, atol=slack)
        np.testing.assert_allclose(old, old if last is None else last, atol=0.006 * np.abs(old).max())
        last = new


def faded(gradients, share):
    return sum(share**age * g for age, g in enumerate(reversed(gradients)))


def adams_terms(thetas, gs):
    m, s = 0.1 * faded(gs, 0.9) / (1 - 0.9**3), 0.001 * faded(gs**2, 0.999) / (1 - 0.999**3)
    return {"-etadfrachatmsqrthats+epsilon": -0.1 * m / s**0.5, "-etalambdatheta": -0.1 * 0.2 * thetas[2]}


def momentums_terms(thetas, gs):
    return {"+betav": 0.6 * (thetas[2] - thetas[1]), "-etanablaf(theta)": -0.1 * gs[2]}


@pytest.mark.parametrize(
    ("run", "terms"),
    [
        ("momentum:momentum=0.6", momentums_terms),
        ("adamw:weight_decay=0.2", adams_terms),
        ("adagrad", lambda _, gs: {"-etadfracgsqrts+epsilon": -0.1 * gs[2] / faded(gs**2, 1) ** 0.5}),
        ("rmsprop", lambda _, gs: {"-etadfracgsqrts+epsilon": -gs[2] / faded(gs**2, 0.99) ** 0.5}),
        ("newton", lambda _, gs: {"-etaH^-1g": -0.1 * np.linalg.solve(HESSIAN, gs[2])}),
    ],
)
def test_each_formula_is_true_of_its_number_and_its_arrow(run, terms):
    clip = gdanim.render(run, lr=0.1, explain=True, steps=3, panels="landscape", **TILTED)
    thetas, frame = clip.history[["x", "y"]].to_numpy(), Frame(clip, 3)
    wanted, (_, _, *written) = terms(thetas, np.array([*map(slope, thetas[:3])])), rule_of(frame)
    assert [term.formula for term in written] == list(wanted)
    tail = thetas[2]
    for term in written:
        np.testing.assert_allclose(term.number, wanted[term.formula], atol=1e-3)
        assert_arrow(frame.panel(TITLE), term.formula.removeprefix("+"), tail, tail + wanted[term.formula])
        tail = tail + wanted[term.formula]


@pytest.mark.parametrize(
    ("options", "is_last"), [({}, True), ({"warmup": 3}, False), ({"constraint": "ball:9"}, False)]
)
@pytest.mark.parametrize("method", ["momentum", "nesterov"])
def test_the_velocity_is_called_the_last_step_only_where_it_is(method, options, is_last):
    words = Frame(gdanim.render(method, explain=True, steps=2, **options, **TILTED), 2).words
    assert ("the last step" in words) == is_last


def test_several_runs_have_a_rule_each_and_theta_is_defined_once():
    clip = gdanim.compare("gd", "momentum:momentum=0.5", lr=0.1, explain=True, **TILTED)
    said = texts_of(scene_of(clip), 2)
    assert sum("leftarrow" in text for text in said) == 2 and sum("= (x, y)" in text for text in said) == 1
    numbers = [numbers_in(text) for text in said if re.fullmatch(r"\(.*\)", text)]
    for point in clip.history.query("step == 2")[["x", "y"]].to_numpy():
        assert np.isclose(numbers, point, atol=0.006).all(1).any()


@pytest.mark.many(2)
@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("newton", {"surface": "bowl", "start": "0,0"}),
        ("newton", {"surface": "(x - y)^2"}),
        ("trust", {"surface": "beale", "view": "3d", "orbit": 30}),
        ("trust", ON_QUARTIC),
        ("bfgs", ON_QUARTIC),
        ("bfgs", {"surface": "saddle", "view": "3d"}),
        ("cg", {"surface": "saddle"}),
        ("lbfgs", {"data": "moons"}),
        ("nesterov", {"surface": "bowl", "constraint": "diamond:1", "clip": 1, "view": "3d"}),
    ],
)
def test_awkward_runs_are_explained_with_every_text_in_the_frame(method, options):
    clip = gdanim.render(method, explain=True, steps=3, **options)
    for moment in (Moment(0, 0, 0.5), Moment(int(clip.history.step.iloc[-1]))):
        frame = Frame(clip, moment)
        height, width, _ = frame.pixels.shape
        assert "theta" in frame.words or "no step was taken" in frame.words
        assert all(box.x1 <= width and box.y1 <= height for _, box in frame.painted.texts)


def named_arrows(panel):
    """The tail and tip of each arrow, by its term in the rule or else by its name on the landscape."""
    colours = {name: colour for name, (_, colour) in labels(panel).items()}
    colours |= {term.formula.removeprefix("+"): term.colour for term in rule_of(panel.frame)}
    return {
        name: each.points
        for name, colour in colours.items()
        for each in panel.arrows
        if each.colour == colour
    }


def arrow(panel, pattern):
    """The one whose name matches."""
    (found,) = [points for name, points in named_arrows(panel).items() if re.search(pattern, name)]
    return found

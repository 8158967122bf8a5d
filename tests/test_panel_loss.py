"""The loss panel, against losses worked out from the weights."""

import numpy as np
import pytest
from sklearn.metrics import log_loss
from viewer import Frame

import gdanim


@pytest.mark.parametrize(
    ("surface", "lr", "floor", "logarithmic"),
    [
        ("x^2 + 10", 0.05, 10, False),
        ("x^2 - 5", 0.05, -5, False),
        ("x^2", 0.05, 0, True),
        ("x^2", 0.1, 0, True),
    ],
)
def test_the_loss_is_drawn_up_to_this_step(surface, lr, floor, logarithmic):
    clip = gdanim.render("gd", surface=surface, start=3, lr=lr, steps=40, panels="loss")
    steps = np.arange(26)
    losses = (3 * (1 - 2 * lr) ** steps) ** 2 + floor
    panel = Frame(clip, 25).panel("^Loss")
    assert panel.y.logarithmic == logarithmic and panel.label(0).startswith("step")
    assert panel.dots_at([(25, losses[-1])], colour=panel.line_through(np.c_[steps, losses]).colour)


def test_training_and_test_loss_are_told_apart():
    random = np.random.RandomState(0)
    x = random.randn(40, 2)
    y = (x.sum(1) + random.randn(40) > 0).astype(int)
    clip = gdanim.render("gd", data=(x, y), holdout=0.25, seed=2, lr=0.5, steps=30, panels="loss")
    held = np.isin(range(40), np.random.RandomState(2).permutation(40)[:10])
    history = clip.history[:21]
    chances = 1 / (1 + np.exp(-history[["w1", "w2", "b"]].to_numpy() @ np.c_[x, np.ones(40)].T))
    panel = Frame(clip, 20).panel("^Loss")
    for name, rows in (("training", ~held), ("test", held)):
        losses = [log_loss(y[rows], each[rows]) for each in chances]
        assert panel.line_through(np.c_[range(21), losses]).colour == panel.key(name)
    assert panel.key("training") != panel.key("test")


def test_runs_with_different_batches_are_set_against_rows_seen():
    x = np.linspace(0, 4, 20)
    y = 2 * x + 3 * np.sin(7 * x)
    options = {"lr": 0.05, "epochs": 10, "clock": "samples", "panels": "loss"}
    clip = gdanim.compare("gd", "msgd:batch_size=5", data=(x[:, None], y), **options)
    panel = Frame(clip, 120).panel("^Loss")
    assert panel.label(0).startswith("rows seen")
    colours = set()
    for (_, run), batch in zip(clip.history.groupby("run", sort=False), (20, 5), strict=True):
        run = run[: 120 // batch + 1]
        losses = [np.mean((row.w1 * x + row.b - y) ** 2) / 2 for row in run.itertuples()]
        colours.add(panel.line_through(np.c_[batch * run.step, losses]).colour)
    assert len(colours) == 2


def test_networks_with_different_penalties_share_an_axis_for_their_test_losses():
    clip = gdanim.compare("adam", "adam:l2=0.1", data="wave", holdout=0.5, steps=40)
    panel = Frame(clip, 40).panel("^Loss")
    runs = [run for _, run in clip.history.groupby("run")]
    assert len({panel.line_through(np.c_[run.step, run.test_loss]).colour for run in runs}) == 2


@pytest.mark.parametrize(("l2", "panels"), [(0, 1), (0.1, 2)])
def test_scaling_leaves_the_loss_comparable_unless_there_is_a_penalty(l2, panels):
    frame = Frame(gdanim.compare("gd", "gd:scale=false", data="line", l2=l2, steps=20), 20)
    assert sum(text.startswith("Loss") for text, _ in frame.painted.texts) == panels


@pytest.mark.parametrize(("runs", "options"), [(["gd"], {}), (["gd", "gd:l2=1"], {"starts": 3})])
def test_the_loss_makes_way_where_the_contours_are_the_lesson(runs, options):
    def has_loss_panel(**more):
        frame = Frame(gdanim.compare(*runs, data="line", **options, **more), 5)
        return "Loss" in frame.words.replace("Loss landscape", "")

    assert not has_loss_panel() and has_loss_panel(holdout=0.3)

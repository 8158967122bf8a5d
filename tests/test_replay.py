"""Paths that other libraries recorded, on the functions that their users wrote."""

import math
import subprocess
import sys
from collections import deque

import numpy as np
import pandas as pd
import pytest
from helpers import QUICK, scene_of, texts_of
from scipy.optimize import rosen

import gdanim
from gdanim import UsageError

PATH = [[-1.2, 1], [-1, 1.1], [0, 0], [1, 1]]
XS, YS = np.transpose(PATH)


@pytest.fixture
def torch():
    return pytest.importorskip("torch", reason="needs torch, which gdanim does not depend on")


def losses_of(path, surface):
    clip = gdanim.replay({"a": path}, surface=surface, **QUICK, out="a.png")
    return list(clip.history.loss)


@pytest.mark.parametrize(
    "surface", ["rosenbrock", "(1-x)^2 + 100(y-x^2)^2", rosen, lambda x, y: rosen([x, y])]
)
def test_replay(surface):
    clip = gdanim.replay({"Lion": PATH, "adam": np.array(PATH[:2])}, surface=surface, **QUICK)
    assert list(clip.history.loss) == pytest.approx([24.2, 5, 1, 0, 24.2, 5])
    assert {"Lion", "adam"} <= set(texts_of(scene_of(clip)))


def test_replay_of_a_path_that_overflows():
    clip = gdanim.replay({"wild": [1, 10, 1e200, np.nan]}, surface=lambda x: x * x, **QUICK, out="a.png")
    assert list(clip.history.x) == [1, 10] and "diverged" in repr(clip)


@pytest.mark.parametrize(
    "paths", [PATH, {}, {"a": []}, {"a": [[1, 2, 3]]}, {"a": [1, 2]}, {"a": "text"}, {"a": [[1], [1, 2]]}]
)
def test_bad_paths(paths):
    with pytest.raises(UsageError, match="path"):
        gdanim.replay(paths, surface="bowl")


@pytest.mark.parametrize(
    ("path", "function", "losses"),
    [
        (PATH, lambda v: v[0] ** 2, XS**2),
        (XS, lambda v: v[0] ** 2, XS**2),
        (PATH, lambda x, y=0: x**2 + y, XS**2 + YS),
        (PATH, lambda x, y=0: y**2, YS**2),
        (PATH, lambda a, b=0: a**2 + b, XS**2 + YS),
        (XS, lambda x, y=0: x**2 + y, XS**2),
        (PATH, lambda point, scale=2: scale * np.sum(point**2), 2 * (XS**2 + YS**2)),
        (PATH, lambda *v: v[0] - v[1], XS - YS),
        (PATH, np.hypot, np.hypot(XS, YS)),
        (PATH, lambda x, y: np.array([x * y]), XS * YS),
        ([4, 1, -1], lambda x: x**0.5, [2, 1]),
        ([4, 1, -1], lambda x: float(x) ** 0.5, [2, 1]),
        ([4, 1, -1], math.sqrt, [2, 1]),
    ],
)
def test_ways_to_write_a_function(path, function, losses):
    assert losses_of(path, function) == pytest.approx(losses)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda x: x**2, r"returned 2 values.*f\(x, y\) or f\(point\)"),
        (lambda x, y, z: x, r"f\(x, y\) or f\(point\)"),
        (lambda x, y: None, "returned None"),
        (lambda v: v[2], "IndexError"),
        (lambda x, y: x**0.5, "no finite value where the path 'a' starts"),
        (lambda x, y: math.log(x), r"failed at \(-1.2, 1\) with ValueError"),
        (lambda x, y: x if x < 1 else {}["k"], r"failed at \(1, 1\) with KeyError"),
    ],
)
def test_a_function_that_cannot_be_used(function, message):
    with pytest.raises(UsageError, match=message):
        losses_of(PATH, function)


def test_a_functions_caption_is_its_name():
    surface = gdanim.replay({"a": PATH}, surface=rosen)._result.runs[0].problem
    assert (surface.caption, surface.variables) == ("rosen", ("x", "y"))


@pytest.mark.parametrize(
    "path",
    [
        [(np.array([x]), np.array([y])) for x, y in PATH],
        [np.array([point]) for point in PATH],
        list(np.array(PATH)),
        deque(PATH),
        pd.DataFrame(PATH),
    ],
)
def test_ways_to_record_a_path(path):
    assert losses_of(path, "bowl") == pytest.approx(XS**2 + YS**2)


def test_rows_of_x_and_y_get_the_fix():
    with pytest.raises(UsageError, match="transpose"):
        losses_of([XS, YS], "bowl")


@pytest.mark.parametrize("record", [lambda w: w, lambda w: w[:], lambda w: (w[:1], w[1:])])
@pytest.mark.parametrize("start", [[], [[3, 2]]])
def test_one_array_appended_again_and_again(record, start):
    point, path = np.array([3.0, 2.0]), list(start)
    for _ in range(10):
        point *= 0.9
        path.append(record(point))
    with pytest.raises(UsageError, match=r"point\.copy\(\)"):
        losses_of(path, "bowl")


def test_a_path_may_stand_still():
    here, there = np.array([1.0, 2.0]), np.array([1.0, 0.0])
    assert losses_of([here, here, here, there, there], "bowl") == [5, 5, 5, 1, 1]
    assert losses_of([here.copy() for _ in range(4)], "bowl") == [5] * 4


def test_pytorch_functions(torch):
    weights = torch.tensor([1.0, 2.0], requires_grad=True)
    assert losses_of(XS, torch.cos) == pytest.approx(np.cos(XS))
    assert losses_of(PATH, lambda x, y: torch.cos(x) + y) == pytest.approx(np.cos(XS) + YS)
    assert losses_of(PATH, lambda v: torch.dot(v, weights)) == pytest.approx(XS + 2 * YS)


def test_tensors_that_require_a_gradient(torch):
    whole = torch.tensor(PATH, requires_grad=True)
    for path in (whole, [row.clone() for row in whole], [tuple(row) for row in whole]):
        assert losses_of(path, "bowl") == pytest.approx(XS**2 + YS**2)
    point = whole[0].clone()
    for record in (lambda: point, point.detach, lambda: point.detach().numpy(), lambda: list(point)):
        with pytest.raises(UsageError, match="Append a copy"):
            losses_of([record() for _ in range(5)], "bowl")


def test_pytorch_is_not_imported():
    code = "import sys, gdanim; gdanim.replay({'a': [1, 2]}, surface=abs); sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)

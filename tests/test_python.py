import inspect
import pydoc
import random

import matplotlib
import numpy as np
import pandas as pd
import pytest
from helpers import QUICK, decoded
from matplotlib.animation import FuncAnimation
from PIL import Image

import gdanim
from gdanim import UsageError

FRAME = pd.DataFrame({"a": [1.0, 2, np.nan, 4, 5, 3], "b": [2, 1, 5, 3, 8, 9], "kind": list("ppqqpq")})


def test_help_and_completion_list_the_options():
    assert {"render", "compare", "ridge", "replay"} <= set(dir(gdanim))
    assert "batch_size" in inspect.signature(gdanim.render).parameters
    assert "lr" not in inspect.signature(gdanim.ridge).parameters
    assert "lambda_: The penalty to sweep" in pydoc.render_doc(gdanim.ridge)


def test_an_unknown_keyword_names_the_nearest():
    with pytest.raises(UsageError, match="Did you mean epochs"):
        gdanim.render("gd", epoch=3)


def test_the_callers_state_is_untouched():
    frame = FRAME.copy()
    with matplotlib.rc_context({"font.size": 33, "text.usetex": True}):
        before = dict.copy(matplotlib.rcParams), random.getstate(), str(np.random.get_state()), np.geterr()
        gdanim.render("sgd", data=frame, title="勾配", **QUICK, out=["a.mp4", "a.svg"])
        after = dict.copy(matplotlib.rcParams), random.getstate(), str(np.random.get_state()), np.geterr()
    assert before == after and frame.equals(FRAME)


def test_frames_and_arrays_give_the_same_run():
    x, y = FRAME[["a", "b"]], FRAME.kind
    wanted = gdanim.render("gd", data=FRAME).history
    typed = FRAME.astype({"a": "Float64", "b": "Int64", "kind": "category"})
    for data in ((x, y), (x.to_numpy(), y.tolist()), np.c_[x, y == "q"], FRAME.to_dict("list"), typed):
        assert gdanim.render("gd", data=data).history.equals(wanted)


@pytest.mark.parametrize("data", [(np.zeros((3, 2)), [1, 2]), np.zeros((2, 2, 2)), pd.DataFrame(), 7])
def test_bad_data(data):
    with pytest.raises(UsageError):
        gdanim.render("gd", data=data)


def test_changing_the_data_later_does_not_change_the_clip():
    x = np.random.RandomState(0).randn(20, 2)
    y = x.sum(1)
    wanted, clip = (
        gdanim.render("gd", data=(x, y), scale=False).history,
        gdanim.render("gd", data=(x, y), scale=False),
    )
    x[:], y[:] = 0, 0
    assert clip.history.equals(wanted) and clip._result.dataset.y.any()


def test_a_clip_saves_and_animates():
    clip = gdanim.render("sgd", **QUICK)
    assert len(list(decoded(clip.save("a.mp4")))) == 10
    assert isinstance(clip.animation, FuncAnimation)
    clip.animation.save("stock.gif", writer="pillow")
    with Image.open("stock.gif") as gif:
        assert (gif.n_frames, gif.size) == (10, (500, 350))

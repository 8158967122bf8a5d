import base64
import inspect
import io
import pydoc
import random
import re
import tomllib
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
import pytest
from helpers import QUICK, ROOT, decoded, scene_of
from IPython.core.formatters import DisplayFormatter
from matplotlib.animation import FuncAnimation
from matplotlib.textpath import TextPath
from packaging.requirements import Requirement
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


def test_the_animation_saves_video_without_a_system_ffmpeg(monkeypatch):
    monkeypatch.setenv("PATH", "")
    animation, before = gdanim.render("sgd", **QUICK).animation, dict.copy(matplotlib.rcParams)
    animation.save("a.mp4")
    Path("b.mp4").write_bytes(base64.b64decode(re.search(r'base64,([^"]+)', animation.to_html5_video())[1]))
    for name in ("a.mp4", "b.mp4"):
        frames = list(decoded(name))
        assert (len(frames), frames[0].shape) == (10, (350, 500, 3)) and (frames[0] != frames[-1]).any()
    assert dict.copy(matplotlib.rcParams) == before


def test_a_cells_value_carries_a_still_for_viewers_that_strip_video():
    clip = gdanim.render("sgd", **QUICK, title='"><b>')
    shown, _ = DisplayFormatter().format(clip)
    stripped = re.sub("</?video[^>]*>", "", shown["text/html"])
    inside = base64.b64decode(re.fullmatch(r'<img [^<>]*src="data:image/png;base64,([^"]+)">', stripped)[1])
    assert shown["image/png"] == inside
    scene = scene_of(clip)
    assert np.array_equal(Image.open(io.BytesIO(inside)).convert("RGBA"), scene.pixels(scene.moments[-1]))


def test_the_summary_says_when_right_to_left_text_is_drawn_backwards():
    # Shin is wide and comes first, so in the right order most of the outline lies past the gap.
    across = TextPath((0, 0), "ש          ו").vertices[:, 0]
    backwards = np.median(across) < across.max() / 2
    for title, said in (("שלום", backwards), ("hello", False)):
        clip = gdanim.render("gd", **QUICK, title=title, quiet=True, out="a.png")
        assert ("right-to-left text backwards" in repr(clip)) == said


def test_installing_upgrades_nothing_that_colab_has():
    pins = re.findall(r"^(.+)==(.+)$", (ROOT / "tests" / "reference" / "colab.txt").read_text(), re.M)
    colab = {name: version.replace("*", "0") for name, version in pins}
    needed = map(Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"])
    shared = [each for each in needed if each.name in colab]
    assert len(shared) >= 7 and [each for each in shared if colab[each.name] not in each.specifier] == []

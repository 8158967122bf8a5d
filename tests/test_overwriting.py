"""A user's table is never replaced, and several files are written together or not at all."""

import errno
import os
import random
import signal
from pathlib import Path

import pandas as pd
import pytest
from helpers import QUICK, RELEASED_TRACE, cli, interrupt, posix_only, write_table

import gdanim
from gdanim import GdanimError, UsageError
from gdanim.api import batch
from gdanim.output import staging
from gdanim.output.traces import is_empty_or_trace

TABLE = "x,y\n1,2\n2,3\n4,9\n"


@pytest.fixture(params=["hard links", "no hard links"])
def any_drive(request, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EPERM, "Operation not permitted")

    if request.param == "no hard links":
        monkeypatch.setattr(os, "link", refuse)


@pytest.mark.parametrize(
    "text",
    [
        TABLE,
        "notes",
        "step,loss\n0,0.5\n1,0.25\n",
        "step,loss,accuracy\n0,0.5,0.1\n",
        "step,loss,epoch,accuracy\n0,0.5,0,0.1\n",
        "step,loss,epoch,samples,gpu\n0,0.5,0.0,0,1\n",
        "step,loss,x,y\n1,0.5,1.0,2.0\n",
        "step,loss,x,y\n0,5,1,2\n",
        "step,loss,x,y\n",
        "lambda,w1,b\n0.0,1.0,2.0\n",
        "lr,step,loss\n0.1,0,0.5\n",
        RELEASED_TRACE + "mine,was,much,better\n",
        RELEASED_TRACE + "2,0.1,0.2,0.3,a note\n",
        "\ufeff" + RELEASED_TRACE,
        "x" * 200_000,
    ],
    ids=lambda text: ascii(text[-40:]),
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_table_of_the_users_is_kept(text, encoding):
    write_table(text, "MINE.CSV", encoding)
    with pytest.raises(UsageError, match=r"MINE\.CSV holds a table that is not one of gdanim's"):
        gdanim.render("gd", out="MINE.CSV")
    assert Path("MINE.CSV").read_bytes() == text.encode(encoding)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "\n",
        RELEASED_TRACE,
        RELEASED_TRACE.replace("\n", "\r\n"),
        "step,loss,epoch,samples,error,accuracy,test_loss,w1,w2,b\n0,0.69,0.0,0,0.5,0.5,0.69,0.0,0.0,0.0\n",
        'step,loss,epoch,samples,accuracy,w1_0,b_0,run\n0,1.1,0.0,0,0.3,,,"gd:lr=1,l2=1"\n',
        "lambda,w1,w2,b,condition\n0.0,1.5,1.5,0.1,inf\n",
        "step,loss,x,gap,gradient_norm,rate,evaluations\n0,1.0,1.0,1.0,2.0,,1\n",
        "lambda,w1,b,nonzero\n0.001,1.5,0.1,1\n",
        "batch_size,step,loss,epoch,samples,w1,b\n4,100,0.25,10.0,400,1.0,2.0\n",
    ],
)
def test_an_empty_file_or_a_trace_is_replaced(text, any_drive):
    clip = gdanim.render("gd", out=write_table(text))
    assert pd.read_csv("table.csv").loss.tolist() == pytest.approx(clip.history.loss.tolist())
    assert os.listdir() == ["table.csv"]


def test_every_kind_of_trace_is_recognised():
    """If this fails, a new column is missing from `traces.COLUMNS`."""
    clips = [
        gdanim.ridge(),
        gdanim.replay({"=a,\nb": [[1, 1], [0, 0]]}, surface="bowl"),
        gdanim.compare("gd:model=mlp", "adam:model=softmax", classes="all", holdout=0.2, steps=5),
    ]
    choose = random.Random(0).choice
    problems = [{"surface": "parabola"}, {"surface": "bowl", "starts": 3}, {"data": "line", "degree": 3}, {}]
    for _ in range(int(os.environ.get("GDANIM_FUZZ", 20))):
        optimiser, rate = choose(["gd", "momentum", "adam"]), choose([1e-9, 0.1, 1e5])
        clips.append(gdanim.render(optimiser, lr=rate, steps=choose([1, 200]), **choose(problems)))
    for clip in clips:
        assert is_empty_or_trace(clip.save("a.csv")), Path("a.csv").read_text()[:300]


@pytest.mark.parametrize("kind", ["table", "trace"])
def test_the_data_is_kept_however_it_came_in(kind, monkeypatch):
    Path("proj").mkdir()
    monkeypatch.chdir("proj")
    if kind == "trace":
        gdanim.render("gd", surface="ravine", out="d.csv")
    else:
        write_table(TABLE, "d.csv")
    text, columns = Path("d.csv").read_text(), {"features": "x", "target": "y", "model": "linear"}
    clips = [gdanim.render("gd", data=data, **columns) for data in ("d.csv", pd.read_csv("d.csv"))]
    piped = cli("render", "gd", "--data=-", "--features=x", "--target=y", "--out=d.csv", input=text)
    assert piped.returncode == 2 and "would be lost" in piped.stderr
    monkeypatch.chdir("..")
    for clip in clips:
        with pytest.raises(UsageError, match="would be lost"):
            clip.save("proj/d.csv")
    assert Path("proj/d.csv").read_text() == text
    assert len(pd.read_csv(clips[0].save("d.csv"))) == len(clips[0].history)


def test_other_data_with_the_column_names_of_a_trace_may_replace_it():
    write_table(RELEASED_TRACE, "a.csv")
    gdanim.render("gd", data=pd.DataFrame({"x": [7, 8, 9], "y": [2.5, 3.5, 9.5]}), out="a.csv")
    assert "w1" in pd.read_csv("a.csv")


def test_a_batch_keeps_the_default_data_that_no_job_reads():
    write_table(TABLE, "d.csv")
    text = '[defaults]\ndata = "d.csv"\n[[job]]\nrender = "gd"\nsurface = "bowl"\nout = "d.csv"\n'
    with pytest.raises(UsageError, match=r"job 1.*would be lost"):
        batch.checked_jobs(Path(write_table(text, "a.toml")))


@posix_only
def test_a_table_behind_a_link_of_another_format_is_kept():
    Path("a.png").symlink_to(write_table(TABLE))
    with pytest.raises(UsageError, match="would be lost"):
        gdanim.render("gd", out="a.png")


def test_a_table_that_appears_during_the_work_is_kept(any_drive):
    write_table(RELEASED_TRACE, "old.csv")
    targets = [Path("old.csv"), Path("new/a.csv"), Path("late.csv")]
    with pytest.raises(UsageError, match=r"^late\.csv holds a table"), staging.staged(targets):
        write_table(TABLE, "late.csv")
    assert sorted(os.listdir()) == ["late.csv", "old.csv"]
    assert (Path("old.csv").read_text(), Path("late.csv").read_text()) == (RELEASED_TRACE, TABLE)


@pytest.mark.parametrize("order", [1, -1])
def test_one_target_inside_another_is_refused(order):
    with pytest.raises(UsageError, match=r"y\.csv: w\.csv is to be a file"):
        gdanim.render("gd", out=["first.csv", "w.csv", "w.csv/y.csv"][::order])
    assert not os.listdir()


def test_a_target_held_open_changes_none_of_them(any_drive, monkeypatch):
    def replace(draft, target, replace=Path.replace):
        if target.name == "held.csv":
            raise PermissionError(errno.EACCES, "Access is denied")
        return replace(draft, target)

    before = {"first.csv": RELEASED_TRACE, "old.png": "old", "held.csv": RELEASED_TRACE}
    for name, text in before.items():
        write_table(text, name)
    monkeypatch.setattr(Path, "replace", replace)
    with pytest.raises(GdanimError, match=r"^Could not write held\.csv: Access is denied.*Excel"):
        gdanim.render("gd", size=QUICK["size"], out=["new/a.csv", *before, "last.csv"])
    assert {name: Path(name).read_text() for name in os.listdir()} == before


def test_a_drive_whose_inodes_are_all_zero(monkeypatch):
    def stat(*arguments, stat=os.stat, **options):
        mode, _, *rest = stat(*arguments, **options)
        return os.stat_result((mode, 0, *rest))

    write_table(TABLE, "d.csv")
    monkeypatch.setattr(os, "stat", stat)
    for steps in (3, 5):
        gdanim.render("gd", data="d.csv", steps=steps, out=["a.csv", "b.csv"])
    with pytest.raises(UsageError, match="data being read"):
        gdanim.render("gd", data="d.csv", out="./d.csv")
    assert len(pd.read_csv("a.csv")) == len(pd.read_csv("b.csv")) == 6


@posix_only
def test_the_next_write_clears_what_a_killed_one_left():
    command = ["render", "sgd", "--duration", "600", "-o", "a.mp4"]
    assert interrupt(command, lambda pid: os.killpg(pid, signal.SIGKILL))[0] == -signal.SIGKILL
    assert any(name.endswith(".part") for name in os.listdir())
    gdanim.render("gd", **QUICK, out="a.mp4")
    assert os.listdir() == ["a.mp4"]


def test_a_write_that_is_still_running_is_left_alone():
    with staging.staged([Path("a.csv")]) as running:
        running[Path("a.csv")].write_text(RELEASED_TRACE)
        assert cli("render", "gd", "-o", "a.csv").returncode == 0
        gdanim.render("gd", out="a.csv")
    assert os.listdir() == ["a.csv"] and Path("a.csv").read_text() == RELEASED_TRACE

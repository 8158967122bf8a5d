import os
import shutil
import signal
from pathlib import Path

import pandas as pd
import pytest
from helpers import ROOT, cli, decoded, interrupt, posix_only, write_table

from gdanim import UsageError
from gdanim.api import batch

GOOD = '[[job]]\nrender = "gd"\nout = "good.csv"\n'


def test_a_stored_batch_file_still_runs_whole():
    """tests/stored holds files as users wrote them for a release. Never edit one to make it pass."""
    shutil.copytree(ROOT / "tests" / "stored", "course")
    done = cli("batch", "course/first_release.toml", "--jobs", "2")
    written = ["sgd.mp4", "out/own.csv", "out/own.png", "out/ravine.gif", "out/ridge.csv"]
    assert done.returncode == 0 and sorted(map(Path, done.stdout.split())) == sorted(
        Path("course", n) for n in written
    )
    frames = list(decoded("course/sgd.mp4"))
    assert (len(frames), frames[0].shape) == (5, (350, 500, 3)) and frames[0][0, 0].max() < 50
    assert pd.read_csv("course/out/own.csv").w1.iloc[-1] == pytest.approx(2)
    assert pd.read_csv("course/out/ridge.csv")["lambda"].iloc[-1] == 10


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (GOOD + '[[job]]\nrender = "sgd"\nepoch = 3', "job 2: Unknown key 'epoch'. Did you mean epochs"),
        (GOOD + '[[job]]\nrender = "sgd"\nout = "./good.csv"', "job 2.*job 1.*also writes"),
        (GOOD + '[[job]]\nrender = "sgd"\ndata = "good.csv"', "job 1.*data being read"),
        (GOOD + '[[job]]\nrender = "sgd"\nlr = -1', "job 2: --lr must be"),
        (GOOD + '[[job]]\nrender = "sgd"\nsurface = "x +"', "job 2.*formula"),
        (GOOD + '[[job]]\nrender = "sgd"\nridge = true', "job 2.*exactly one"),
        (GOOD + "[[job]]\nridge = true\nlr = 1", "does not apply to ridge"),
        (GOOD + "[[job]]\nridge = true\nshow = true", "unattended"),
        ('[defaults]\nthem = "dark"\n' + GOOD, "defaults.*Did you mean theme"),
        ('[[jobs]]\nrender = "gd"', "Did you mean job"),
        ('[job]\nrender = "gd"', r"\[\[job\]\]"),
        ("[[job]]\nrender = gd", "not valid TOML.*line 2"),
        (GOOD + '[[job]]\nrender = "sgd"\nout = "good.csv/a.csv"', "good.csv is to be a file"),
        ("[[job]]\nrender = gd\n", "line 2.*needs quotes"),
        ("[[job]]\nrender = “gd”\n", "line 2.*curly quotes"),
        ('[[job]]\nrender =\u00a0"gd"\n', "line 2.*no-break"),
        (f"```toml\n{GOOD}```\n", "line 1.*backticks"),
        (GOOD.replace("\n", "\r"), "line endings"),
        (GOOD + "size = 800x600\n", "line 4.*needs quotes"),
        ("[[job]]\nridge = True\n", "line 2.*lower case"),
        (GOOD + "lr = 0,5\n", r"line 4.*as 0\.5"),
    ],
)
def test_every_job_is_checked_first(text, message):
    with pytest.raises(UsageError, match=message):
        batch.checked_jobs(Path(write_table(text, "a.toml")))


@pytest.mark.parametrize(
    "line",
    [
        r'data = "C:\Users\a.csv"',
        r'data = "data\scores.csv"',
        r'data = "my\table.csv"',
        r'out = "clips\final.csv"',
        r'out = ["a.mp4", "clips\new.gif"]',
        r'out = "clips\best.csv"',
        r'out = "clips\run.csv"',
        r'font = "fonts\times.ttf"',
        'out = "clips\\"',
        r'surface = "\frac{x^2}{4}"',
        r'surface = "\sin x"',
        r'title = "The path of \theta"',
    ],
)
@pytest.mark.parametrize("ending", ["", "\r\n"])
def test_a_backslash_between_double_quotes_is_explained(line, ending):
    with pytest.raises(UsageError, match=r"a backslash starts an escape\. Use single quotes"):
        batch.checked_jobs(Path(write_table(f'[[job]]\nrender = "gd"\n{line}{ending}', "a.toml")))


def test_backslashes_that_are_meant_are_kept():
    lines = [r"out = 'clips\final.mp4'", r'title = "caf\u00e9\n\"two\""', 'surface = """\n\tx^2"""']
    (job,) = batch.checked_jobs(Path(write_table('[[job]]\nrender = "gd"\n' + "\n".join(lines)))).values()
    assert job.spec.out == (Path(r"clips\final.mp4"),) and job.spec.title.split() == ["café", '"two"']


def test_a_file_saved_by_notepad():
    assert len(batch.checked_jobs(Path(write_table(GOOD.replace("\n", "\r\n"), "a.toml", "utf-8-sig")))) == 1


def test_a_failed_job_does_not_stop_the_others():
    write_table('[[job]]\nrender = "sgd"\ntarget = "nothing"\n' + GOOD, "a.toml")
    done = cli("batch", "a.toml", "--jobs", "1")
    assert (done.returncode, done.stdout) == (1, "good.csv\n")
    assert "job 1 (sgd.mp4): --target" in done.stderr and "1 of 2 jobs failed" in done.stderr


def test_workers_can_be_spawned_as_on_windows_and_macos(monkeypatch):
    monkeypatch.setattr(batch, "_context", lambda jobs: batch.multiprocessing.get_context("spawn"))
    ((_, report),) = filter(None, batch.run_jobs(batch.checked_jobs(Path(write_table(GOOD, "a.toml"))), 2))
    assert len(pd.read_csv(report.files[0])) == 100


def test_a_batch_ticks_while_it_waits_for_a_job(monkeypatch):
    monkeypatch.setattr(batch, "TICK", 0.001)
    monkeypatch.setattr(batch, "_context", lambda jobs: batch.multiprocessing.get_context("spawn"))
    *ticks, (_, report) = batch.run_jobs(batch.checked_jobs(Path(write_table(GOOD, "a.toml"))), 1)
    assert set(ticks) == {None} and report.files[0].exists()


@posix_only
@pytest.mark.parametrize("send", ["killpg", "kill"])
def test_ctrl_c_leaves_nothing_behind(send):
    jobs = "".join(f'[[job]]\nrender = "{name}"\n' for name in ("gd", "sgd", "msgd"))
    write_table("[defaults]\nduration = 600\n" + jobs, "a.toml")
    status, said, survivors = interrupt(
        ["batch", "a.toml", "-j", "2"], lambda pid: getattr(os, send)(pid, signal.SIGINT), 2
    )
    assert (status, survivors, os.listdir()) == (130, [], ["a.toml"]) and "Traceback" not in said


def test_default_panels_are_shown_only_where_they_have_a_sense():
    jobs = [f'[[job]]\nrender = "gd"\ndata = "{name}"\nout = "{name}.svg"' for name in ("line", "xor")]
    write_table("\n".join(['[defaults]\npanels = "gap,accuracy"\nsteps = 5', *jobs]), "course.toml")
    assert cli("batch", "course.toml", "--jobs", "1").returncode == 0
    line, xor = (Path(f"{name}.svg").read_text("utf-8") for name in ("line", "xor"))
    assert ("Loss − minimum" in line, "Accuracy" in line) == (True, False)
    assert ("Loss − minimum" in xor, "Accuracy" in xor) == (False, True)

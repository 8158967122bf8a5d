import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import typer.main
from helpers import COMMAND, SHORT, cli, decoded, needs, posix_only, write_table

import gdanim
from gdanim.cli.commands import build_app
from gdanim.optimisers import OPTIMISERS
from gdanim.spec.settings import settings_of


def imported(*arguments):
    done = cli(*arguments, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert done.returncode == 0
    return {line.split("|")[-1].strip() for line in done.stderr.splitlines()}


def test_heavy_imports_wait_until_needed():
    for arguments in (["--help"], ["render", "sgd", "--help"], ["--version"]):
        assert not {"numpy", "pandas", "matplotlib"} & imported(*arguments)
    assert {"numpy", "matplotlib"} & imported("render", "sgd", "-o", "a.csv") == {"numpy"}


def test_typer_takes_every_option_from_the_generated_signature():
    commands = typer.main.get_command(build_app()).commands["render"].commands
    assert list(commands) == list(OPTIMISERS)
    for command in commands.values():
        assert sorted(parameter.name for parameter in command.params) == sorted(settings_of("render"))


def test_help_is_grouped_and_fits_the_optimiser():
    text = cli("render", "sgd", "--help").stdout
    assert all(word in text for word in ("Data", "Training", "Picture", "Output", "Examples", "--shuffle"))
    assert "--beta1" not in text and "--beta1" in cli("render", "adam", "--help").stdout


@pytest.mark.parametrize(
    ("encoding", "arguments", "wanted"),
    [
        ("cp1252", ["compare", "--help"], "<="),
        ("ascii", ["list"], "rosenbrock"),
        ("cp1252", ["render", "gd", "--surface", "θ₁² − θ₁", "-o", "a.csv"], "theta_1² - theta_1"),
        ("cp1252", ["render", "gd", "--data", "損.csv"], r"\u640d.csv"),
    ],
)
def test_a_stream_with_a_narrow_encoding(encoding, arguments, wanted):
    environment = os.environ | {"PYTHONIOENCODING": encoding}
    done = subprocess.run([*COMMAND, *arguments], capture_output=True, encoding=encoding, env=environment)
    assert wanted in done.stdout + done.stderr and done.returncode == 2 * ("--data" in arguments)


def test_render_leads_the_help_and_groups_its_optimisers():
    commands = cli("--help").stdout.partition("Commands")[2]
    assert commands.index("render") < commands.index("compare") < commands.index("batch")
    text = cli("render", "--help").stdout
    assert (
        text.index("Adaptive rates") < text.index("adagrad") < text.index("Curvature") < text.index("newton")
    )


def test_render_lists_the_choices_for_an_unknown_optimiser():
    done = cli("render", "adm")
    assert done.returncode == 2 and "Did you mean adam? Choose from gd, sgd," in done.stderr


def test_completion():
    words = {"_GDANIM_COMPLETE": "complete_bash", "COMP_WORDS": "gdanim render sgd --shu", "COMP_CWORD": "3"}
    assert cli(env=words).stdout.split() == ["--shuffle"]


def test_paths_go_to_stdout_and_the_summary_to_stderr():
    done = cli("render", "sgd", *SHORT)
    assert done.stdout == "sgd.mp4\n" and len(list(decoded("sgd.mp4"))) == 10
    assert "100 rows" in done.stderr and "wrote" in done.stderr and "\x1b" not in done.stderr
    quiet = cli("ridge", *SHORT, "--quiet")
    assert (quiet.stdout, quiet.stderr) == ("ridge.mp4\n", "")


@posix_only
def test_a_terminal_gets_a_progress_bar_and_text_as_typed():
    import pty

    name = write_table("length [cm],rate [/s]\n1,2\n2,3\n4,9\n")
    reader, writer = pty.openpty()
    arguments = [*COMMAND, "render", "gd", *SHORT, "--data", name]
    with subprocess.Popen(arguments, stderr=writer, env=os.environ | {"TERM": "xterm"}):
        os.close(writer)
        shown = b""
        while b"gd.mp4" not in shown:
            shown += os.read(reader, 65536)
    os.close(reader)
    assert all(text in shown for text in (b"Drawing", b"length [cm]", b"rate [/s]"))


def test_list():
    text = cli("list").stdout
    assert all(
        word in text for word in ("adadelta", "spiral", "himmelblau", "0.1x^2 + 2y^2", "--beta2 0.999")
    )
    rates = text.partition("Default rates")[2]
    assert "--line-search wolfe" in text and "fista" in rates and "bfgs" not in rates


REFUSED = {
    "render sgd --lr -1": "--lr must be a number above 0",
    "render sgd --lr nan": "--lr must be",
    "render sgd --fps 0": "--fps must be",
    "render sgd --size 99999x99999": "--size must be",
    "render sgd --duration 3600": "36,000 frames",
    "render sgd --duration 0.01 --hold 0": "a first and a last frame",
    "render sgd --steps 5 --epochs 2": "not both",
    "render sgd --epochs 1000000": "5,000,000 steps",
    "render sgd --beta1 0.5": "does not apply to sgd; it is for adam, adamw",
    "render gd --batch-size 5": "does not apply to gd",
    "render sgd --surface bowl --features a": "is for data",
    "render sgd --start 1,2": "needs a landscape with real axes",
    "render sgd --surface bowl --start 1": "needs X,Y",
    "render sgd --surface bowl --panels data": "takes landscape, loss",
    "render sgd --surface parabola --view 3d": "has only x",
    "render sgd --hidden 4": "needs --model mlp",
    "render sgd --model mlp --hidden 1000,1000": "20,000 parameters",
    "render sgd --data wide --degree 9": "1,000 polynomial terms",
    "render sgd --classes all --model logistic": "--model softmax",
    "render sgd --correlation 1": "is for --data collinear",
    "render sgd --at 3": "picks stills",
    "render sgd --max-size 1MB -o a.png": "needs an --out",
    "render sgd --font Nonesuch": "not an installed font",
    "compare gd adom": "Did you mean adam",
    "compare gd gd": "named twice",
    "compare gd:rate=1": "no option 'rate'",
    "compare gd:lr": "option=value",
    "compare gd:theme=dark": "All runs share --theme",
    "compare gd:momentum=0.5 momentum": "does not apply to gd",
    "compare gd sgd --beta2 0.5": "it is for adam",
    "compare gd adam --surface bowl --clock samples": "counts rows",
    "compare " + " ".join(f"gd:lr={n}" for n in range(1, 12)): "10 runs",
    "ridge --lambda 5..1": "--lambda must be",
    "ridge --data iris": "holds text",
}


@pytest.mark.parametrize("line", REFUSED)
def test_bad_usage_is_refused_before_anything_is_written(line):
    with pytest.raises(gdanim.UsageError, match=REFUSED[line]):
        build_app(line.split())(line.split(), standalone_mode=False)
    assert not os.listdir()


@pytest.mark.parametrize("line", ["render sgd --lr -1", "render nonesuch", "ridge --lr 1", "batch none.toml"])
def test_bad_usage_exits_with_2(line):
    done = cli(*line.split())
    assert (done.returncode, done.stdout) == (2, "") and done.stderr and "Traceback" not in done.stderr


def test_a_shared_option_goes_to_the_runs_that_take_it():
    plain, heavy = gdanim.compare("gd", "momentum", momentum=0.5)._result.runs
    assert (plain.training.hyper, heavy.training.hyper) == ({"line_search": "none"}, {"momentum": 0.5})


def test_the_users_matplotlib_settings_have_no_effect():
    cli("render", "gd", "-o", "plain.png")
    Path("matplotlibrc").write_text(
        "text.usetex: True\nsavefig.dpi: 300\nfont.size: 40\nfigure.autolayout: True\n"
    )
    done = cli(
        "render", "gd", "-o", "a.png", "-o", "a.pdf", env={"MPLBACKEND": "module://absent.backend_inline"}
    )
    assert done.returncode == 0 and Path("a.png").read_bytes() == Path("plain.png").read_bytes()


def test_flags_keywords_and_toml_agree():
    flags = "--data moons --hidden 4,3 --batch-size 7 --lr 0.02 --steps 40 --no-scale --seed 5 --holdout 0.2"
    cli("render", "adam", *flags.split(), "-o", "flags.csv")
    gdanim.render(
        "adam",
        data="moons",
        hidden=(4, 3),
        batch_size=7,
        lr=0.02,
        steps=40,
        scale=False,
        seed=5,
        holdout=0.2,
        out="keywords.csv",
    )
    Path("a.toml").write_text(
        '[defaults]\nseed = 5\n[[job]]\nrender = "adam"\ndata = "moons"\nhidden = [4, 3]\nbatch_size = 7\n'
        'lr = 0.02\nsteps = 40\nscale = false\nholdout = 0.2\nout = "toml.csv"'
    )
    cli("batch", "a.toml")
    assert len({Path(f"{name}.csv").read_text() for name in ("flags", "keywords", "toml")}) == 1
    assert len(pd.read_csv("toml.csv")) == 41


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_show_without_a_display():
    done = cli("render", "gd", "--show", env={"DISPLAY": "", "WAYLAND_DISPLAY": "", "MPLBACKEND": ""})
    assert done.returncode == 2 and "needs a display" in done.stderr and not os.listdir()


WATCHER = """
import gdanim
from matplotlib import pyplot
show, frames = pyplot.show, set()
def watch(block):
    for _ in range(100):
        show(block=False)
        pyplot.gcf().canvas.start_event_loop(0.05)
        frames.add(pyplot.gca().images[0].get_array().tobytes())
        if len(frames) > 3:
            break
pyplot.show = watch
gdanim.render("sgd", show=True, size="500x350")
print(len(frames))
"""


def test_show_plays_in_a_real_window():
    has_tk = subprocess.run([sys.executable, "-c", "import tkinter"], capture_output=True).returncode == 0
    needs(shutil.which("xvfb-run"), "Xvfb")
    if not has_tk:
        pytest.skip("needs a Python with Tk")
    environment = os.environ | {"MPLBACKEND": "TkAgg"}
    done = subprocess.run(
        ["xvfb-run", "-a", sys.executable, "-c", WATCHER],
        capture_output=True,
        text=True,
        env=environment,
        timeout=120,
    )
    assert done.stdout.strip() == "4", done.stderr


def test_help_opens_with_the_dozen_options_that_most_people_use():
    first = cli("render", "sgd", "--help").stdout.split("Most used")[1].split("Data")[0]
    flags = re.findall(r"^\W (--[a-z-]+)", first, re.M)
    assert len(flags) == 12 and flags[:2] == ["--out", "--data"]


def test_a_clip_does_not_wait_for_typer_to_import_pydantic():
    arguments = ["compare", "gd", "sgd", "-q", "--steps", "3", "-o", "a.csv"]
    done = cli(*arguments, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert done.returncode == 0 and "numpy" in done.stderr and "pydantic" not in done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="only there can a name be any bytes")
def test_bytes_that_are_not_utf8_are_refused_in_a_title_and_marked_in_a_files_name():
    latin1 = os.fsdecode("café".encode("latin-1"))
    done = cli("render", "gd", "--title", latin1, "-o", "a.png")
    assert done.returncode == 2 and "is not UTF-8" in done.stderr
    Path(f"{latin1}.csv").write_text("x,y\n1,2.1\n2,3.9\n3,6.2\n4,7.7\n")
    done = cli("render", "gd", "--data", f"{latin1}.csv", "-o", "a.svg")
    assert done.returncode == 0 and "caf\ufffd.csv" in done.stderr

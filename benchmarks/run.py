"""Time whole processes, and print Markdown tables of ratios taken within this one run."""

import argparse
import compileall
import json
import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
import zlib
from contextlib import chdir, suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import psutil
from cases import GENERAL_OPTIONS, GROWTH, MOTION, PAST_LIMITS, SCENES, make_table

import gdanim
from gdanim.api import pipeline
from gdanim.core.moment import Moment
from gdanim.spec.settings import flag

BASELINE = str(Path(__file__).resolve().with_name("baseline.py"))
EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
GDANIM = [sys.executable, "-m", "gdanim"]


def seconds(*commands, status=0, **options):
    began = time.perf_counter()
    for command in commands:
        done = subprocess.run(command, capture_output=True, text=True, **options)
        if done.returncode != status:
            sys.exit(f"{command} exited with {done.returncode}:\n{done.stderr}")
    return time.perf_counter() - began


def median(*commands, repeats=5):
    return statistics.median(seconds(*commands) for _ in range(repeats))


def peak_megabytes(command):
    """Of the process and its children together. Sampling costs time, so it gets a run of its own."""
    process, peak = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL), 0
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(True))))
        time.sleep(0.01)
    return peak / 1e6


def table(*header):
    print("\n| " + " | ".join(header) + " |\n|---" + "|--:" * (len(header) - 1) + "|")


def row(*cells):
    print("| " + " | ".join(cells) + " |", flush=True)


def ensure(data):
    if str(data).endswith((".csv", ".xlsx", ".toml")) and not Path(data).exists():
        make_table(Path(data))


def words(head, options):
    flags = ([flag(name)] if value is True else [flag(name), str(value)] for name, value in options.items())
    return head.split() + [word for pair in flags for word in pair]


def by_cli(head, options):
    ensure(options.get("data"))
    return GDANIM + words(head, options)


def by_python(head, options):
    command, *runs = head.split()
    return [
        sys.executable,
        "-c",
        f"import gdanim; gdanim.{command}(*{runs}, **{ ({'out': 'a.mp4'} | options) })",
    ]


def by_batch(*jobs):
    lines = []
    for head, options in jobs:
        command, *runs = head.split()
        job = {command: "".join(runs) if command == "render" else runs or True} | options
        lines += ["[[job]]", *(f"{key} = {json.dumps(value)}" for key, value in job.items())]
    Path("jobs.toml").write_text("\n".join(lines))
    return [*GDANIM, "batch", "jobs.toml"]


@cache
def default_clip():
    return median(by_cli("render sgd", {}))


def headline(heavy_python):
    # In turns, so that a slow spell of the machine falls on both.
    commands = by_cli("render sgd", {"hold": 0}), [sys.executable, BASELINE, "blit", "b.mp4"]
    mp4, blit = np.median([[seconds(each) for each in commands] for _ in range(7)], 0)
    table("Baseline", "Its time", "gdanim", "Ratio")
    row("`blit`, mp4", f"{blit:.1f} s", f"{mp4:.2f} s", f"{blit / mp4:.2f}x")
    slow = [("`save`", [sys.executable, BASELINE, "save"], kind) for kind in ("mp4", "gif")]
    if heavy_python:
        slow.append(("`parallel`", [heavy_python, BASELINE, "parallel"], "mp4"))
        slow.append(("Manim", [heavy_python, str(Path(BASELINE).with_name("baseline_manim.py"))], "mp4"))
    for name, command, kind in slow:
        theirs = seconds([*command, f"b.{kind}"])
        ours = median(by_cli("render sgd", {"hold": 0, "out": f"a.{kind}"}), repeats=3)
        row(f"{name}, {kind}", f"{theirs:.1f} s", f"{ours:.2f} s", f"{theirs / ours:.1f}x")


def recording():
    if not find_spec("torch"):
        print("\nRecording needs PyTorch: make .venv/has-torch")
        return

    def printed(script, argument):
        command = [sys.executable, str(Path(BASELINE).with_name(script)), argument]
        return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)

    theirs = printed("baseline_torch.py", "b.mp4")
    small, large = (printed("recording.py", part) for part in ("digits", "large"))
    table("Recording", "Figure")
    row(
        "Digits: the baseline, and gdanim",
        f"{theirs:.0f} s and {small['drawing']:.1f} s: {theirs / small['drawing']:.0f}x",
    )
    row("Digits: added to training", f"{small['overhead']:.1%}")
    row("Digits: a full grid's points that lie between the same contours", f"{small['same band']:.0%}")
    row("Digits: median error against that grid", f"{small['grid error']:.1%}")
    row(
        "Digits: median gap between the ground under the path and its true loss", f"{small['path error']:.0%}"
    )
    row("Ten million weights: added to training", f"{large['overhead']:.0%}")
    row("Ten million weights: drawing", f"{large['drawing']:.0f} s")
    row("Ten million weights: memory above training's", f"{large['memory'] / 1e6:.0f} MB")


def orbit():
    ours = median(by_cli("compare gd momentum", {"surface": "beale", "orbit": 90, "hold": 0}))
    theirs = seconds([sys.executable, str(Path(BASELINE).with_name("baseline_orbit.py")), "b.mp4"])
    table("Baseline", "Its time", "gdanim", "Ratio")
    row("mplot3d", f"{theirs:.1f} s", f"{ours:.2f} s", f"{theirs / ours:.1f}x")


def scenes(cases=SCENES):
    table("Command", "Default clip", "CLI", "Python", "Batch")
    for head, options in cases:
        commands = by_cli(head, options), by_python(head, options), by_batch((head, options))
        shown = " ".join(word if len(word) < 40 else "…" for word in words(head, options))
        # The default clip is timed between them, so that a slow spell of the machine falls on both.
        defaults, times = np.transpose(
            [[seconds(by_cli("render sgd", {})), seconds(each)] for each in commands]
        )
        default = np.median(defaults)
        row(f"`{shown}`", f"{default:.2f} s", *(f"{each / default:.2f}" for each in times))


def pictures():
    """The general options alone, and a panel of the user's own."""
    scenes(GENERAL_OPTIONS)
    own = """import gdanim
def bars(ax, history):
    drawn = ax.bar(["w1", "w2", "b"], [0, 0, 0])
    ax.set_ylim(-4, 4)
    return lambda frame: [bar.set_height(value) or bar for bar, value in zip(drawn, frame.theta)]
gdanim.render("sgd", panels=["data", bars], out="a.mp4")"""
    row(
        "`render sgd`, with your own bars",
        "",
        f"{seconds([sys.executable, '-c', own]) / default_clip():.2f}",
        "",
    )


def growth():
    table("Input", "Values", "Times the default clip")
    for name, steps in GROWTH.items():
        values = (str(next(iter(options.values()))).removesuffix(".csv") for _, options in steps)
        row(
            name,
            ", ".join(values),
            ", ".join(f"{seconds(by_cli(*step)) / default_clip():.2f}" for step in steps),
        )


def frames():
    table("Drawing one frame", "First tenth", "Last tenth")
    for options in ({}, {"steps": 100_000}, {"data": "1000x2.csv"}, {"data": "1000000x2.csv"}):
        ensure(options.get("data"))
        clip = gdanim.render("sgd", hold=0, **options)
        with pipeline.computing():
            scene = pipeline.build_scene(clip._job, clip._result.recording())
        scene.pixels(Moment(0))
        costs = []
        for moment in scene.moments:
            began = time.perf_counter()
            scene.seek(moment)
            scene.figure.canvas.draw_idle()
            costs.append(1000 * (time.perf_counter() - began))
        row(
            f"`{' '.join(words('render sgd', options))}`",
            *(f"{statistics.mean(part):.1f} ms" for part in (costs[1:31], costs[-30:])),
        )


def motion():
    """How far into the motion 80% of the path is drawn, and how many early frames stand still."""
    table("Run", "80% of its length at", "80% of the way at", "Repeats in the first half")
    for name, options in MOTION:
        clip = gdanim.render(name, hold=0, **options)
        with pipeline.computing():
            recording = clip._result.recording()
            scene = pipeline.build_scene(clip._job, recording)
        (run,), moments = recording.runs, scene.moments
        heads = np.array([run.glide(run.thetas, moment) for moment in moments])
        lengths = np.append(0, np.linalg.norm(np.diff(run.thetas, axis=0), axis=1).cumsum())
        drawn = np.array([run.glide(lengths, moment) for moment in moments]) / lengths[-1]
        left = np.linalg.norm(heads - heads[-1], axis=1)
        pictures = [zlib.crc32(scene.pixels(moment)) for moment in moments[: len(moments) // 2]]
        shares = (
            (drawn >= 0.8).argmax() / len(moments),
            (left <= 0.2 * left[0]).argmax() / len(moments),
            np.mean(np.diff(pictures) == 0),
        )
        row(f"`{' '.join(words(f'render {name}', options))}`", *(f"{share:.0%}" for share in shares))


def sharing():
    table("Shared work", "Separately", "Together", "Ratio")
    jobs = [(f"render {name}", {}) for name in ("gd", "sgd", "msgd")]
    outs = [by_cli("render sgd", {"out": name}) for name in ("a.mp4", "a.gif")]
    for name, apart, together in (
        ("A batch of gd, sgd and msgd", [by_cli(*job) for job in jobs], by_batch(*jobs)),
        ("`--out a.mp4 --out a.gif`", outs, [*outs[0], "--out", "a.gif"]),
    ):
        slow, quick = median(*apart), median(together)
        row(name, f"{slow:.2f} s", f"{quick:.2f} s", f"{slow / quick:.2f}x")


def lessons():
    """Against `batch` writing the same jobs as mp4 files."""
    table("Lesson", "`batch`", "CLI, mp4", "Python, mp4", "CLI, mp4, pptx and html")
    for name in ("adam", "regularise"):
        head, *jobs = (EXAMPLES / f"{name}.toml").read_text("utf-8").split("[[job]]\n")
        numbered = (f'[[job]]\nout = "{number}.mp4"\n{job}' for number, job in enumerate(jobs))
        Path("lesson.toml").write_text(head + "".join(numbered), "utf-8")
        by_batch, lesson = (seconds([*GDANIM, command, "lesson.toml"]) for command in ("batch", "lesson"))
        python = seconds([sys.executable, "-c", "import gdanim; gdanim.lesson('lesson.toml', out='a.mp4')"])
        every = seconds([*GDANIM, "lesson", "lesson.toml", "-o", "a.mp4", "-o", "a.pptx", "-o", "a.html"])
        row(
            f"`{name}.toml`",
            f"{by_batch:.1f} s",
            *(f"{each / by_batch:.2f}x" for each in (lesson, python, every)),
        )
    table("Scenes, as mp4, pptx and html", "Peak memory, MB")
    for count in (20, 60):
        Path("lesson.toml").write_text(
            count * '[[job]]\nrender = "sgd"\nduration = 2\nnote = "9@sgd: Here"\n'
        )
        command = [*GDANIM, "lesson", "lesson.toml", "-o", "a.mp4", "-o", "a.pptx", "-o", "a.html"]
        row(str(count), f"{peak_megabytes(command):.0f}")


def memory():
    table("Peak memory with ffmpeg", "MB")
    cases = [{"out": f"a.{kind}", "duration": length} for kind in ("mp4", "gif") for length in (12, 120)]
    for options in (*cases, {"data": "1000000x2.csv"}, {"size": "3840x2160"}):
        row(
            f"`{' '.join(words('render sgd', options))}`",
            f"{peak_megabytes(by_cli('render sgd', options)):.0f}",
        )


def refusals():
    def cap_memory():
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9,) * 2)

    table("Past the limit on", "Refused in")
    for name, line in PAST_LIMITS.items():
        ensure(line.split()[-1])
        took = seconds(
            GDANIM + line.split(), status=2, preexec_fn=cap_memory if sys.platform == "linux" else None
        )
        row(name, f"{took:.2f} s")


def limits():
    """About an hour, so it runs only when it is named."""
    import at_limits

    table("Just under the limit on", "Time", "Longest without progress", "Largest process")
    for name in (*at_limits.COMMANDS, *at_limits.PROGRAMS):
        took, still, peak = at_limits.watch(at_limits.command_of(name))
        row(name, f"{took:.0f} s", f"{still:.1f} s", f"{peak:.0f} MB")


def main():
    parts = {
        part.__name__: part
        for part in (
            headline,
            orbit,
            recording,
            scenes,
            pictures,
            growth,
            frames,
            motion,
            sharing,
            lessons,
            memory,
            refusals,
            limits,
        )
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; default: all but limits")
    parser.add_argument(
        "--heavy-python", type=os.path.abspath, help="a Python with manim and parallel-matplotlib-animation"
    )
    arguments = parser.parse_args()
    parts["headline"] = lambda: headline(arguments.heavy_python)
    compileall.compile_dir(Path(gdanim.__file__).parent, quiet=1)  # as an installed copy would be
    machine = f"{os.cpu_count()} cores, {platform.machine()}, {platform.system()}"
    print(f"{machine}, Python {platform.python_version()}")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        seconds(by_cli("render sgd", {}))  # warms the disk and font caches
        for name in arguments.parts or list(parts)[:-1]:
            parts[name]()


if __name__ == "__main__":
    main()

"""Inputs just under each limit, on a terminal and under a cap on memory. Linux only."""

import os
import pty
import resource
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
from cases import TEN, make_table

CAP = 4 * 10**9  # bytes for each process, not counting the files that it maps, as PyTorch's are gigabytes


def numbers(count, step=1):
    return ",".join(f"{step * each:g}" for each in range(1, count + 1))


WAVES = "+".join(f"{letter}*sin({k}x)" for k, letter in enumerate("abcdfghijk", 1))
NOTES = [word for step in range(50) for word in ("--note", f"{6 * step}@sgd: " + "word " * 60)]
COMMANDS = {
    "bytes, rows and cells": "render msgd --data 4999999x9.csv",
    "columns and cells": "render msgd --data 49999x999.csv",
    "empty cells": "render gd --data sparse.xlsx --target x1",
    "text values and classes": "render msgd --data levels.csv --features all --target kind",
    "terms and their cells": "lasso --target x0 --degree 3 --data 50000x17.csv",
    "parameters and work": "render gd --data 10000x2.csv --model mlp --hidden 138,138 --steps 5000",
    "Hessian and its work": "render newton --data 9900x999.csv",
    "a network's Hessian": "render newton --data spiral --model mlp --hidden 8,7",
    "steps": "render sgd --steps 5000000",
    "runs and paths": f"compare {TEN} --surface himmelblau --starts 10",
    "networks": "compare gd momentum rmsprop adam --data spiral --panels network",
    "a sweep's values and parameters": f"sweep adam --data spiral --hidden 38,38 lr={numbers(300, 1e-4)}",
    "frames": "render sgd --duration 1438",
    "stills and their pixels": f"render sgd --out a.png --size 1600x930 --at {numbers(100)}",
    "pixels": "render sgd --size 7680x4320",
    "formula length": "render gd --surface " + "sin(x)y/99+" * 45 + "x^2",
    "formula depth": "render gd --surface " + "sin(" * 38 + "x+y" + ")" * 38,
    "notes": ["render", "sgd", *NOTES],
    "a formula's parameters": f"render adam --data wave --model {WAVES}",
    "batch grounds": "render msgd --data 10000x2.csv --ground batch --batch-size 256 --steps 120",
    "a map's values": f"sweep momentum lr={numbers(100, 0.01)} momentum={numbers(100, 0.009)} --data line",
    "a map's work": f"sweep gd lr={numbers(100, 0.001)} l2={numbers(100, 0.01)} --data 2000x2.csv "
    "--steps 450",
    "resamples": "ridge --data 10000x2.csv --features x0 --target x1 --degree 5 --resamples 200",
    "jobs and a batch file's bytes": "batch jobs.toml",
    "scenes, stops and a lesson's frames": "lesson long.toml -o a.mp4 -o a.pptx",
}
_RECORD = """import gdanim, torch
from torch import nn
x, loss = torch.randn(2000, 100), nn.functional.cross_entropy
layers = nn.Linear(100, {0}), nn.Tanh(), nn.Linear({0}, {0}), nn.Tanh(), nn.Linear({0}, 5)
y, model = x[:, :5].argmax(1), nn.Sequential(*layers)
"""
_TRAIN = """optimiser = torch.optim.SGD(model.parameters(), 0.002)
for _ in range(30):
    optimiser.zero_grad(), loss(model(x[:32]), y[:32]).backward(), optimiser.step()
print('Ready')
"""
PROGRAMS = {  # `render` shows no progress from Python
    "steps of your own rule": "import gdanim; gdanim.render(lambda theta, g, state: theta - 0.01 * g,"
    "data='spiral', hidden=(138, 138), steps=5000, out='a.mp4')",
    "recorded bytes and metrics": _RECORD.format(7000)
    + "run = gdanim.record(model, (x, y), loss, metrics=dict.fromkeys('abcd', lambda m, b: b[0].mean()))\n"
    + _TRAIN
    + "gdanim.replay({'a': run}, out='a.mp4')",
    "weights with sharpness": _RECORD.format(940)
    + "run = gdanim.record(model, (x[:200], y[:200]), loss)\n"
    + _TRAIN
    + "gdanim.replay({'a': run}, panels='sharpness', out='a.mp4')",
    "checkpoints": _RECORD.format(8)
    + "for step in range(10_000):\n"
    + "    model[0].bias.data += 1e-4; torch.save(model.state_dict(), f'step-{step}.pt')\n"
    + "print('Ready'); gdanim.replay({'a': gdanim.load('step-*.pt', model, (x, y), loss)}, out='a.mp4')",
}


def make_input(path):
    random = np.random.default_rng(0)
    if path.stem in ("4999999x9", "49999x999"):  # a block of rows again and again, which is quick to write
        rows, features = map(int, path.stem.split("x"))
        x = random.normal(size=(1 + rows // 50, features))
        frame = pd.DataFrame(x).add_prefix("x").assign(kind=x[:, 0] + random.normal(size=len(x)) > 0)
        head, *lines = frame.to_csv(index=False, float_format="%.7f" if features < 10 else "%.6f").splitlines(
            keepends=True
        )
        path.write_text(head + "".join((lines * 50)[:rows]))
    elif path.stem == "sparse":
        with pd.ExcelWriter(path) as book:
            pd.DataFrame(random.normal(size=(4999, 2))).add_prefix("x").to_excel(book, index=False)
            pd.DataFrame(columns=["far"]).to_excel(book, startcol=999, index=False)
    elif path.stem == "levels":
        words, x = random.integers(50, size=999_999), random.normal(size=999_999)
        kinds = (words + (x > 0)) % 20
        pd.DataFrame({"word": words, "x": x, "kind": kinds}).astype({"word": str, "kind": str}).assign(
            word=lambda frame: "w" + frame.word, kind=lambda frame: "k" + frame.kind
        ).to_csv(path, index=False)
    elif path.stem == "jobs":
        job = '[[job]]\nrender = "gd"\nsurface = "bowl"\nout = "{}.csv"\n#' + "-" * 930 + "\n"
        path.write_text("".join(map(job.format, range(1000))))
    elif path.stem == "long":
        notes = [f"{step}: Here" for step in range(1, 10)]
        job = f'[[job]]\nrender = "gd"\nduration = 4\nhold = 1\npause = 7.4\nnote = {notes}\n'
        path.write_text('[defaults]\nsize = "640x360"\npanels = "loss"\n' + job * 100)
    else:
        make_table(path)


def watch(command):
    """Its seconds, the longest that its progress stood still, and its largest process in MB."""
    screen, terminal = pty.openpty()
    times, shown = [time.perf_counter()], b""
    process = subprocess.Popen(
        command,
        stdout=terminal,
        stderr=terminal,
        env=os.environ | {"TERM": "xterm"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP)),
    )
    os.close(terminal)
    with os.fdopen(screen, "rb", 0) as output, suppress(OSError):  # which is how a terminal ends
        while piece := output.read(65536):
            if piece.startswith(b"Ready"):  # the time so far was the program's own
                times.clear()
            times.append(time.perf_counter())
            shown = (shown + piece)[-500:]
    _, status, usage = os.wait4(process.pid, 0)
    times.append(time.perf_counter())
    if status:
        sys.exit(f"{str(command)[:200]} failed:\n{shown.decode(errors='replace')}")
    return times[-1] - times[0], np.diff(times).max(), usage.ru_maxrss / 1000


def command_of(name):
    if name in PROGRAMS:
        return [sys.executable, "-c", PROGRAMS[name]]
    words = COMMANDS[name].split() if isinstance(COMMANDS[name], str) else COMMANDS[name]
    for word in words:
        if word.endswith((".csv", ".xlsx", ".toml")) and not Path(word).exists():
            make_input(Path(word))
    return [sys.executable, "-m", "gdanim", *words]

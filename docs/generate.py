"""Write the pages and the type stub that come from the code. With --media, also draw the gallery."""

import inspect
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import gdanim
from gdanim.spec import limits
from gdanim.spec.settings import EVERY, FITTING, SETTINGS, flag, flags, typed

ROOT = Path(__file__).parent.parent
NOTICE = "Written by `make docs`."
# Small enough that the whole gallery stays under 8 MB.
GALLERY_FLAGS = ["--size", "960x540", "--max-size", "560KB"]


def options_page():
    lines = [
        "# Options",
        "",
        f"<!-- {NOTICE} Change src/gdanim/spec/settings.py instead. -->",
        "",
        "In Python and in batch files an option keeps its name, with `_` for `-` (`lambda_` in Python).",
        "An option that does not apply to the run is an error. Options marked *per run* may also be set for",
        "one run of `compare`, as in `gd:lr=0.4`.",
    ]
    for group in dict.fromkeys(setting.group for setting in SETTINGS.values()):
        lines += ["", f"## {group}", "", "| Option | Meaning | Commands |", "|---|---|---|"]
        for name, setting in SETTINGS.items():
            if setting.group == group:
                usage = f"{flags(name)} {setting.kind.metavar}".strip()
                commands = "all" if setting.commands == EVERY else ", ".join(setting.commands)
                if setting.per_run:
                    commands += "; per run"
                cells = [f"`{usage}`", setting.described, commands]
                lines.append("| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |")
    lines += ["", "## Limits", "", "Input past a limit is refused with exit status 2.", ""]
    lines += ["| At most | Of |", "|--:|---|"]
    lines += [
        f"| {each.most:,} | {each.what} |" for each in vars(limits).values() if isinstance(each, limits.Limit)
    ]
    lines += ["", f"`--size` takes {SETTINGS['size'].kind.wanted}."]
    return "\n".join(lines) + "\n"


def type_stub():
    lines = [
        f"# {NOTICE} Editors and type checkers read the options from here.",
        "from collections.abc import Callable, Mapping, Sequence",
        "from os import PathLike",
        "from typing import Any",
        "",
        "from gdanim.api.clip import Clip as Clip",
        "from gdanim.capture.recorder import Recorder as Recorder",
        "from gdanim.capture.recorder import record as record",
        "from gdanim.errors import GdanimError as GdanimError",
        "from gdanim.errors import UsageError as UsageError",
        "",
        "__version__: str",
        "",
    ]
    for command in EVERY:
        parameters = inspect.signature(getattr(gdanim, command)).parameters.values()
        own = [str(each) for each in parameters if each.kind is not each.KEYWORD_ONLY]
        star = [] if own and own[-1].startswith("*") else ["*"]
        keywords = [str(each) for each in parameters if each.kind is each.KEYWORD_ONLY]
        lines += [f"def {command}(", *(f"    {each}," for each in own + star + keywords), ") -> Clip: ..."]
    return "\n".join(lines) + "\n"


def lessons():
    """Each lesson's title, its GIF's name, and the arguments that make it."""
    course = tomllib.loads((ROOT / "examples" / "course.toml").read_text("utf-8"))
    for job in course["job"]:
        options = course["defaults"] | job
        command = next(name for name in FITTING if name in options)
        runs, out = options.pop(command), options.pop("out")
        arguments = [command, *([] if runs is True else [runs] if isinstance(runs, str) else runs)]
        for name, value in options.items():
            if name not in ("at", "max_size"):
                arguments += [flag(name)] if value is True else [flag(name), typed(value)]
        yield job["title"], Path(out if isinstance(out, str) else out[0]).stem + ".gif", arguments


def gallery_page():
    lines = [
        "# Gallery",
        "",
        f"<!-- {NOTICE} Change examples/course.toml instead. -->",
        "",
        "These are the lessons of [examples/course.toml](../examples/course.toml); run the commands in that",
        f"folder. The GIFs here were shrunk with `{shlex.join(GALLERY_FLAGS)}`.",
    ]
    for title, name, arguments in lessons():
        lines += [
            "",
            f"## {title}",
            "",
            "```sh",
            shlex.join(["gdanim", *arguments]),
            "```",
            "",
            f"![{title}](media/{name})",
        ]
    return "\n".join(lines) + "\n"


GENERATED = {
    "docs/options.md": options_page,
    "docs/gallery.md": gallery_page,
    "src/gdanim/__init__.pyi": type_stub,
}


def draw_media():
    clips = {name: [*arguments, *GALLERY_FLAGS] for _, name, arguments in lessons()}
    clips["sgd.gif"] = ["render", "sgd", "--max-size", "1MB"]
    for name, arguments in clips.items():
        command = [
            sys.executable,
            "-m",
            "gdanim",
            *arguments,
            "--quiet",
            "--out",
            ROOT / "docs" / "media" / name,
        ]
        subprocess.run(command, cwd=ROOT / "examples", check=True)


if __name__ == "__main__":
    for path, write in GENERATED.items():
        (ROOT / path).write_text(write(), "utf-8")
    if "--media" in sys.argv:
        draw_media()

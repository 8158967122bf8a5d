"""What the user sees: progress, summaries and errors on stderr, and the paths written on stdout."""

import codecs
import io
import os
import sys
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path

from gdanim.core.progress import Progress, no_progress, ticking

_PLAIN_SIGNS = {
    "−": "-",
    "≤": "<=",
    "≥": ">=",
    "→": "->",
    "…": "...",
    "²": "^2",
    "³": "^3",
    "·": "*",
    "×": "x",
}


def _in_ascii(character: str) -> str:
    name = unicodedata.name(character, "")
    if name.startswith("GREEK SMALL LETTER"):
        return name.split()[3].lower().replace("lamda", "lambda")
    if name.startswith("SUBSCRIPT") and character.isdigit():
        return f"_{unicodedata.digit(character)}"
    return _PLAIN_SIGNS.get(character) or character.encode("ascii", "backslashreplace").decode()


def _spelt_out(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return "".join(map(_in_ascii, error.object[error.start : error.end])), error.end


def allow_any_encoding() -> None:
    """A pipe on Windows has a narrow one, such as cp1252. What it lacks is spelt out or escaped."""
    codecs.register_error("gdanim.spell_out", _spelt_out)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="gdanim.spell_out")


def _harmless(text: str) -> str:
    """Users' text may hold escape codes, which a terminal would obey."""
    return "".join(each if each.isprintable() else " " for each in text)


def say(label: str, text: str, style: str = "dim") -> None:
    label, text = f"{label:8} ", _harmless(text)
    if not sys.stderr.isatty():
        print(label + text, file=sys.stderr)
        return
    from rich.console import Console
    from rich.text import Text

    Console(stderr=True, soft_wrap=True).print(Text.assemble((label, style), text))


def complain(message: str) -> None:
    say("error", message, "bold red")


def _file_size(path: Path) -> str:
    size = path.stat().st_size
    if size >= 1e6:
        return f"{size / 1e6:.2f} MB"
    return f"{size / 1e3:.0f} kB" if size >= 1e3 else f"{size} bytes"


def report(lines: Iterable[tuple[str, str]], files: Iterable[Path], quiet: bool) -> None:
    if not quiet:
        for label, text in lines:
            say(label, text)
    for path in files:
        if not quiet:
            say("wrote", f"{path} ({_file_size(path)})", "green")
        # As bytes: a name must come out exactly, whatever the locale can encode.
        sys.stdout.buffer.write(os.fsencode(f"{path}{os.linesep}"))
        sys.stdout.buffer.flush()


@contextmanager
def progress_bar(quiet: bool, forks: bool = False) -> Iterator[Progress]:
    """Work that `forks` must report at a steady pace by itself, as forking is not safe beside a thread."""
    if quiet or not sys.stderr.isatty():
        yield no_progress
        return
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description:10}"),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
    )
    console = Console(stderr=True)
    with progress.Progress(
        *columns,
        console=console,
        transient=True,
        auto_refresh=False,
        redirect_stdout=False,
        redirect_stderr=False,
    ) as bar:
        task = bar.add_task("Starting")

        def show(stage: str, done: int, total: int) -> None:
            bar.update(task, description=stage, completed=done, total=total, refresh=True)

        with nullcontext(show) if forks else ticking(show) as report:
            yield report


def print_tables(tables: Mapping[str, Sequence[Sequence[str]]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    console = Console(width=None if sys.stdout.isatty() else 160, markup=False, highlight=False)
    for title, (header, *rows) in tables.items():
        table = Table(
            title=title, title_justify="left", box=box.SIMPLE_HEAD, collapse_padding=True, padding=0
        )
        for name in header:
            table.add_column(name, overflow="fold")
        for row in rows:
            table.add_row(*row)
        console.print(table)

"""The Typer application. Nothing heavy is imported until a command has work to do."""

import re
from collections.abc import Callable, Collection, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from gdanim.api.process import skip_matplotlib_help
from gdanim.cli import terminal
from gdanim.cli.options import spellings, with_options
from gdanim.core.errors import GdanimError
from gdanim.core.phrases import counted
from gdanim.core.version import __version__
from gdanim.core.work import CORES
from gdanim.optimisers import OPTIMISERS, Optimiser
from gdanim.spec.commands import COMMANDS, Command
from gdanim.spec.job import make_job
from gdanim.spec.run_text import parse_run
from gdanim.spec.settings import Setting, parse_settings, settings_of

EXAMPLES = ("render sgd --out sgd.mp4", "compare gd sgd msgd", "ridge --out ridge.gif")


def _as_typed(parameter: Any, ctx: Any, value: Any) -> Any:
    needs_typer = parameter.callback if value else parameter.required  # such as --help, or a missing argument
    return type(parameter).process_value(parameter, ctx, value) if needs_typer else value


class _AsTyped:
    """The Spec checks each value. For Typer to do so too, it would spend 0.1 s on importing pydantic."""

    def get_params(self, ctx: Any) -> list[Any]:
        parameters: list[Any] = super().get_params(ctx)  # type: ignore[misc]
        for parameter in parameters:
            parameter.process_value = partial(_as_typed, parameter)
        return parameters


class _ClipCommand(_AsTyped, TyperCommand):
    pass


class _Commands(_AsTyped, TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        """Typer would put `render` last, as it is a group."""
        names = super().list_commands(ctx)
        return [name for name in dict.fromkeys([*COMMANDS, *names]) if name in names]


class _Optimisers(_AsTyped, TyperGroup):
    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if args[0] not in OPTIMISERS and not args[0].startswith("-") and not ctx.resilient_parsing:
            parse_run(args[0].partition(":")[0])  # refuses an unknown name with the choices
        return super().resolve_command(ctx, args)


def _examples(lines: Sequence[str], optimiser: str = "sgd") -> str:
    return "\n\n".join(["Examples:", *(f"gdanim {line.format(optimiser)}" for line in lines)])


def _execute(command: str, runs: Sequence[str], options: dict[str, Any]) -> None:
    job = make_job(command, runs, options).with_default_output()
    with terminal.progress_bar(job.spec.quiet) as progress:
        from gdanim.api.pipeline import execute

        if job.draws:
            skip_matplotlib_help()
        report = execute(job, progress)
    terminal.report(report.lines, report.files, job.spec.quiet)


_RUNS = typer.Argument(metavar="RUN...", help="NAME or NAME:option=value,option=value, such as gd:lr=0.4.")
_RUN = typer.Argument(metavar="RUN", help="NAME or NAME:option=value,option=value, such as momentum:lr=0.1.")
_TITLE = typer.Argument(metavar="TITLE", help="The heading, in which $…$ is maths.")
_VALUES = typer.Argument(
    metavar="OPTION=VALUES", help="A range, lr=0.01..0.5, or a list, degree=1,3,9. Two give a map."
)


def _callback(command: Command, optimiser: Optimiser | None) -> Callable[..., None]:
    def with_runs(runs: Annotated[list[str], _RUNS], **options: Any) -> None:
        _execute(command.name, runs, options)

    def with_sweep(run: Annotated[str, _RUN], values: Annotated[list[str], _VALUES], **options: Any) -> None:
        _execute(command.name, [run, *values], options)

    def with_title(title: Annotated[str, _TITLE], **options: Any) -> None:
        _execute(command.name, [title], options)

    def without_runs(**options: Any) -> None:
        _execute(command.name, [optimiser.name] if optimiser else [], options)

    callbacks: dict[str, Callable[..., None]] = {
        "runs": with_runs,
        "a sweep": with_sweep,
        "a title": with_title,
    }
    return callbacks.get(command.takes, without_runs)


_File = Annotated[Path, typer.Argument(help="A TOML file of jobs. Paths in it are relative to it.")]
_Jobs = Annotated[
    int | None, typer.Option("--jobs", "-j", min=1, max=64, help="Jobs at a time. Default: one per core.")
]
_Quiet = Annotated[bool, typer.Option("--quiet", "-q", help="Print no progress or summary.")]
_LESSON_OUT = typer.Option(
    "--out",
    "-o",
    metavar="FILE",
    help="A file to write: .pptx .html .mp4 .webm .gif or .pdf. Repeatable. "
    "Default: an mp4 with the lesson's name.",
)


def lesson(
    file: _File,
    out: Annotated[list[str] | None, _LESSON_OUT] = None,
    jobs: _Jobs = None,
    quiet: _Quiet = False,
) -> None:
    """Join a batch file's jobs into one deck, page, video or handout."""
    from gdanim.api.lesson import read_script, write_lesson

    targets = parse_settings({"out": out or f"{file.stem}.mp4"})["out"]
    with terminal.progress_bar(quiet) as progress:
        lines = write_lesson(read_script(file), targets, jobs, progress)
    terminal.report(lines, targets, quiet)


def batch(file: _File, jobs: _Jobs = None, quiet: _Quiet = False) -> None:
    """Build many clips from one file."""
    from gdanim.api.batch import checked_jobs, run_jobs

    checked, failures = checked_jobs(file), {}
    with closing(run_jobs(checked, jobs or CORES)) as outcomes:
        for done in range(len(checked)):
            with terminal.progress_bar(quiet, forks=True) as progress:
                progress("Jobs", done, len(checked))
                while not (ended := next(outcomes)):
                    progress("Jobs", done, len(checked))
            name, outcome = ended
            if isinstance(outcome, GdanimError):
                failures[name] = outcome
            else:
                terminal.report(
                    [("done", name), *outcome.lines], outcome.files, quiet or checked[name].spec.quiet
                )
    for name in checked:
        if name in failures:
            terminal.complain(f"{name}: {failures[name]}")
    if failures:
        raise GdanimError(f"{len(failures)} of {counted(len(checked), 'job')} failed.")


def list_built_ins() -> None:
    """Show the optimisers, data sets and surfaces, with their defaults."""
    from gdanim.api.catalogue import catalogue

    terminal.print_tables(catalogue())


def _show_version(asked: bool) -> None:
    if asked:
        print(f"gdanim {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Turn gradient descent into a finished animation."""


def _needed(settings: dict[str, Setting], words: Collection[str] | None) -> dict[str, Setting]:
    """Only those that were typed, unless help or a suggestion for a mistyped one may be wanted."""
    names = {spelling: name for name in settings for spelling in spellings(name)}
    typed = {word.partition("=")[0] for word in words or () if re.match("-+[A-Za-z]", word)}
    if words is None or not typed <= names.keys():
        return settings
    return {name: setting for name, setting in settings.items() if typed.intersection(spellings(name))}


def build_app(words: Collection[str] | None = None) -> typer.Typer:
    """Given the command line's `words`, only what they use is built: all of it would slow every start."""
    app = typer.Typer(cls=_Commands, no_args_is_help=True, pretty_exceptions_enable=False)
    app.callback(epilog=_examples(EXAMPLES), context_settings={"help_option_names": ["-h", "--help"]})(_root)

    def add(group: typer.Typer, command: Command, optimiser: Optimiser | None = None) -> None:
        name, help_ = (optimiser.name, f"{optimiser.title}.") if optimiser else (command.name, command.help)
        settings = _needed(settings_of(command.name), words) if words is None or name in words else {}
        family = optimiser.family.value if optimiser else None
        register = group.command(
            name,
            cls=_ClipCommand,
            help=help_,
            epilog=_examples(command.examples, name),
            rich_help_panel=family,
        )
        register(with_options(_callback(command, optimiser), settings, optimiser))

    for command in COMMANDS.values():
        if command.takes == "an optimiser":
            group = typer.Typer(
                cls=_Optimisers,
                no_args_is_help=True,
                help=command.help,
                subcommand_metavar="OPTIMISER [OPTIONS]",
            )
            for optimiser in OPTIMISERS.values():
                add(group, command, optimiser)
            app.add_typer(group, name=command.name, epilog=_examples(command.examples))
        elif command.in_shell:
            add(app, command)
    app.command(epilog=_examples(["lesson adam.toml --out adam.pptx --out adam.html"]))(lesson)
    app.command(epilog=_examples(["batch course.toml --jobs 4"]))(batch)
    app.command("list")(list_built_ins)
    return app

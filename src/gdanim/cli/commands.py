"""The Typer application. Nothing heavy is imported until a command has work to do."""

import inspect
from collections.abc import Collection, Sequence
from contextlib import closing
from pathlib import Path
from typing import Annotated, Any

import typer

from gdanim.cli import terminal
from gdanim.cli.options import add_options
from gdanim.errors import GdanimError, counted
from gdanim.spec.job import make_job
from gdanim.spec.optimisers import OPTIMISERS, Optimiser
from gdanim.version import __version__


def _examples(*lines: str) -> str:
    return "\n\n".join(["Examples:", *(f"gdanim {line}" for line in lines)])


def _execute(command: str, runs: Sequence[str], options: dict[str, Any]) -> None:
    job = make_job(command, runs, options).with_default_output()
    with terminal.progress_bar(job.spec.quiet) as progress:
        from gdanim.api.pipeline import execute

        report = execute(job, progress)
    terminal.report(report.lines, report.files, job.spec.quiet)


def _render_command(optimiser: Optimiser) -> Any:
    def render(**options: Any) -> None:
        _execute("render", [optimiser.name], options)

    return render


def _compare_command() -> Any:
    run_help = "NAME or NAME:option=value,option=value, such as gd:lr=0.4."

    def compare(
        runs: Annotated[list[str], typer.Argument(metavar="RUN...", help=run_help)], **options: Any
    ) -> None:
        """Animate several runs in one picture."""
        _execute("compare", runs, options)

    return compare


def _ridge_command() -> Any:
    def ridge(**options: Any) -> None:
        """Watch an L2 term make a collinear regression solvable."""
        _execute("ridge", [], options)

    return ridge


def batch(
    file: Annotated[Path, typer.Argument(help="A TOML file of jobs. Paths in it are relative to it.")],
    jobs: Annotated[
        int | None, typer.Option("--jobs", "-j", min=1, max=64, help="Jobs at a time. Default: one per core.")
    ] = None,
    quiet: Annotated[bool, typer.Option("--quiet", "-q", help="Print no progress or summary.")] = False,
) -> None:
    """Build many clips from one file."""
    from gdanim.api.batch import checked_jobs, run_jobs, usable_cores

    checked, failures = checked_jobs(file), {}
    with closing(run_jobs(checked, jobs or usable_cores())) as outcomes:
        for done in range(len(checked)):
            with terminal.progress_bar(quiet) as progress:
                progress("Jobs", done, len(checked))
                name, outcome = next(outcomes)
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


def build_app(named: Collection[str] | None = None) -> typer.Typer:
    """Only the commands among `named` get their options: building all twelve would slow every start."""
    context = {"help_option_names": ["-h", "--help"]}
    app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, context_settings=context)
    app.callback(
        epilog=_examples("render sgd --out sgd.mp4", "compare gd sgd msgd", "ridge --out ridge.gif")
    )(_root)

    def register(parent: typer.Typer, name: str, function: Any, command: str, *examples: str) -> None:
        optimiser = OPTIMISERS.get(name)
        if named is None or name in named:
            add_options(function, command, optimiser)
        else:
            function.__signature__ = inspect.Signature()
        parent.command(name, help=f"{optimiser.title}." if optimiser else None, epilog=_examples(*examples))(
            function
        )

    render = typer.Typer(
        no_args_is_help=True,
        help="Animate one optimiser on data or on a surface.",
        epilog=_examples("render sgd --out sgd.mp4"),
    )
    for name, optimiser in OPTIMISERS.items():
        examples = (
            f"--out {name}.mp4",
            "--data mine.csv --target kind",
            "--surface beale --view 3d --out beale.gif",
        )
        register(
            render,
            name,
            _render_command(optimiser),
            "render",
            *(f"render {name} {each}" for each in examples),
        )
    app.add_typer(render, name="render")
    register(
        app,
        "compare",
        _compare_command(),
        "compare",
        "compare gd sgd msgd",
        "compare gd:lr=0.05 gd:lr=0.4 gd:lr=0.6 --surface ravine",
    )
    register(app, "ridge", _ridge_command(), "ridge", "ridge --lambda 0..10", "ridge --data longley")
    app.command(epilog=_examples("batch course.toml --jobs 4"))(batch)
    app.command("list")(list_built_ins)
    return app

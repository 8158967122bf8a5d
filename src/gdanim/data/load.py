"""A Job's --data to a Dataset: find the table, give its columns roles, and keep the usable rows."""

import os
from dataclasses import replace
from pathlib import Path

import numpy as np

from gdanim.data import roles
from gdanim.data.builtin import BUILT_IN, built_in_table
from gdanim.data.classes import MISSING, read_classes
from gdanim.data.table import Column, Table
from gdanim.dataset import Array, Dataset
from gdanim.errors import UsageError
from gdanim.phrases import counted, listing, quoted, suggestion
from gdanim.spec.job import Job
from gdanim.spec.settings import Spec


def _built_in_name(job: Job) -> str | None:
    source = job.spec.data
    if source is None:
        return "collinear" if job.command == "ridge" else "iris"
    return source.lower() if isinstance(source, str) and source.lower() in BUILT_IN else None


def data_path(job: Job) -> Path | None:
    source = job.spec.data
    if _built_in_name(job) or not isinstance(source, str | os.PathLike) or source == "-":
        return None
    return Path(os.path.expanduser(source))  # noqa: PTH111 (Path's own raises on an unknown user)


def load_dataset(job: Job) -> Dataset:
    spec, name = job.spec, _built_in_name(job)
    models: set[str | None] = {"linear"} if job.command == "ridge" else {run.spec.model for run in job.runs}
    if name != "collinear":
        spec.refuse(("correlation",), "is for --data collinear")
    from_file = name is None and isinstance(spec.data, str | os.PathLike)
    if not from_file:
        spec.refuse(("encoding", "sheet", "header", "skip"), "is for data that is read from a file")
    if name:
        return _load_built_in(name, spec, models)
    if not from_file:
        from gdanim.data.frames import table_from_memory

        table, target = table_from_memory(spec.data)
        return _dataset(table, replace(spec, target=spec.target or target), models)
    path = data_path(job)
    if path and not path.exists():
        raise UsageError(
            f"There is no file {path}.{suggestion(path.name, BUILT_IN)} "
            f"The built-in sets are {', '.join(BUILT_IN)}."
        )
    from gdanim.data.files import read_table  # pandas is slow to import

    return _dataset(read_table(path, spec), spec, models)


def _load_built_in(name: str, spec: Spec, models: set[str | None]) -> Dataset:
    entry, table = BUILT_IN[name], built_in_table(name, spec)
    target = table.column(spec.target, "--target") if spec.target else table.columns[-1]
    if target is not table.columns[-1]:
        return _dataset(table, spec, models)
    classes = spec.classes or (None if models == {"softmax"} else entry.classes)
    spec = replace(spec, target=target.name, features=spec.features or entry.features, classes=classes)
    return replace(_dataset(table, spec, models), model=entry.model, presets=entry.presets, built_in=True)


def _target_values(
    table: Table, target: Column, spec: Spec, models: set[str | None]
) -> tuple[list[str], Array, Array, list[str]]:
    """Class names, each row's value, which rows have none, and notes."""
    if "linear" not in models:
        asked = spec.classes is not None or bool(models & {"logistic", "softmax"})
        if asked or roles.holds_classes(target):
            classes, labels, notes = read_classes(table, target, spec.classes)
            if not asked and len(classes) > 2 and target.numbers is not None:
                notes.append(f"took the few values of {target.name} as classes; --model linear would not")
            return classes, labels, labels == MISSING, notes
    if target.numbers is None:
        numeric = listing(column.name for column in table.columns if column.numbers is not None)
        raise UsageError(
            f"Regression needs a target of numbers, and {quoted(target.name)} holds text. "
            f"Choose a --target from {numeric or 'a table that has numbers'}."
        )
    spec.refuse(("classes",), "does not apply to regression")
    return [], table.numbers_of(target), ~target.present, []


def _dataset(table: Table, spec: Spec, models: set[str | None]) -> Dataset:
    if not any(column.present.any() for column in table.columns):
        raise UsageError(f"There are no rows in {table.name}.")
    features = roles.named_features(table, spec.features or ())
    target = table.column(spec.target, "--target") if spec.target else roles.choose_target(table, features)
    if not target.present.any() and not target.flaw:
        raise UsageError(
            f"The target {quoted(target.name)} is empty. Choose a --target: {listing(table.names)}."
        )
    if target in features:
        raise UsageError(f"{quoted(target.name)} is the target, so it cannot be among the --features.")
    features, skipped = (features, []) if features else roles.choose_features(table, target)
    x = np.stack([table.numbers_of(column) for column in features]).T
    classes, y, no_target, notes = _target_values(table, target, spec, models)

    wanted, incomplete = y >= 0 if classes else ~no_target, np.isnan(x).any(1)
    usable = wanted & ~incomplete
    if dropped := int(((wanted & incomplete) | no_target).sum()):
        gappy = [column.name for column in features if not column.present.all()]
        gappy += [target.name] * bool(no_target.any())
        notes.insert(0, f"dropped {counted(dropped, 'row')} with a gap in {listing(gappy, 6)}")
    if not usable.all():
        x, y = x[usable], y[usable]
    if len(y) < 2:
        cause = f" ({notes[0]})" if notes else ""
        raise UsageError(f"{table.name} has {counted(len(y), 'usable row')}{cause}; a fit needs at least 2.")
    if classes and len(left := np.flatnonzero(np.bincount(y))) < len(classes):
        notes.append(f"no complete row has {listing(np.delete(classes, left))}")
        classes, y = [classes[index] for index in left], np.searchsorted(left, y)

    held = _held_out(len(y), spec)
    train_x, train_y = (x[~held], y[~held]) if held.any() else (x, y)
    _refuse_constants(features, target, classes, train_x, train_y, named=spec.features is not None)
    names = tuple(column.name for column in features)
    every_note = (*table.notes, *notes, *skipped)
    return Dataset(
        table.name, names, target.name, tuple(classes), train_x, train_y, x[held], y[held], every_note
    )


def _held_out(rows: int, spec: Spec) -> Array:
    held = np.zeros(rows, bool)
    if spec.holdout:
        count = round(spec.holdout * rows)
        if not 1 <= count <= rows - 2:
            raise UsageError(
                f"--holdout {spec.holdout:g} of {rows:,} rows leaves too few to test or to train."
            )
        held[np.random.RandomState(spec.seed).permutation(rows)[:count]] = True
    return held


def _refuse_constants(
    features: list[Column], target: Column, classes: list[str], x: Array, y: Array, named: bool
) -> None:
    if y.min() == y.max():
        only = f"one class, {quoted(classes[y[0]])}," if classes else f"one value, {y[0]:g},"
        raise UsageError(
            f"The target {quoted(target.name)} has only {only} in the training rows, so there is nothing to "
            "learn. Choose another --target, or more rows or --classes."
        )
    constant = x.min(0) == x.max(0)
    if constant.all() or (named and constant.any()):
        name = features[int(constant.argmax())].name
        raise UsageError(
            f"The feature {quoted(name)} is constant in the training rows. Choose other --features."
        )

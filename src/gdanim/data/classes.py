"""A target column to named classes, with no class invented by a slip of typing and none lost as a gap."""

import re
from difflib import SequenceMatcher
from itertools import permutations

import numpy as np

from gdanim.data.cells import is_gap
from gdanim.data.table import Column, Table, folded, tidy
from gdanim.dataset import Array
from gdanim.errors import UsageError
from gdanim.phrases import counted, listing, quoted
from gdanim.spec import limits

MISSING, LEFT_OUT = -1, -2


def _spelling_key(word: str) -> str:
    # Case can be the whole difference between short labels, as in AA, Aa and aa.
    return folded(word).rstrip(".") if len(tidy(word)) > 2 else tidy(word)


def _word_classes(column: Column, wanted: tuple[str, ...]) -> tuple[list[str], Array, list[str]]:
    codes = np.asarray(column.codes)
    counts = np.bincount(codes[codes >= 0], minlength=len(column.words))
    usual = counts.sum() / max(1, len(counts))
    names: dict[str, str] = {}
    keys: list[str | None] = [None] * len(counts)
    notes = []
    for code in np.argsort(-counts, kind="stable"):
        word = tidy(column.words[code])
        # NA is North America when it is about as common as the other classes.
        meant = folded(word) == "none" or word in wanted or (word[:1].isalpha() and counts[code] >= usual / 2)
        if is_gap(word) and not meant:
            notes += [f"took {quoted(word)} in {column.name} as missing"] if word else []
            continue
        keys[code] = key = _spelling_key(word)
        if names.setdefault(key, word) != word:
            notes.append(f"took {quoted(word)} as {quoted(names[key])}")
        elif is_gap(word):
            notes.append(f"took {quoted(word)} in {column.name} as a class")
    order = {key: index for index, key in enumerate(sorted(names, key=names.__getitem__))}
    positions = np.array([MISSING if key is None else order[key] for key in (*keys, None)])
    return [names[key] for key in order], positions[codes], notes


def _refuse_slips(table: Table, column: Column, names: list[str], labels: Array) -> None:
    counts = np.bincount(labels[labels >= 0], minlength=len(names))
    for rare, common in permutations(range(len(names)), 2):
        a, b = folded(names[rare]), folded(names[common])
        alike = a == b or b in a or SequenceMatcher(None, a[:100], b[:100]).ratio() >= 0.75
        if (
            alike
            and counts[rare] <= min(3, counts[common] / 5)
            and re.sub(r"\D", "", a) == re.sub(r"\D", "", b)
        ):
            raise table.error_at(
                int((labels == rare).argmax()),
                column,
                f"{quoted(names[rare])} looks like a slip for {quoted(names[common])}. "
                "Correct it, or keep both with --classes all.",
            )


def _find_class(wanted: str, names: list[str]) -> int:
    tests = (
        lambda name: name == tidy(wanted),
        lambda name: folded(name) in (folded(wanted), wanted.removesuffix(".0")),
        lambda name: folded(wanted) in re.split(r"[\s_]|(?<=\w)-", folded(name)),  # setosa for Iris-setosa
    )
    for matches in tests:
        found = [index for index, name in enumerate(names) if matches(name)]
        if len(found) == 1:
            return found[0]
    raise UsageError(f"--classes: there is no class {quoted(wanted)}. The classes are {listing(names)}.")


def read_classes(
    table: Table, column: Column, wanted: tuple[str, ...] | None
) -> tuple[list[str], Array, list[str]]:
    """The names, each row's position among them (or MISSING, or LEFT_OUT), and notes."""
    everything = wanted is None or [name.lower() for name in wanted] == ["all"]
    too_many = f"Choose a --target other than {quoted(column.name)}: {listing(table.names)}."
    if column.numbers is None or column.truth or (column.flaw and column.words and wanted):
        if len(column.words) > 10_000:
            limits.CLASSES.check(len(column.words), too_many)
        names, labels, notes = _word_classes(column, wanted or ())
        if wanted is None and len(names) <= limits.CLASSES.most:
            _refuse_slips(table, column, names, labels)
    else:
        values, labels = np.unique(table.numbers_of(column), return_inverse=True)
        values, labels, notes = values[~np.isnan(values)], np.where(column.present, labels, MISSING), []
        if everything:
            limits.CLASSES.check(len(values), "For a quantity, use --model linear or mlp.")
        names = [f"{value:.12g}" for value in values]

    kept = list(range(len(names))) if everything else [_find_class(name, names) for name in wanted or ()]
    limits.CLASSES.check(len(kept), f"{too_many} Or pick a few with --classes.")
    if len(set(kept)) < len(kept):
        raise UsageError("--classes names a class twice.")
    positions = np.full(len(names) + 1, LEFT_OUT)
    positions[kept], positions[MISSING] = range(len(kept)), MISSING
    labels = positions[labels]
    if left_out := int((labels == LEFT_OUT).sum()):
        notes.append(f"left out {counted(left_out, 'row')} of other classes")
    return [names[index] for index in kept], labels, notes

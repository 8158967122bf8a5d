"""Which column is the target, which are features, and whether the target holds classes."""

import re

import numpy as np

from gdanim.data.table import Column, Table, folded
from gdanim.errors import UsageError
from gdanim.phrases import listing, quoted
from gdanim.spec import limits

TARGET_NAMES = ("target", "label", "outcome", "response", "目的変数", "ラベル")
# These also name ordinary features, so they count for less.
CLASS_NAMES = ("class", "species", "variety", "survived", "diagnosis", "品種")
ID_NAME = re.compile(
    r"(?i:(.*[\W_])?(id|idx|index|uuid)|no\.?|nr\.?|#|row([\W_]?(names?|number|no))?|serial[\W_]?no\.?"
    r"|unnamed: 0|编号|序号|番号|번호)|.*[a-z]I[dD]"
)
ASIDE_NAME = re.compile(r"(remark|note|comment)s?|date|備考|备注")
FEW_VALUES = 5


def _is_id(column: Column, table: Table) -> bool:
    if not column.named:
        return column is table.columns[0]
    if not ID_NAME.fullmatch(column.name):
        return False
    if column.numbers is None or folded(column.name) in ("id", "index"):
        return True
    # A refractive index or a heat index is a measurement.
    values = column.numbers[column.present]
    measured = folded(column.name).endswith("index") and len(np.unique(values)) < len(values)
    return bool((values % 1 == 0).all()) and not measured


def _counts_rows(column: Column) -> bool:
    values = column.numbers
    return (
        values is not None and len(values) > 4 and values[0] in (0, 1) and bool((np.diff(values) == 1).all())
    )


def _is_constant(column: Column) -> bool:
    values = (np.asarray(column.codes) if column.numbers is None else column.numbers)[column.present]
    return column.flaw is None and (not len(values) or values.min() == values.max())


def _has_class_words(column: Column) -> bool:
    most = min(limits.CLASSES.most, max(2, column.present.sum() // 2))
    return (column.numbers is None or column.truth) and len(column.words) <= most


def choose_target(table: Table, features: list[Column]) -> Column:
    columns = [c for c in table.columns if c not in features and not _is_id(c, table)]
    columns = [c for c in columns if not ASIDE_NAME.fullmatch(folded(c.name))] or columns
    if not columns:
        raise UsageError(f"No column is left to predict. Name one with --target: {listing(table.names)}.")
    first, last = columns[0], columns[-1]
    named = [c for c in columns if folded(c.name) in TARGET_NAMES]
    named += [c for c in (last, first) if folded(c.name) in CLASS_NAMES]
    if named:
        return named[0]
    wordy = [c for c in columns if _has_class_words(c) and not _is_constant(c)]
    if _has_class_words(last) and (last in wordy or not wordy):
        return last
    named = [c for c in columns if folded(c.name) in CLASS_NAMES]
    named += [c for c in (last, first) if folded(c.name) == "y" and not (c is first and wordy)]
    if named:
        return named[0]
    if last.numbers is not None and not wordy:
        return last
    in_file_name = [c for c in columns if folded(c.name) in re.split(r"[\W_]+", folded(table.name))[:-1]]
    if len(in_file_name) == 1:
        return in_file_name[0]
    raise UsageError(
        f"It is not clear which column of {table.name} to predict. "
        f"Name it with --target: {listing(table.names)}."
    )


def choose_features(table: Table, target: Column) -> tuple[list[Column], list[str]]:
    """The features, and a note on what was passed over."""
    features, skipped = [], {}
    for column in table.columns:
        if column is target:
            continue
        if _is_id(column, table):
            skipped[column.name] = "id"
        elif column.numbers is None or column.truth:
            skipped[column.name] = "text" if column.present.any() else "empty"
        elif folded(column.name) == "date":  # as a spreadsheet's serial number
            skipped[column.name] = "date"
        elif column.present.mean() < 0.5 and not column.flaw:
            skipped[column.name] = "mostly empty"
        elif _is_constant(column):
            skipped[column.name] = "constant"
        else:
            features.append(column)
    # 1, 2, 3... numbers the rows, unless it is all there is to predict from.
    measured = [c for c in features if not _counts_rows(c) or re.fullmatch(r"x\d*", folded(c.name))]
    skipped |= {column.name: "row number" for column in features if measured and column not in measured}
    reasons = listing((f"{name} ({reason})" for name, reason in skipped.items()), 12)
    if not features:
        others = f"Passed over: {reasons}. See --features and --target." if skipped else ""
        raise UsageError(
            f"{table.name} has no column of numbers to predict {target.name} from. {others}".strip()
        )
    return measured or features, [f"passed over {reasons}"] if skipped else []


def named_features(table: Table, names: tuple[str, ...]) -> list[Column]:
    features = [table.column(name, "--features") for name in names]
    for column in features:
        if features.count(column) > 1:
            raise UsageError(f"--features names {quoted(column.name)} twice.")
        if column.numbers is None and column.present.any():
            usable = listing(each.name for each in table.columns if each.numbers is not None)
            raise UsageError(
                f"The feature {quoted(column.name)} holds text such as {quoted(column.words[0])}. "
                f"--features takes columns of numbers: {usable or 'there are none'}."
            )
        if not column.present.any() and not column.flaw:
            raise UsageError(f"The feature {quoted(column.name)} is empty. Leave it out of --features.")
    return features


def holds_classes(target: Column) -> bool:
    """Words do, and so do two values, or a few whole numbers that each recur."""
    if target.numbers is None or target.truth:
        return True
    present = target.numbers[target.present]
    values = np.unique(present)
    few = limits.CLASSES.most if folded(target.name) in ("label", *CLASS_NAMES) else FEW_VALUES
    recurring = len(values) <= few and len(present) >= 3 * len(values) and not (values % 1).any()
    return recurring or (len(values) == 2 and len(present) > 2)

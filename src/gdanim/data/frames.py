"""A pandas DataFrame, or arrays, to a Table."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from gdanim.data.cells import number_column, word_column
from gdanim.data.table import Column, Table, tidy
from gdanim.errors import UsageError
from gdanim.spec import limits


def check_shape(rows: int, columns: int) -> None:
    limits.ROWS.check(rows, "Take a sample first.")
    limits.COLUMNS.check(columns, "Keep only the columns that you need.")
    limits.CELLS.check(rows * columns, "Keep fewer rows or columns.")


def frame_columns(frame: pd.DataFrame, names: Sequence[str], point: str | None = ".") -> list[Column]:
    columns = []
    for index, (_, series) in enumerate(frame.items()):
        given = names[index] if index < len(names) else ""
        name, named = given or f"column {index + 1}", bool(given) or not names
        if series.dtype.kind in "iuf":
            column = number_column(name, series.to_numpy(float, copy=True, na_value=np.nan), named)
        else:
            codes, words = pd.factorize(series)
            column = word_column(name, codes, list(map(str, words.tolist())), point, named)
        if given or column.present.any():
            columns.append(column)
    return columns


def _as_frame(data: Any) -> tuple[pd.DataFrame, list[str]]:
    frame = pd.DataFrame(data.to_pandas() if hasattr(data, "to_pandas") else data)
    check_shape(*frame.shape)
    unnamed = isinstance(frame.columns, pd.RangeIndex)
    return frame, [f"x{n}" if unnamed else tidy(str(name)) for n, name in enumerate(frame.columns, 1)]


def table_from_memory(data: Any) -> tuple[Table, str | None]:
    """The table, and its target where the form of the data says which that is."""
    pair = isinstance(data, tuple) and len(data) == 2
    try:
        frame, names = _as_frame(data[0] if pair else data)
        columns = frame_columns(frame, names)
        if pair:
            target, (name,) = _as_frame(data[1])
            if len(target) != len(frame):
                raise UsageError(f"X has {len(frame):,} rows and y has {len(target):,}. They must match.")
            columns += frame_columns(target, ["y" if name == "x1" else name])
    except UsageError:
        raise
    except (TypeError, ValueError) as error:
        raise UsageError(f"data must be a DataFrame, a 2-D array or a pair (X, y): {error}") from None
    return Table("your data", columns), columns[-1].name if pair else None

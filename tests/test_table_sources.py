"""Encodings, workbooks and tables in memory."""

import os
import random
import subprocess
import sys
from importlib.util import find_spec

import numpy as np
import openpyxl
import pandas as pd
import pytest
from helpers import needs, posix_only, write_table
from numpy.testing import assert_array_equal
from test_tables import HEADER, KINDS, ROWS, X, load, table

from gdanim import UsageError


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_valid_unicode_is_always_right(encoding):
    chance = random.Random(0)
    for _ in range(int(os.environ.get("GDANIM_FUZZ", "300")) // 10):
        name = "t" + "".join(chance.choices("Δθ£€°µ±²éßÅ→✓幅키ж😀", k=chance.choice([1, 2, 30])))
        dataset = load(write_table(f"{name},m,y\n0.5,2.1,3.3\n1.5,2.9,4.1\n2.5,2.2,5.6\n", encoding=encoding))
        assert (dataset.features, dataset.notes) == ((name, "m"), ())


def test_one_accent_at_the_end_of_a_large_file():
    text = table(rows=ROWS * 40_000) + "1,2,chèvre\n"
    assert load(write_table(text)).classes == ("cat", "chèvre", "dog")


def test_a_stated_utf8_may_have_a_byte_order_mark():
    name = write_table(table(header=['"width"', "mass", "kind"]), encoding="utf-8-sig")
    assert load(name, encoding="UTF8").features == ("width", "mass")


@pytest.mark.parametrize("cell", ["£{}", "{} €", "¥{}", "{}°", "{}°C", "{} µm", "{}µm"])
def test_a_guessed_encoding_never_costs_a_column(cell):
    text = table(rows=[[a, cell.format(b), kind] for a, b, kind in ROWS])
    assert_array_equal(load(write_table(text)).x, X)
    name = write_table(text, encoding="cp1252")
    assert_array_equal(load(name, encoding="cp1252").x, X)
    try:
        assert_array_equal(load(name).x, X)
    except UsageError as error:
        assert "--encoding" in str(error)


def pets():
    book = openpyxl.Workbook()
    book.active.append(HEADER)
    for (width, mass), kind in zip(X.tolist(), KINDS, strict=True):
        book.active.append([width, mass, kind])
    return book


def saved(book):
    book.save("pets.xlsx")
    return "pets.xlsx"


def test_a_stray_cell_on_another_sheet():
    book = pets()
    book.create_sheet("notes")["XFD1048576"] = "x"
    assert_array_equal(load(saved(book), sheet=1).x, X)
    assert_array_equal(load(saved(book)).x, X)


def test_a_formatted_empty_cell_far_away():
    book = pets()
    book.active["XFD1048576"].number_format = "0.00"
    assert_array_equal(load(saved(book)).x, X)


def test_a_hidden_sheet_is_read_only_by_name():
    book = pets()
    hidden = book.copy_worksheet(book.active)
    hidden.title, hidden.sheet_state = "old", "hidden"
    hidden.delete_rows(12, 20)
    assert len(load(saved(book)).y) == 24
    assert len(load(saved(book), sheet="old").y) == 10


def test_formulas_with_no_stored_value():
    book = pets()
    book.active.append(["=SUM(A2:A25)", "=SUM(B2:B25)", "Total"])
    assert_array_equal(load(saved(book)).x, X)
    book.active["D1"] = "area"
    for line in range(2, 26):
        book.active[f"D{line}"] = f"=A{line}*B{line}"
    with pytest.raises(UsageError, match=r"line 2, column 'area'.*formula with no stored value"):
        load(saved(book), target="kind")
    assert_array_equal(load(saved(book), features="width,mass", target="kind").x, X)


def test_gaps_slips_and_stray_cells_in_a_workbook():
    book = pets()
    book.active["B3"], book.active["A4"] = "NA", None
    assert_array_equal(load(saved(book)).x, np.delete(X, [1, 2], axis=0))
    book.active["B7"] = "heavy"
    with pytest.raises(UsageError, match="line 7, column 'mass': 'heavy'"):
        load(saved(book))
    book.active["F9"] = "check"
    with pytest.raises(UsageError, match="line 9, column 6: 'check'"):
        load(saved(book))
    assert_array_equal(load(saved(book), skip=9).x, X[8:])


@posix_only
def test_a_far_stray_cell_is_refused_in_little_memory():
    book = pets()
    book.active["AU1048576"] = "x"
    program = f"""
import gdanim, psutil, resource
try:
    gdanim.render("gd", data="{saved(book)}")
except gdanim.UsageError as error:
    print(error)
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // (2**20 if psutil.MACOS else 2**10))
"""
    # A child starts with its parent's peak, so the one that is measured is a grandchild.
    launcher = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {program!r}])"
    message, megabytes = subprocess.check_output([sys.executable, "-c", launcher], text=True).splitlines()
    assert "row 1,048,576 and column 47" in message
    assert int(megabytes) < 500


def test_a_pair_whose_features_include_y():
    frame = pd.DataFrame(X, columns=["x", "y"])
    for labels in (KINDS, pd.Series(KINDS, name="y")):
        dataset = load((frame, labels))
        assert (dataset.features, dataset.classes) == (("x", "y"), ("cat", "dog"))
        assert_array_equal(dataset.x, X)


def test_dummy_columns_are_features():
    frame = pd.get_dummies(pd.DataFrame({"width": X[:, 0], "kind": KINDS}), drop_first=True)
    dataset = load((frame, X[:, 1]))
    assert dataset.features == ("width", "kind_dog")
    assert list(dataset.x[:, 1]) == [0, 1] * 12


def test_polars_without_pyarrow(monkeypatch):
    needs(find_spec("polars"), "polars")
    import polars

    monkeypatch.setitem(sys.modules, "pyarrow", None)
    frame = polars.DataFrame({"width": X[:, 0], "mass": X[:, 1], "kind": KINDS})
    coded = frame.with_columns(polars.col("kind").cast(polars.Categorical))
    for data in (frame, coded, (frame.drop("kind"), frame["kind"])):
        dataset = load(data)
        assert_array_equal(dataset.x, X)
        assert [dataset.classes[label] for label in dataset.y] == KINDS

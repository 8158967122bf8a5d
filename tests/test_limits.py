"""Work near a limit: it is refused before it starts, or it shows progress and shares its memory."""

import threading

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import Ridge

import gdanim
from gdanim import UsageError
from gdanim.api import pipeline
from gdanim.core.progress import ticking
from gdanim.spec.job import make_job
from gdanim.spec.limits import Limit


def regression(rows, features=3):
    random = np.random.RandomState(0)
    x = random.randn(rows, features)
    return x, x.sum(1) + random.randn(rows)


def shares_shown(stage, command, runs, **options):
    calls = []
    pipeline.solve(make_job(command, runs, options), lambda *call: calls.append(call))
    return [done / total for name, done, total in calls if name == stage]


@pytest.mark.parametrize(
    ("runs", "options", "complaint"),
    [
        (
            ["gd", "sgd", "adam", "adagrad", "rmsprop"],
            {"data": "xor", "panels": "network"},
            "limit is 4 runs",
        ),
        (["gd"], {"panels": "network"}, "no hidden layer"),
        (["gd"], {"data": "line", "panels": "accuracy"}, "needs classes"),
    ],
)
def test_a_panel_is_refused_before_training(runs, options, complaint):
    stages = set()
    with pytest.raises(UsageError, match=complaint):
        pipeline.solve(make_job("compare", runs, options), lambda stage, *_: stages.add(stage))
    assert stages == {"Reading"}


@pytest.mark.parametrize("values", ["lr=0.01,0.02", "seed=1,2"])
def test_a_sweep_shows_progress_within_a_value(values):
    shares = shares_shown("Training", "sweep", ["gd", values], surface="bowl", steps=200)
    assert shares == sorted(shares) and (shares[0], shares[-1]) == (0, 1)
    assert len(set(shares)) > 100


@pytest.mark.parametrize(("command", "runs"), [("ridge", []), ("lasso", []), ("render", ["gd"])])
def test_solving_a_long_table_shows_progress(command, runs):
    assert max(shares_shown("Solving", command, runs, data=regression(20_000))) > 0.5


def test_ridge_on_a_long_table_agrees_with_scikit_learn():
    x, y = regression(20_000)
    row = gdanim.ridge(data=(x, y), lambda_=5000, scale=False).history.iloc[0]
    assert_allclose(row[["w1", "w2", "w3"]], Ridge(5000).fit(x, y).coef_, rtol=1e-9)


def test_models_of_one_degree_hold_the_table_once():
    runs = ["adam:hidden=2", "adam:hidden=3", "adam:degree=2"]
    result = pipeline.solve(make_job("compare", runs, {"data": "xor", "steps": 1}))
    narrow, wide, curved = (run.problem.x for run in result.runs)
    assert np.shares_memory(narrow, wide) and curved.shape == (5, 200)


def test_the_terms_of_all_runs_count_together():
    runs = [f"gd:degree={degree}" for degree in range(11, 21)]
    with pytest.raises(UsageError, match=r"cells in a table.* has 62,000,000"):
        gdanim.compare(*runs, data=regression(400_000, 1))


def test_a_sweep_of_hidden_counts_a_tables_cells_once(monkeypatch):
    monkeypatch.setattr("gdanim.spec.limits.CELLS", Limit(1000, "cells"))
    rows = np.random.default_rng(0).normal(size=(300, 3))
    table = pd.DataFrame({"a": rows[:, 0], "b": rows[:, 1], "y": rows[:, 2] > 0})
    assert (
        gdanim.sweep("adam", "hidden=2,3,4", data=table, model="mlp", steps=2).history.hidden.nunique() == 3
    )


def test_progress_is_shown_again_while_one_long_call_reports_nothing():
    shown, repeated = [], threading.Event()

    def show(*report):
        shown.append(report)
        if shown.count(("Reading", 2, 9)) == 2:
            repeated.set()

    threads = threading.active_count()
    with ticking(show) as report:
        report("Reading", 1, 9)
        assert ("Reading", 1, 9) in shown  # a new stage shows at once
        report("Reading", 2, 9)
        assert repeated.wait(60)
    assert threading.active_count() == threads

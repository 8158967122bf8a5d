"""The numbers of lasso, and of ridge with --degree and --holdout, against scikit-learn."""

import os

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Lasso, Ridge
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

import gdanim


def table(seed, rows, features, shared=0.0):
    random = np.random.RandomState(seed)
    x = random.randn(rows, features) + shared * random.randn(rows, 1)
    y = x @ (random.randn(features) * (random.rand(features) < 0.6)) + random.randn(rows) + 3
    return x * random.uniform(0.3, 5, features) + random.uniform(-9, 9, features), y


def weights_of(history):
    return history.filter(regex=r"^w\d").to_numpy()


def lasso_fit(x, y, penalty):
    return Lasso(penalty, tol=1e-14, max_iter=1_000_000).fit(x, y)


def assert_matches(x, y, scale=True, every=37, **options):
    history = gdanim.lasso(data=(x, y), scale=scale, **options).history.iloc[::every]
    unit = x.std(0) if scale else 1
    for w, row in zip(weights_of(history), history.to_dict("records"), strict=True):
        fit = lasso_fit(x / unit, y, row["lambda"])
        np.testing.assert_allclose([*w, row["b"]], [*fit.coef_ / unit, fit.intercept_], rtol=0, atol=1e-6)
        kept = np.abs(fit.coef_) > 1e-12  # descent leaves rounding error on a twin
        assert (w != 0).tolist() == kept.tolist() and row["nonzero"] == kept.sum()


@pytest.mark.parametrize("seed", range(int(os.environ.get("GDANIM_FUZZ", 12))))
def test_random_tables_match_with_the_same_zeros(seed):
    rows, features, shared = [(40, 6, 0), (12, 25, 0), (60, 8, 6), (9, 1, 0)][seed % 4]
    assert_matches(*table(seed, rows, features, shared), scale=seed % 3 > 0)


def test_a_feature_that_is_a_mix_of_others():
    x, y = table(1, 30, 4)
    assert_matches(np.c_[x, x[:, 0] - 2 * x[:, 1]], y, lambda_=(0.005, 3))


@pytest.mark.parametrize("columns", [[0, 0, 1, 2], [0, 1, 2, 0], [1, 0, 1, 2, 0, 1]])
def test_duplicate_columns_split_their_weight_as_coordinate_descent_does(columns):
    x, y = table(3, 30, 3, 1)
    assert_matches(x[:, columns] * np.resize([1, -2, 3], len(columns)), y, lambda_=(0.003, 3))


def test_features_that_enter_together():
    x = np.array([[a, b, c] for a in (-1.0, 1) for b in (-1, 1) for c in (-1, 1)])
    history = gdanim.lasso(data=(x, x @ [1, -1, 1])).history
    expected = np.outer((1 - history["lambda"]).clip(lower=0), [1, -1, 1])
    np.testing.assert_allclose(weights_of(history), expected, atol=1e-12)
    assert set(history["nonzero"]) == {0, 3}


@pytest.mark.parametrize("shape", [(300, 120), (50, 200)])
def test_a_long_path_meets_the_conditions_for_a_minimum(shape):
    x, y = table(0, *shape, 1)
    history = gdanim.lasso(data=(x, y)).history
    w, penalties = weights_of(history), history[["lambda"]].to_numpy()
    pull = (y - w @ x.T - history[["b"]].to_numpy()) @ (x / x.std(0)) / len(y) / penalties
    assert np.abs(pull).max() < 1 + 1e-5
    np.testing.assert_allclose(pull[w != 0], np.sign(w[w != 0]), atol=1e-5)


def test_the_default_range_runs_from_every_weight_to_none_and_zero_is_least_squares():
    x, y = table(0, 40, 5)
    history = gdanim.lasso(data=(x, y)).history
    assert list(history) == ["lambda", "w1", "w2", "w3", "w4", "w5", "b", "nonzero"]
    assert (history["nonzero"][:40] == 5).all() and 1 <= (history["nonzero"] == 0).sum() < 30
    at_zero = gdanim.lasso(data=(x, y), lambda_=0).history.iloc[0, 1:-1]
    np.testing.assert_allclose(at_zero, np.linalg.lstsq(np.c_[x, np.ones(40)], y)[0], atol=1e-9)


@pytest.mark.parametrize("command", ["ridge", "lasso"])
@pytest.mark.parametrize(("features", "degree"), [(1, 5), (2, 2), (3, 1)])
def test_degree_and_holdout(command, features, degree):
    x, y = table(4, 60, features)
    held = np.isin(np.arange(60), np.random.RandomState(1).permutation(60)[:15])
    history = getattr(gdanim, command)(data=(x, y), degree=degree, holdout=0.25, lambda_=(0.003, 1)).history
    assert list(history)[-1] == "test_loss"
    powers = PolynomialFeatures(degree, include_bias=False)
    terms = powers.fit_transform(StandardScaler().fit(x[~held]).transform(x))
    terms = StandardScaler().fit(terms[~held]).transform(terms)
    for w, row in zip(weights_of(history)[::100], history[::100].to_dict("records"), strict=True):
        rows = terms[~held], y[~held]
        fit = lasso_fit(*rows, row["lambda"]) if command == "lasso" else Ridge(row["lambda"]).fit(*rows)
        predicted = fit.predict(terms)
        np.testing.assert_allclose(powers.transform(x) @ w + row["b"], predicted, atol=1e-6)
        assert row["test_loss"] == pytest.approx(np.square(predicted - y)[held].mean() / 2)
        assert command == "ridge" or row["nonzero"] == np.count_nonzero(fit.coef_)


@pytest.mark.parametrize("command", ["ridge", "lasso"])
def test_a_second_run_replaces_the_csv(command):
    for options in ({"holdout": 0.3}, {"lambda_": 9}, {"lambda_": 0.5}):
        getattr(gdanim, command)(**options).save("a.csv")
    assert pd.read_csv("a.csv")["lambda"].tolist() == [0.5]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"view": "3d"}, "--view does not apply to lasso"),
        ({"orbit": 30}, "--orbit does not apply to lasso"),
        ({"explain": True}, "--explain does not apply to lasso"),
        ({"panels": "eigenvalues"}, "--panels takes"),
        ({"data": "wide", "panels": "constraint"}, "exactly two features"),
        ({"data": "wide", "degree": 3}, "limit is 1,000 polynomial terms"),
    ],
)
def test_what_does_not_apply_is_refused(options, words):
    with pytest.raises(gdanim.UsageError, match=words):
        gdanim.lasso(**options).save("a.png")

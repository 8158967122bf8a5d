"""What is timed, and the tables that it is timed on."""

import numpy as np
import pandas as pd

FIVE = "gd momentum adagrad rmsprop adam"
TEN = f"{FIVE} sgd msgd nesterov adadelta adamw"
METHODS = "newton trust cg bfgs lbfgs coordinate ista fista"

# A command with its runs, its options, and the most that it may take as a multiple of the default clip.
SCENES = [
    ("render sgd", {}, None),
    ("render gd", {}, 2),
    ("render msgd", {"theme": "dark"}, 2),
    ("render sgd", {"panels": "data"}, 2),
    ("render sgd", {"panels": "landscape"}, 2),
    ("render sgd", {"panels": "loss"}, 2),
    ("render sgd", {"view": "3d"}, 2),
    ("render sgd", {"classes": "all"}, 2),
    ("render sgd", {"data": "line"}, 2),
    ("render sgd", {"data": "wave"}, 2),
    ("render sgd", {"data": "longley"}, 2),
    ("render msgd", {"data": "circles", "degree": 4, "holdout": 0.3}, 2),
    ("render sgd", {"data": "spiral"}, 2),
    ("render adam", {"data": "spiral"}, 2),
    ("render adam", {"data": "spiral", "panels": "network,loss"}, 2.5),
    ("render adam", {"explain": True, "steps": 300}, 1.5),
    ("render gd", {"surface": "parabola", "explain": True}, 1.5),
    ("render adam", {"surface": "himmelblau", "starts": 100}, 2),
    ("render adam", {"surface": "sin(3x)cos(2y)+x^2/9", "view": "3d"}, 2),
    ("compare gd sgd msgd", {}, 1.5),
    (f"compare {FIVE}", {"surface": "beale"}, 1.5),
    (f"compare {FIVE}", {"surface": "beale", "view": "3d"}, 1.5),
    (f"compare {TEN}", {"surface": "rosenbrock"}, 2),
    (f"compare {TEN}", {"data": "spiral"}, 2),
    ("compare gd:l2=0 gd:l2=0.5", {"data": "collinear", "starts": 5}, 2),
    ("compare gd momentum", {"surface": "beale", "orbit": 90}, None),
    *(
        (f"render {name}", problem, 2)
        for name in METHODS.split()
        for problem in ({"surface": "rosenbrock"}, {"data": "spiral"})
    ),
    ("sweep gd lr=0.01..0.55", {"surface": "ravine"}, 2),
    ("sweep adam beta1=0..0.99", {"surface": "rosenbrock", "view": "3d"}, 2),
    ("sweep sgd lr=0.001..10", {}, 2),
    ("sweep gd l2=0.0001..10", {"data": "wide", "holdout": 0.3}, 2),
    ("sweep newton degree=1..12", {"data": "wave", "holdout": 0.5}, 2),
    ("sweep adam lr=0.0001..1", {"data": "spiral"}, 5),
    ("ridge", {}, 1.5),
    ("ridge", {"data": "wide", "view": "3d"}, 2),
    ("ridge", {"data": "wave", "degree": 12, "holdout": 0.5}, 2),
    ("lasso", {}, 2),
    ("lasso", {"data": "wide"}, 2),
    ("lasso", {"data": "wave", "degree": 12, "holdout": 0.5}, 2),
    *(
        ("render sgd", {"out": f"a.{suffix}"}, 2)
        for suffix in ("gif", "webm", "html", "png", "svg", "pdf", "csv")
    ),
    ("render sgd", {"out": "a.gif", "max_size": "1MB"}, 2),
    *((f"render {name}", {"data": "1000000x2.csv"}, 4) for name in ("gd", "sgd", "msgd")),
    ("render msgd", {"data": "1000000x2.csv", "out": "a.csv"}, None),
    ("render adam", {"data": "1000000x2.csv", "model": "mlp"}, None),
    ("compare gd sgd msgd", {"data": "1000000x2.csv"}, None),
    ("ridge", {"data": "10000x200.csv", "target": "x0", "features": ",".join(map(str, range(2, 201)))}, None),
    ("lasso", {"data": "1000000x2.csv", "target": "x0", "features": "all"}, 4),
    ("lasso", {"data": "2000x999.csv", "target": "x0", "features": "all"}, None),
    ("render msgd", {"data": "100000x2.xlsx"}, None),
]

# Each step is about ten times the input of the one before.
GROWTH = {
    "rows": [("render msgd", {"data": f"{10**power}x2.csv"}) for power in range(2, 7)],
    "features": [("render msgd", {"data": f"10000x{count}.csv"}) for count in (2, 20, 200)],
    "steps": [("render sgd", {"steps": 10**power}) for power in range(1, 7)],
    "pixels": [("render sgd", {"size": size}) for size in ("500x350", "1280x720", "3840x2160")],
    "frames": [("render sgd", {"duration": seconds}) for seconds in (1.2, 12, 120)],
}

MOTION = [
    ("msgd", {"data": "line"}),
    ("adam", {"surface": "bowl", "steps": 2000}),
    ("gd", {"surface": "x^4 + 3y^2", "steps": 10}),
    ("nesterov", {"surface": "himmelblau", "steps": 40}),
    ("rmsprop", {"surface": "beale", "steps": 150}),
    ("momentum", {"surface": "bowl", "steps": 250}),
    ("adagrad", {"data": "blobs", "steps": 1000}),
    ("adam", {"data": "moons", "steps": 10_000}),
    ("sgd", {"data": "longley", "steps": 100_000}),
    ("gd", {"surface": "rosenbrock", "steps": 100_000}),
]

PAST_LIMITS = {
    "file size": "render gd --data huge.csv",
    "rows": "render gd --data long.csv",
    "columns": "render gd --data 10x1500.csv",
    "cells": "render gd --data dense.csv",
    "steps": "render sgd --epochs 1000000",
    "runs": f"compare {TEN} gd:lr=1",
    "frames": "render gd --duration 3000",
    "picture size": "render gd --size 20000x20000",
    "model size": "render gd --model mlp --hidden 1000,1000",
    "formula size": "render gd --surface " + "x+" * 5000 + "x",
}


def make_table(path):
    """ROWSxFEATURES is two overlapping classes, with features of unlike scales and offsets."""
    if path.stem == "huge":
        with path.open("wb") as file:
            file.truncate(3 * 10**9)
    elif path.stem in ("long", "dense"):
        columns, rows = (10, 6_000_000) if path.stem == "long" else (100, 1_000_000)
        path.write_bytes((b"1.5," * (columns - 1) + b"2\n") * rows)
    else:
        rows, features = map(int, path.stem.split("x"))
        random = np.random.RandomState(rows + features)
        x = random.randn(rows, features)
        kind = np.where(x @ random.randn(features) + random.logistic(size=rows) > 0, "yes", "no")
        x = x * 10 ** random.uniform(-1, 3, features) + random.uniform(-50, 50, features)
        frame = pd.DataFrame(x).add_prefix("x").assign(kind=kind)
        (frame.to_excel if path.suffix == ".xlsx" else frame.to_csv)(path, index=False)

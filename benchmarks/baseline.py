"""What gdanim is timed against: 300 frames of SGD on iris, by three stock matplotlib recipes.

save      FuncAnimation.save with its ffmpeg writer
parallel  the parallel-matplotlib-animation package, on every core
blit      a blitting loop written by hand, piped to x264 veryfast
"""

import argparse
import multiprocessing
import os
from collections.abc import Callable
from pathlib import Path

os.environ["MPLBACKEND"] = "Agg"

import imageio_ffmpeg
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.animation import FuncAnimation
from matplotlib.artist import Artist
from matplotlib.figure import Figure

STEPS, FPS = 300, 25
Update = Callable[[int], list[Artist]]

iris = pd.read_csv(Path(__file__).parent.parent / "src" / "gdanim" / "data" / "iris.csv")[:100]
X = np.c_[iris[["PetalWidth", "PetalLength"]], np.ones(100)]
Y = (iris["Name"] == "Iris-setosa").to_numpy(float)


def sigmoid(z: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-z))


def loss(thetas: np.ndarray) -> np.ndarray:
    z = thetas @ X.T
    return (np.logaddexp(0, z) - Y * z).mean(-1)


def train() -> tuple[np.ndarray, np.ndarray]:
    rows = np.resize(np.random.RandomState(1).permutation(100), STEPS)
    theta, path = np.zeros(3), []
    for row in rows:
        theta = theta - 0.1 * (sigmoid(X[row] @ theta) - Y[row]) * X[row]
        path.append(theta)
    return np.array(path), rows


def build(width: int, height: int) -> tuple[Figure, Update]:
    path, rows = train()
    losses = loss(path)
    dpi = height / 7.2
    figure = plt.figure(figsize=((width + 0.01) / dpi, (height + 0.01) / dpi), dpi=dpi)
    figure.suptitle("Stochastic gradient descent", size=20)
    data = figure.add_axes((0.055, 0.17, 0.47, 0.645), xlabel="PetalWidth", ylabel="PetalLength")
    land = figure.add_axes((0.6, 0.545, 0.375, 0.27), title="Loss landscape")
    curve = figure.add_axes((0.6, 0.17, 0.375, 0.26), xlim=(0, STEPS), ylim=(0, 0.75), xlabel="step")

    gx, gy = np.meshgrid(np.linspace(0, 2, 100), np.linspace(0.5, 5.5, 100))
    shade = data.imshow(
        gx,
        extent=(0, 2, 0.5, 5.5),
        origin="lower",
        aspect="auto",
        cmap="coolwarm",
        vmin=-0.5,
        vmax=1.5,
        interpolation="bilinear",
    )
    points = [data.plot(*X[k == Y, :2].T, "os"[k], mec="w", ms=8)[0] for k in (0, 1)]
    (boundary,) = data.plot([], [], "k")
    (ring,) = data.plot([], [], "o", mfc="none", ms=18)
    data.set(xlim=(0, 2), ylim=(0.5, 5.5))

    centre = path.mean(0)
    plane = np.linalg.svd(path - centre, full_matrices=False)[2][:2]
    flat = (path - centre) @ plane.T
    u, v = np.meshgrid(np.linspace(-2.5, 2.5, 80), np.linspace(-0.6, 0.6, 60))
    land.contourf(u, v, loss(centre + np.stack([u, v], -1) @ plane), 15, cmap="Greys")
    (trail,) = land.plot([], [])
    (history,) = curve.plot([], [])
    readout = data.text(0, -0.2, "", family="monospace", size=14, transform=data.transAxes)

    def update(k: int) -> list[Artist]:
        w1, w2, b = path[k]
        p = sigmoid(X @ path[k])
        shade.set_data(sigmoid(gx * w1 + gy * w2 + b))
        boundary.set_data([0, 2], [-b / w2, -(b + 2 * w1) / w2])
        ring.set_data(*X[[rows[k]], :2].T)
        trail.set_data(*flat[: k + 1].T)
        history.set_data(np.arange(k + 1), losses[: k + 1])
        readout.set_text(
            f"step {k + 1:3d}/{STEPS}  w = [{w1:5.2f}, {w2:5.2f}]  b = {b:4.2f}  "
            f"loss {losses[k]:.3f}  error {abs(Y - p).mean():.3f}"
        )
        return [shade, *points, boundary, ring, trail, history, readout]

    return figure, update


def save(out: str, width: int, height: int) -> None:
    plt.rcParams["animation.ffmpeg_path"] = imageio_ffmpeg.get_ffmpeg_exe()
    figure, update = build(width, height)
    FuncAnimation(figure, update, frames=STEPS).save(out, fps=FPS, writer="ffmpeg")


def parallel(out: str, width: int, height: int) -> None:
    from parallel_animate import Animator

    class Descent(Animator):
        def setup(self) -> Figure:
            figure, self.seek = build(width, height)
            return figure

        def update(self, frame_idx: int, params: int) -> None:
            self.seek(params)

    multiprocessing.set_start_method("fork")  # a local class cannot be sent to a fresh process
    Descent().make_video(out, list(range(STEPS)), fps=FPS, disable_progress_bar=True)


def blit(out: str, width: int, height: int) -> None:
    figure, update = build(width, height)
    for artist in update(0):
        artist.set_animated(True)
    figure.canvas.draw()
    background = figure.canvas.copy_from_bbox(figure.bbox)
    video = imageio_ffmpeg.write_frames(
        out,
        (width, height),
        pix_fmt_in="rgba",
        fps=FPS,
        codec="libx264",
        quality=None,
        macro_block_size=2,
        output_params=["-preset", "veryfast"],
    )
    video.send(None)
    for k in range(STEPS):
        figure.canvas.restore_region(background)
        for artist in update(k):
            figure.draw_artist(artist)
        video.send(figure.canvas.buffer_rgba())
    video.close()


if __name__ == "__main__":
    recipes = {recipe.__name__: recipe for recipe in (save, parallel, blit)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("recipe", choices=recipes)
    parser.add_argument("out")
    parser.add_argument("--size", default="1280x720")
    args = parser.parse_args()
    recipes[args.recipe](args.out, *map(int, args.size.split("x")))

"""The stock way to circle a loss surface: mplot3d and FuncAnimation.save. 300 frames at 1280x720.

python baseline_orbit.py OUT.mp4
"""

import sys

import imageio_ffmpeg
import matplotlib
import numpy as np
from matplotlib import pyplot
from matplotlib.animation import FuncAnimation

matplotlib.use("agg")
matplotlib.rcParams["animation.ffmpeg_path"] = imageio_ffmpeg.get_ffmpeg_exe()

FRAMES = 300


def beale(x, y):
    return (1.5 - x + x * y) ** 2 + (2.25 - x + x * y**2) ** 2 + (2.625 - x + x * y**3) ** 2


def descend(rate, momentum):
    point, velocity, path = np.array([1.0, 1.5]), 0, []
    for _ in range(FRAMES):
        path.append(point)
        gradient = np.array([beale(*(point + 1e-20j * axis)).imag / 1e-20 for axis in np.eye(2)])
        velocity = momentum * velocity + gradient
        point = point - rate * velocity
    return np.array(path)


paths = [descend(0.01, 0), descend(0.002, 0.9)]
figure = pyplot.figure(figsize=(12.8, 7.2), dpi=100)
relief = figure.add_axes((0, 0, 0.62, 1), projection="3d", computed_zorder=False)
curve = figure.add_axes((0.7, 0.1, 0.27, 0.8), yscale="log", xlim=(0, FRAMES), ylim=(1e-4, 50))
x, y = np.meshgrid(np.linspace(-1, 4.4, 65), np.linspace(-1.6, 2, 65))
relief.plot_surface(x, y, np.log1p(beale(x, y)), rcount=64, ccount=64, cmap="YlGnBu")
lines = [(relief.plot([], [], [])[0], curve.plot([], [])[0]) for _ in paths]


def update(frame):
    relief.view_init(36, -110 + 90 * frame / FRAMES)
    for path, (trail, loss) in zip(paths, lines, strict=True):
        seen = path[: frame + 1].T
        trail.set_data_3d(*seen, np.log1p(beale(*seen)))
        loss.set_data(range(frame + 1), beale(*seen))


FuncAnimation(figure, update, FRAMES).save(sys.argv[1], fps=25)

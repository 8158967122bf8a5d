"""Converting only what has changed gives what converting everything would."""

import subprocess

import imageio_ffmpeg
import numpy as np
import pytest

from gdanim.output.yuv import Nv12
from gdanim.spec.values import Size

# ITU-R BT.709 in the video range, as it is usually printed.
MATRIX = np.array([[0.18259, 0.61423, 0.06201], [-0.10064, -0.33857, 0.43922], [0.43922, -0.39894, -0.04027]])


def converted(frame):
    height, width = frame.shape[:2]
    even = np.pad(frame[..., :3], ((0, height % 2), (0, width % 2), (0, 0)), "edge")
    yuv = even @ MATRIX.T + (16, 128, 128)
    chroma = yuv[..., 1:].reshape(len(yuv) // 2, 2, -1, 2, 2).mean((1, 3))
    return np.vstack([yuv[..., 0], chroma.reshape(len(chroma), -1)])


@pytest.mark.parametrize(("width", "height"), [(320, 240), (36, 10), (34, 12), (33, 11), (47, 20), (48, 21)])
def test_each_frame_is_right_whatever_came_before(width, height):
    random, nv12 = np.random.default_rng(width), Nv12(Size(width, height))
    frame = np.zeros((height, width, 4), np.uint8) + np.uint8([0, 0, 0, 255])
    for changes in (0, 1, 0, 7, 3 * width * height, 1, 1, 40):
        rows, columns, channels = (random.integers(side, size=changes) for side in (height, width, 3))
        frame[rows, columns, channels] = random.integers(256, size=changes)
        assert np.abs(np.asarray(nv12.of(frame.data)) - converted(frame)).max() < 0.53


def test_ffmpeg_reads_the_colours_back():
    colours = np.random.default_rng(0).integers(256, size=(4, 6, 3), dtype=np.uint8)
    colours[0, :2] = (255, 255, 255), (0, 0, 0)
    frame = np.dstack([colours, np.full((4, 6), 255, np.uint8)]).repeat(8, 0).repeat(8, 1)
    source = "-v error -f rawvideo -pix_fmt nv12 -s 48x32 -i -"
    to_rgb = "-vf scale=in_color_matrix=bt709:in_range=tv:flags=accurate_rnd+full_chroma_int,format=rgb24"
    command = [imageio_ffmpeg.get_ffmpeg_exe(), *f"{source} {to_rgb} -f rawvideo -".split()]
    done = subprocess.run(command, input=bytes(Nv12(Size(48, 32)).of(frame.data)), capture_output=True)
    found = np.frombuffer(done.stdout, np.uint8).reshape(32, 48, 3)[4::8, 4::8]
    assert np.abs(found.astype(int) - colours).max() <= 2

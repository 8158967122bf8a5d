"""Calls from several threads behave as when they are made in turn."""

import logging
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Barrier

import matplotlib
import pytest
from helpers import QUICK
from threadpoolctl import threadpool_info, threadpool_limits

import gdanim

OPTIMISERS = ["gd", "sgd", "momentum", "adam"]


def process_state():
    return (
        dict(dict.items(matplotlib.rcParams)),  # reading the backend in the usual way would choose one
        [library["num_threads"] for library in threadpool_info()],
        list(warnings.filters),
        logging.getLogger("matplotlib.font_manager").level,
    )


def still(optimiser):
    return gdanim.render(optimiser, **QUICK).save(f"{optimiser}.png").read_bytes()


def animation(optimiser):
    clip = gdanim.render(optimiser, **QUICK | {"duration": 0.12})
    clip.animation.save(f"{optimiser}.gif", writer="pillow")
    return Path(f"{optimiser}.gif").read_bytes()


@pytest.mark.parametrize("draw", [still, animation])
def test_four_threads(draw):
    together = Barrier(len(OPTIMISERS))

    def draw_with_the_others(optimiser):
        together.wait()
        return draw(optimiser)

    own_settings = {"font.size": 31, "lines.linewidth": 9, "savefig.bbox": "tight"}
    with matplotlib.rc_context(own_settings), threadpool_limits(2, "blas"):
        in_turn = list(map(draw, OPTIMISERS))
        before = process_state()
        with ThreadPoolExecutor(len(OPTIMISERS)) as pool:
            at_once = list(pool.map(draw_with_the_others, OPTIMISERS))
        assert process_state() == before
    assert at_once == in_turn and len(set(in_turn)) == len(OPTIMISERS)

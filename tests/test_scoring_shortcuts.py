"""Scoring takes short cuts where it would be slow. They must give what the long way does."""

import numpy as np
import pytest

from gdanim.problems.network import Network
from gdanim.training.trajectory import steady_rise


@pytest.mark.parametrize("scale", [1e-9, 1, 30, 1e6])
def test_a_tanh_unit_gives_tanh_at_any_size_of_input(scale):
    x = scale * np.random.default_rng(0).normal(size=(1, 5000))
    before = x.copy()
    outputs = Network((1, 1, 1), "linear").outputs(np.array([[1.0, 0, 1, 0]]), x)
    assert np.abs(outputs[0] - np.tanh(x)).max() <= 5e-16 and (x == before).all()


def test_a_rise_that_few_losses_show_by_chance_is_cleared_by_a_few_more():
    steps, asked = np.arange(2001), []
    losses = steps + 1000.0 * (steps % 125 > 0) * np.random.default_rng(0).random(2001)
    losses[1999] = 1999

    def losses_at(picked):
        asked.extend(picked)
        return losses[picked]

    assert steady_rise(steps, losses_at, 250) is None and 8 < len(asked) < 30
    risen, values = steady_rise(steps, lambda picked: picked**2.0, 250)
    assert len(risen) > 250 and (values == risen**2).all()

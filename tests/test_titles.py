import pytest

import gdanim
from gdanim.draw.scenes.wording import title


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "Batch gradient descent"),
        ({"surface": "bowl"}, "Gradient descent"),
        ({"surface": "bowl", "constraint": "ball:1"}, "Gradient descent: projected on to a set"),
    ],
)
def test_only_a_constrained_run_is_called_projected(options, expected):
    assert title(gdanim.render("gd", steps=3, **options)._result.recording()) == expected

"""What the pictures of `sweep`, `ridge` and `lasso` share: a line that tells the story, and panels."""

from collections.abc import Sequence

from gdanim.draw.kit.arrange import arrange
from gdanim.draw.kit.captions import add_lines
from gdanim.draw.kit.live_text import cells
from gdanim.draw.kit.page import Page, Seek
from gdanim.draw.panels import draw_panel
from gdanim.draw.scenes.opening import check_renames
from gdanim.languages import say
from gdanim.recording.swept import Swept
from gdanim.spec.panels import Panel
from gdanim.spec.settings import Spec

# Whether a larger value frees the model to fit its rows, or holds it back.
FREES = dict.fromkeys(("degree", "hidden", "steps", "epochs"), True) | dict.fromkeys(
    ("l1", "l2", "weight_decay", "lambda_"), False
)
NEAR_BEST = 1.2  # times the lowest test loss


def fitting_story(swept: Swept, position: int) -> str:
    """Under- or overfitting, where rows are held out to tell."""
    best = swept.best
    if "test_loss" not in swept.losses or swept.option not in FREES or best is None:
        return ""
    if position == best:
        return say("The lowest test loss: the best fit to rows it has not seen.")
    if swept.losses["test_loss"][position] <= NEAR_BEST * swept.losses["test_loss"][best]:
        return say("The test loss is close to its lowest.")
    if (swept.values[position] > swept.values[best]) == FREES[swept.option]:
        return say("Overfitting: it follows the noise of the training rows.")
    return say("Underfitting: it is held back, and misses some of the pattern.")


def add_stories(page: Page, stories: Sequence[str]) -> list[Seek]:
    """A line under the title, with a story for each value."""
    if not any(stories):
        return []
    longest = max(map(cells, stories))
    return [add_lines(page, [page.theme.accent], longest, lambda at: [stories[at.tick]], headline=True)]


def add_panels(page: Page, panels: Sequence[Panel], swept: Swept, spec: Spec) -> list[Seek]:
    boxes = arrange(page.free, True, len(panels) - 1, 1)
    if [panel.name for panel in panels[1:]] == ["outcome", "loss"] and boxes[1].left == boxes[2].left:
        extra = 0.18 * boxes[1].height  # it has the longer key, and more to say
        boxes[1:] = boxes[1].inset(bottom=-extra), boxes[2].inset(top=extra)
    seeks = []
    for panel, cell in zip(panels, boxes, strict=True):
        seeks += draw_panel(panel, page, cell, swept, spec)
    check_renames(page, spec)
    return seeks

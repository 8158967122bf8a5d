"""The picture of the lasso."""

import numpy as np

from gdanim.draw.kit.live_text import cells
from gdanim.draw.kit.scene import Scene
from gdanim.draw.panels.sweep.dial import Dial
from gdanim.draw.scenes.penalised import add_numbers, chosen_panels, fitting_panels, headed_page
from gdanim.draw.scenes.swept import add_panels, add_stories, fitting_story
from gdanim.languages import say
from gdanim.phrases import listing
from gdanim.recording.penalised import LassoRecording
from gdanim.spec.settings import Spec
from gdanim.timeline import swept_timeline

LONGEST_NAME = 16


def _name(lasso: LassoRecording, term: int) -> str:
    """The CSV's name stands in for one that the story's line cannot hold."""
    name = lasso.terms[term]
    fits = cells(name) <= LONGEST_NAME and name.isprintable()
    # Scripts whose letters join or run backwards cannot be set cell by cell.
    fits = fits and all(c < "Ԁ" or "⁰" <= c <= "₉" or cells(c) == 2 for c in name)
    return name if fits else say("feature {number}", number=term + 1)


def _story(lasso: LassoRecording, position: int, on_diamond: bool) -> str:
    kept, penalty = lasso.weights[position] != 0, lasso.values[position]
    if not kept.any():
        return say("Every weight is zero: the model predicts the mean.")
    if on_diamond:
        (first, shared), (_, second) = lasso.gram
        if np.allclose([second, abs(shared)], first, rtol=1e-12, atol=0):
            return say("The features are twins: the contour lies along an edge, and all of it ties.")
        if kept.all():
            return say("The contour touches an edge of the diamond: both weights shrink.")
        name = _name(lasso, int(kept.argmin()))
        return say("It touches a corner: the weight of {name} is exactly zero.", name=name)
    if kept.all():
        return say("λ shrinks the weights, but none is zero yet.")
    if kept.sum() == 1:
        remain = say("Only {name} remains.", name=_name(lasso, int(kept.argmax())))
    elif kept.sum() <= 3:
        names = listing(_name(lasso, int(term)) for term in np.flatnonzero(kept))
        remain = say("Only {names} remain.", names=names)
    else:
        remain = say("{count} of {total} weights remain.", count=kept.sum(), total=len(kept))
    gone = next((term for term in lasso.survivors if lasso.exits[term] <= penalty), None)
    if gone is None:
        return remain
    return say("{remain} The latest to hit zero: {name}.", remain=remain, name=_name(lasso, gone))


def build(lasso: LassoRecording, spec: Spec) -> Scene:
    title = say("Lasso: an L1 term sets weights to exactly zero") if spec.title is None else spec.title
    page, dial = headed_page(lasso, spec, title), Dial(lasso)
    usual = ["constraint", "coefficients"] if len(lasso.terms) == 2 else ["coefficients", "nonzero"]
    panels = chosen_panels("lasso", lasso, spec, fitting_panels(lasso, "nonzero") or usual)
    shown = [panel.name for panel in panels]
    stories = [
        ("outcome" in shown and fitting_story(lasso, at)) or _story(lasso, at, "constraint" in shown)
        for at in range(len(lasso.values))
    ]
    total = len(lasso.terms)
    counts = [say("{count} of {total}", count=count, total=total) for count in lasso.table["nonzero"]]
    seeks = [add_numbers(page, lasso, dial, (say("non-zero"), counts)), *add_stories(page, stories)]
    seeks += add_panels(page, panels, lasso, spec)
    return Scene(page, title, seeks, swept_timeline(lasso, spec), spec.fps, dial.describe, dial.name)

"""The picture of the lasso."""

import numpy as np

from gdanim.draw.kit.digits import padded
from gdanim.draw.kit.scene import Scene
from gdanim.draw.panels.sweep.dial import Dial
from gdanim.draw.scenes.penalised import add_numbers, chosen_panels, fitting_panels, headed_page
from gdanim.draw.scenes.swept import add_panels, add_stories, fitting_story
from gdanim.phrases import listing
from gdanim.recording.penalised import LassoRecording
from gdanim.spec.settings import Spec
from gdanim.timeline import swept_timeline

LONGEST_NAME = 16


def _name(lasso: LassoRecording, term: int) -> str:
    """The CSV's name stands in for one that the story's font or its line cannot hold."""
    name = lasso.terms[term]
    fits = len(name) <= LONGEST_NAME and name.isprintable() and all(c < "Ԁ" or "⁰" <= c <= "₉" for c in name)
    return name if fits else f"feature {term + 1}"


def _story(lasso: LassoRecording, position: int, on_diamond: bool) -> str:
    kept, penalty = lasso.weights[position] != 0, lasso.values[position]
    if not kept.any():
        return "Every weight is zero: the model predicts the mean."
    if on_diamond:
        (first, shared), (_, second) = lasso.gram
        if np.allclose([second, abs(shared)], first, rtol=1e-12, atol=0):
            return "The features are twins: the contour lies along an edge, and all of it ties."
        if kept.all():
            return "The contour touches an edge of the diamond: both weights shrink."
        return f"It touches a corner: the weight of {_name(lasso, int(kept.argmin()))} is exactly zero."
    if kept.all():
        return "λ shrinks the weights, but none is zero yet."
    if kept.sum() == 1:
        remain = f"Only {_name(lasso, int(kept.argmax()))} remains"
    elif kept.sum() <= 3:
        remain = f"Only {listing(_name(lasso, int(term)) for term in np.flatnonzero(kept))} remain"
    else:
        remain = f"{kept.sum()} of {len(kept)} weights remain"
    gone = next((term for term in lasso.survivors if lasso.exits[term] <= penalty), None)
    return f"{remain}." if gone is None else f"{remain}. The latest to hit zero: {_name(lasso, gone)}."


def build(lasso: LassoRecording, spec: Spec) -> Scene:
    title = "Lasso: an L1 term sets weights to exactly zero" if spec.title is None else spec.title
    page, dial = headed_page(lasso, spec, title), Dial(lasso)
    usual = ["constraint", "coefficients"] if len(lasso.terms) == 2 else ["coefficients", "nonzero"]
    panels = chosen_panels("lasso", lasso, spec, fitting_panels(lasso, "nonzero") or usual)
    shown = [panel.name for panel in panels]
    stories = [
        ("outcome" in shown and fitting_story(lasso, at)) or _story(lasso, at, "constraint" in shown)
        for at in range(len(lasso.values))
    ]
    counts = padded([f"{count} of {len(lasso.terms)}" for count in lasso.table["nonzero"]])
    seeks = [add_numbers(page, lasso, dial, ("non-zero", counts)), *add_stories(page, stories)]
    seeks += add_panels(page, panels, lasso, spec)
    return Scene(page, title, seeks, swept_timeline(lasso, spec), spec.fps, dial.describe)

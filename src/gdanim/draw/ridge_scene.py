"""The picture of a ridge Sweep."""

import numpy as np

from gdanim.draw.captions import Field, add_header, add_lines, add_readout
from gdanim.draw.digits import padded, readings, short, signed, vector_readings
from gdanim.draw.layout import arrange
from gdanim.draw.page import Page, Seek
from gdanim.draw.panels.coefficients import coefficients_panel
from gdanim.draw.panels.eigenvalues import eigenvalues_panel
from gdanim.draw.panels.valley import valley_panel
from gdanim.draw.scene import Scene, frame_times
from gdanim.maths.ridge import Sweep
from gdanim.phrases import counted
from gdanim.spec.job import RIDGE_PANELS
from gdanim.spec.settings import Spec

PANELS = {"landscape": valley_panel, "eigenvalues": eigenvalues_panel, "coefficients": coefficients_panel}
OPENING_PAUSE = 0.14  # of the duration: λ = 0 is the point of the clip, and needs time to be read


def _story(sweep: Sweep, time: int) -> str:
    condition, penalty = sweep.table["condition"][time], sweep.lambdas[time]
    if condition == np.inf:
        return "An eigenvalue is 0, so XᵀX has no inverse: there is no unique solution."
    if condition > 300:
        return "One solution, but the valley is nearly flat: it swings with the data."
    if penalty == 0 or penalty < sweep.ridge.gammas[-1] / 10:
        return "λ is small beside every eigenvalue: this is still least squares."
    if penalty < sweep.ridge.gammas[0] / 8:
        return "λ lifts the small eigenvalues: the valley closes, and resamples agree."
    return "A round bowl and a steady solution, at a price: the weights shrink."


def _add_formula(page: Page, sweep: Sweep) -> Seek:
    gammas = sweep.ridge.gammas

    def lines(time: int) -> list[str]:
        penalty, texts = sweep.lambdas[time], ["w = (XᵀX + λI)⁻¹Xᵀy = P diag(1/(γ + λ)) PᵀXᵀy"]
        for name, gamma in (("largest ", gammas[0]), ("smallest", gammas[-1])):
            inverse = short(1 / (gamma + penalty)) if gamma + penalty else "undefined"
            texts.append(f"{name} γ: 1/({short(gamma):>8} + {short(penalty):>8}) = {inverse}")
        return texts

    return add_lines(page, [page.theme.ink] * 3, 50, lines)


def _fields(sweep: Sweep) -> list[Field]:
    table = dict(sweep.table)
    penalties, conditions = (padded(list(map(short, table.pop(name)))) for name in ("lambda", "condition"))
    bias = readings(table.pop("b").round(12))
    weights = vector_readings(list(table.values()))
    if sweep.table["condition"][0] == np.inf:
        weights = padded(["not unique", *weights[1:]])
    return [("λ", penalties), ("condition number", conditions), ("w", weights), ("b", bias)]


def _times(sweep: Sweep, spec: Spec) -> list[int]:
    last = len(sweep.lambdas) - 1
    pause = round(OPENING_PAUSE * last) * (sweep.lambdas[0] == 0)
    return [max(0, time - pause) for time in frame_times(spec, np.arange(last + pause + 1))]


def ridge_scene(sweep: Sweep, spec: Spec) -> Scene:
    dataset = sweep.dataset
    page = Page(spec, [dataset.name, *dataset.features])
    title = "Ridge: an L2 term makes the regression solvable" if sweep.ridge.singular else "Ridge regression"
    title = title if spec.title is None else spec.title
    details = [dataset.name, counted(len(dataset.y), "row"), counted(len(dataset.features), "feature")]
    if len(dataset.features) == 2:
        details.append(signed(f"correlation {np.corrcoef(dataset.x.T)[0, 1]:.6g}"))
    add_header(page, title, details)

    stories = [_story(sweep, time) for time in range(len(sweep.lambdas))]
    seeks = [
        add_readout(page, _fields(sweep), int),
        add_lines(
            page, [page.theme.accent], max(map(len, stories)), lambda time: [stories[time]], headline=True
        ),
    ]
    if spec.explain:
        seeks.append(_add_formula(page, sweep))

    panels = spec.panels or RIDGE_PANELS
    if len(dataset.features) == 1 and "landscape" in panels:
        spec.refuse(("panels", "view"), "asks for the landscape, which needs two features")
        panels = RIDGE_PANELS[1:]
    for panel, cell in zip(panels, arrange(page.free, True, len(panels) - 1, 1), strict=True):
        seeks += PANELS[panel](page, cell, sweep, spec)
    return Scene(page, spec, title, seeks, _times(sweep, spec), lambda time: f"λ = {sweep.lambdas[time]:.3g}")

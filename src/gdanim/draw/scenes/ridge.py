"""The picture of ridge regression."""

import numpy as np

from gdanim.draw.kit.arrange import arrange
from gdanim.draw.kit.captions import Field, add_header, add_lines, add_readout
from gdanim.draw.kit.digits import padded, readings, short, signed, vector_readings
from gdanim.draw.kit.page import Page, Seek
from gdanim.draw.kit.scene import Scene
from gdanim.draw.panels import drawer
from gdanim.moment import Moment
from gdanim.phrases import counted
from gdanim.recording.ridge import RidgeRecording
from gdanim.spec.panels import panels_of
from gdanim.spec.settings import Spec
from gdanim.timeline import ridge_timeline


def _story(ridge: RidgeRecording, time: int) -> str:
    condition, penalty = ridge.table["condition"][time], ridge.lambdas[time]
    if condition == np.inf:
        return "An eigenvalue is 0, so XᵀX has no inverse: there is no unique solution."
    if condition > 300:
        return "One solution, but the valley is nearly flat: it swings with the data."
    if penalty == 0 or penalty < ridge.gammas[-1] / 10:
        return "λ is small beside every eigenvalue: this is still least squares."
    if penalty < ridge.gammas[0] / 8:
        return "λ lifts the small eigenvalues: the valley closes, and resamples agree."
    return "A round bowl and a steady solution, at a price: the weights shrink."


def _add_formula(page: Page, ridge: RidgeRecording) -> Seek:
    gammas = ridge.gammas

    def lines(moment: Moment) -> list[str]:
        penalty, texts = ridge.lambdas[moment.tick], ["w = (XᵀX + λI)⁻¹Xᵀy = P diag(1/(γ + λ)) PᵀXᵀy"]
        for name, gamma in (("largest ", gammas[0]), ("smallest", gammas[-1])):
            inverse = short(1 / (gamma + penalty)) if gamma + penalty else "undefined"
            texts.append(f"{name} γ: 1/({short(gamma):>8} + {short(penalty):>8}) = {inverse}")
        return texts

    return add_lines(page, [page.theme.ink] * 3, 50, lines)


def _fields(ridge: RidgeRecording) -> list[Field]:
    table = dict(ridge.table)
    penalties, conditions = (padded(list(map(short, table.pop(name)))) for name in ("lambda", "condition"))
    bias = readings(table.pop("b").round(12))
    weights = vector_readings(list(table.values()))
    if ridge.table["condition"][0] == np.inf:
        weights = padded(["not unique", *weights[1:]])
    return [("λ", penalties), ("condition number", conditions), ("w", weights), ("b", bias)]


def build(ridge: RidgeRecording, spec: Spec) -> Scene:
    dataset = ridge.dataset
    page = Page(
        spec.size, spec.theme, spec.font, spec.text_size, [spec.title or "", dataset.name, *dataset.features]
    )
    title = "Ridge: an L2 term makes the regression solvable" if ridge.singular else "Ridge regression"
    title = title if spec.title is None else spec.title
    details = [dataset.name, counted(len(dataset.y), "row"), counted(len(dataset.features), "feature")]
    if len(dataset.features) == 2:
        details.append(signed(f"correlation {np.corrcoef(dataset.x.T)[0, 1]:.6g}"))
    add_header(page, title, details)

    stories = [_story(ridge, time) for time in range(len(ridge.lambdas))]
    seeks = [
        add_readout(page, _fields(ridge), lambda moment: moment.tick),
        add_lines(
            page,
            [page.theme.accent],
            max(map(len, stories)),
            lambda moment: [stories[moment.tick]],
            headline=True,
        ),
    ]
    if spec.explain:
        seeks.append(_add_formula(page, ridge))

    panels = panels_of("ridge")
    names = list(spec.panels or panels)
    if len(dataset.features) == 1 and "landscape" in names:
        spec.refuse_if_given(("panels", "view"), "asks for the landscape, which needs two features")
        names = [name for name in panels if name != "landscape"]
    for name, cell in zip(names, arrange(page.free, True, len(names) - 1, 1), strict=True):
        seeks += drawer(panels[name])(page, cell, ridge, spec)

    def describe(moment: Moment) -> str:
        return f"λ = {ridge.lambdas[moment.tick]:.3g}"

    return Scene(page, title, seeks, ridge_timeline(ridge, spec), spec.fps, describe)

"""The numbers under the panels of a lone run."""

import numpy as np

from gdanim.draw.kit.captions import Field, add_lines, add_readout
from gdanim.draw.kit.digits import padded, readings, vector_readings
from gdanim.draw.kit.page import BODY, Page, Seek
from gdanim.draw.panels.tracks import Track
from gdanim.moment import Moment
from gdanim.phrases import percent


def _parameter_fields(track: Track) -> list[Field]:
    values = dict(track.parameters)
    if track.subject.variables:
        columns = zip(track.subject.variables, values.values(), strict=True)
        return [(name, readings(column, track.calm, 4)) for name, column in columns]
    if "b" not in values:
        return []
    bias = readings(values.pop("b"), track.calm)
    # The landscape's axes are the standardised weights, so these must say that they are not.
    rescaled = track.subject.settings["scale"] and not track.explanations
    return [
        (
            "in the data's units: w" if rescaled and len(values) <= 2 else "w",
            vector_readings(list(values.values()), track.calm),
        ),
        ("b", bias),
    ]


def _figure_fields(track: Track, rows: int) -> list[Field]:
    fields: list[Field] = []
    for name, values in track.figures.items():
        if name == "accuracy":
            decimals = 1 if rows > 200 else 0  # one row in many must still show
            fields.append((name, padded([percent(share, decimals) for share in np.nan_to_num(values)])))
        elif name == "error":  # that word would be read as the share of wrong rows
            fields.append(("mean |y − p|", readings(values, track.calm)))
        else:
            fields.append((name.replace("_", " "), readings(values, track.calm, fine=True)))
    return fields


def add_run_readout(page: Page, track: Track, rows: int) -> list[Seek]:
    fields: list[Field] = [("step", padded([f"{step}/{track.length}" for step in track.steps]))]
    if track.evaluations is not None:
        fields.append(("evaluations", padded([str(count) for count in track.evaluations])))
    if track.epochs is not None and track.noisy:  # otherwise each step is an epoch
        fields.append(("epoch", readings(track.epochs)))
    if track.rates is not None:
        fields.append(("rate", readings(track.rates, fine=track.evaluations is not None)))
    fields += _parameter_fields(track) + _figure_fields(track, rows)
    if track.found:
        name, counts, total = track.found
        fields.append((f"{page.shorten(name, BODY, 140)} found", padded([f"{n}/{total}" for n in counts])))
    seeks = [add_readout(page, fields, track.index)]

    def verdict(moment: Moment) -> list[str]:
        return [track.verdict if track.has_met_fate(moment) or track.has_stopped_short(moment) else ""]

    def stop_reason(moment: Moment) -> list[str]:
        return [track.stop_reason if track.has_stopped(moment) else ""]

    if track.verdict:
        seeks.append(add_lines(page, [page.theme.alert], len(track.verdict), verdict))
    elif track.stop_reason:
        seeks.append(add_lines(page, [page.theme.ink], len(track.stop_reason), stop_reason))
    return seeks

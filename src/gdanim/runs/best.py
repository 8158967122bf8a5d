"""The summary's line on the best value of a swept option."""

from gdanim.recording.swept import Swept
from gdanim.runs.result import Line
from gdanim.spec.settings import flag


def best_line(swept: Swept) -> list[Line]:
    if swept.best is None:
        return []
    figure = list(swept.losses)[-1]
    at = f"{flag(swept.option)[2:]} {swept.values[swept.best]:.4g}"
    return [("best", f"{figure.replace('_', ' ')} {swept.losses[figure][swept.best]:.4g} at {at}")]

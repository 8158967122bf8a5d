"""How a run ended, judged on its loss over all rows."""

from gdanim.arrays import Array
from gdanim.recording.fate import Fate, Outcome

DIVERGED = 10  # a rise of this many times the depth that the loss had to fall


def _falls_ever_faster(steps: Array, rises: Array) -> bool:
    last_slope = (rises[-1] - rises[-2]) / (steps[-1] - steps[-2])
    mean_slope = rises[-1] / (steps[-1] + 1)
    return bool(last_slope < mean_slope)


def judge(steps: Array, rises: Array, cut_short: Outcome | None) -> Fate | None:
    """`rises` is the loss above its start, in depths. `cut_short` is what a step with no value would mean.

    A spike that the run recovers from is not divergence, so the end of the run decides.
    """
    high, low = ~(rises <= DIVERGED), rises < -DIVERGED
    ending = high[steps >= 0.9 * steps[-1]]
    ends_high = high[-1] or ending.mean() > 0.5
    if ends_high or (cut_short and high.any()):
        return Fate(Outcome.DIVERGED, int(steps[high.argmax()]))
    if low[-1] and (cut_short or _falls_ever_faster(steps, rises)):
        return Fate(Outcome.RAN_OFF, int(steps[low.argmax()]))
    return Fate(cut_short, int(steps[-1]) + 1) if cut_short else None

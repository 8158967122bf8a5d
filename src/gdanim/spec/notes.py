"""--note: the user's own words at a step, as a caption or as a call-out."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from gdanim.core.errors import UsageError
from gdanim.core.maths import from_user, pieces
from gdanim.core.phrases import listing, quoted, suggestion
from gdanim.spec import limits, values

MINIMUM = "minimum"
SHORTEST_PAUSE = 1.5  # seconds
SECONDS_TO_NOTICE, LETTERS_A_SECOND = 1.0, 15  # the pace of subtitles
# A run such as gd:lr=0.5 has a colon of its own, so after an @ the first colon before a space ends it.
_FORM = re.compile(
    r"(?P<when>[^@:：]*)(?:@(?P<where>.*?(?=:\s|:$|：)|[^:]*))?(?:[:：](?P<text>.*))?", re.DOTALL
)


@dataclass(frozen=True)
class Value:
    """Of the option that is swept."""

    name: str  # as it was typed
    value: float


@dataclass(frozen=True)
class Note:
    typed: str
    when: int | Value | Literal["last", "end"]
    where: str | tuple[float, ...] = ""  # a run, MINIMUM or a point. With none, it is a caption
    text: str = ""  # with its maths marked
    in_band: bool = False  # its panel has no room, so it points from the captions' band

    def error(self, reason: str) -> UsageError:
        return UsageError(f"--note {quoted(self.typed, 40)} {reason}")

    @property
    def run(self) -> str | None:
        return self.where if isinstance(self.where, str) and self.where not in ("", MINIMUM) else None

    def label_among(self, names: Mapping[str, str]) -> str:
        """The run that it points at. `names` has each run's optimiser, by its label."""
        wanted = "".join(str(self.where).split()).casefold()
        for known in ({label: label for label in names}, names):
            found = [label for label, name in known.items() if "".join(name.split()).casefold() == wanted]
            if len(found) == 1:
                return found[0]
            if found:
                raise self.error(f"could point at {listing(found)}. Name one in full.")
        choices = listing([*names, MINIMUM])
        advice = f"{suggestion(wanted, [*names, MINIMUM])} It can point at {choices} or X,Y."
        raise self.error(f"points at {quoted(self.where)}, which is not in this picture.{advice}")


def reading_seconds(text: str) -> float:
    """A Japanese character says more than a letter, and a LaTeX command is one symbol."""
    shown = "".join(re.sub(r"\\[A-Za-z]+", "xx", piece) if maths else piece for piece, maths in pieces(text))
    letters = sum(2.5 if unicodedata.east_asian_width(each) in "WF" else 1 for each in shown)
    return max(SHORTEST_PAUSE, SECONDS_TO_NOTICE + letters / LETTERS_A_SECOND)


def _when(text: str) -> int | Value | Literal["last", "end"]:
    name, is_value, value = text.partition("=")
    if is_value:
        return Value(name.strip(), values.number(-1e100, 1e100).parse(value))
    if text.strip().lower() == "end":
        return "end"
    (step,) = values.MOMENTS.parse([text])
    return "last" if step is None else int(step)


def _where(text: str) -> str | tuple[float, ...]:
    try:
        point: tuple[float, ...] = values.POINT.parse(text)
    except ValueError:
        point = ()
    return point if len(point) == 2 else MINIMUM if text.lower() == MINIMUM else text


def _note(typed: object) -> Note:
    if isinstance(typed, Note):
        return typed
    found = _FORM.fullmatch(str(typed).strip())
    try:
        if isinstance(typed, bool) or not isinstance(typed, str | int) or not found:
            raise ValueError
        when, where = _when(found["when"]), (found["where"] or "").strip()
        if found["where"] is not None and not where:
            raise ValueError
    except ValueError:
        raise UsageError(
            f"--note must be {NOTES.wanted}, not {quoted(typed)}. WHEN is a step, last, end or NAME=VALUE."
        ) from None
    text = " ".join((found["text"] or "").split())
    limits.NOTE_LENGTH.check(len(text), "Split it into several notes at the same step.")
    return Note(str(typed), when, _where(where), from_user(text, "--note"))


def _notes(given: Any) -> tuple[Note, ...]:
    if isinstance(given, Mapping):
        given = [f"{when}: {text}" for when, text in given.items()]
    each = [given] if isinstance(given, str | int) else list(given)
    limits.NOTES.check(len(each), "Split the clip into scenes of a lesson.")
    return tuple(map(_note, each))


NOTES = values.Kind(
    _notes,
    "'WHEN: TEXT' or 'WHEN@WHERE: TEXT'",
    "'WHEN: TEXT'",
    "str | int | Sequence[str | int] | Mapping[Any, str]",
    repeatable=True,
)

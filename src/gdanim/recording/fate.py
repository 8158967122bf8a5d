"""The ways in which a run can go wrong."""

from dataclasses import dataclass
from enum import Enum

from gdanim.languages import message


class Outcome(Enum):
    DIVERGED = message("diverged")
    RAN_OFF = message("ran off downhill")
    LEFT_DOMAIN = message("left the domain")


@dataclass(frozen=True)
class Fate:
    outcome: Outcome
    step: int

    @property
    def words(self) -> str:
        return message("{ending} at step {step:,}", ending=self.outcome.value, step=self.step)

"""The ways in which a run can go wrong."""

from dataclasses import dataclass
from enum import Enum


class Outcome(Enum):
    DIVERGED = "diverged"
    RAN_OFF = "ran off downhill"
    LEFT_DOMAIN = "left the domain"


@dataclass(frozen=True)
class Fate:
    outcome: Outcome
    step: int

    def __str__(self) -> str:
        return f"{self.outcome.value} at step {self.step:,}"

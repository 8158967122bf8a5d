"""From a file's features to the inputs that are trained on, and from trained weights back to file units."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import combinations_with_replacement, product

import numpy as np

from gdanim.core.arrays import Array
from gdanim.core.phrases import raised
from gdanim.spec import limits


def _standardiser(inputs: Array, scale: bool) -> tuple[Array, Array]:
    if not scale:
        return np.zeros((len(inputs), 1)), np.ones((len(inputs), 1))
    mean, deviation = inputs.mean(1, keepdims=True), inputs.std(1, keepdims=True)
    return mean, np.where(deviation > 1e-14 * np.abs(mean), deviation, 1)


def check_terms(rows: int, features: int, degrees: Iterable[int]) -> None:
    """For the terms of all these degrees, held at once."""
    counts = [math.comb(features + degree, degree) - 1 for degree in degrees]
    fix = "Lower --degree, or name fewer --features."
    limits.TERMS.check(max(counts), fix)
    limits.CELLS.check(
        rows * sum(counts), fix if len(counts) == 1 else "Use fewer runs, degrees or --features."
    )


class Design:
    """Standardise, take polynomial terms, and standardise those.

    Powers of centred features are far less alike than raw powers, so descent finds a curve sooner.
    """

    def __init__(self, x: Array, degree: int, scale: bool, held_out: int = 0) -> None:
        """`held_out` counts the further rows whose terms will be taken."""
        rows, features = x.shape
        check_terms(rows + held_out, features, [degree])
        self.degree = degree
        self.terms = [
            term
            for power in range(1, degree + 1)
            for term in combinations_with_replacement(range(features), power)
        ]
        self.mean, self.deviation = _standardiser(np.ascontiguousarray(x.T), scale)
        self.inputs = self._expand(x)
        self.term_mean, self.term_deviation = _standardiser(self.inputs, scale and degree > 1)
        self._rescale(self.inputs)

    def _expand(self, x: Array) -> Array:
        z: Array = np.subtract(x.T, self.mean, order="C")
        z /= self.deviation
        return z if self.degree == 1 else np.array([z[list(term)].prod(0) for term in self.terms])

    def _rescale(self, terms: Array) -> Array:
        if self.degree > 1:
            terms -= self.term_mean
            terms /= self.term_deviation
        return terms

    def __call__(self, x: Array) -> Array:
        """Rows by features in file units, to terms by rows."""
        return self._rescale(self._expand(x))

    def term_names(self, features: Sequence[str]) -> tuple[str, ...]:
        """As in x1, x1² and x1·x2."""

        def factor(feature: int, power: int) -> str:
            return features[feature] + (raised(power) if power > 1 else "")

        return tuple("·".join(factor(*each) for each in Counter(term).items()) for term in self.terms)

    @cached_property
    def to_file_units(self) -> Array:
        """The matrix M for which [w, b] @ M weighs the raw terms, found by the binomial theorem."""
        position = {term: index for index, term in enumerate([*self.terms, ()])}
        matrix = np.zeros((len(position), len(position)))
        for row, term in enumerate(self.terms):
            powers = Counter(term)
            for lowered in product(*(range(power + 1) for power in powers.values())):
                coefficient = 1.0
                raw: tuple[int, ...] = ()
                for (feature, power), kept in zip(powers.items(), lowered, strict=True):
                    coefficient *= math.comb(power, kept) * (-self.mean[feature, 0]) ** (power - kept)
                    coefficient /= self.deviation[feature, 0] ** power
                    raw += (feature,) * kept
                matrix[row, position[raw]] += coefficient
        matrix[:-1, -1] -= self.term_mean[:, 0]
        matrix[:-1] /= self.term_deviation
        matrix[-1, -1] = 1
        return matrix

"""The words that a formula may use."""

from collections.abc import Iterable

from gdanim.problems.formula.evaluation import CONSTANTS, EXTREMES, FUNCTIONS

_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron "
    "rho sigma tau upsilon phi chi psi omega varepsilon vartheta varphi"
)
GREEK = dict(zip(_GREEK_NAMES.split(), "αβγδεζηθικλμνξορστυφχψωεθφ", strict=True))
SYNONYMS = {
    "arcsin": "asin",
    "arccos": "acos",
    "arctan": "atan",
    "fabs": "abs",
    "absolute": "abs",
    "maximum": "max",
    "minimum": "min",
    "power": "pow",
}
LISTED_FUNCTIONS = (*FUNCTIONS, *EXTREMES, "pow", "square")
FUNCTION_NAMES = (*LISTED_FUNCTIONS, *SYNONYMS, "frac")


def any_of(words: Iterable[str]) -> str:
    """A pattern in which the longest word wins, so that sinh is not sin and h."""
    return "(?ai:" + "|".join(sorted(words, key=len, reverse=True)) + ")"


LETTER = "[A-Za-zα-ωΑ-ΟΡΤ-Ω]"  # without Π and Σ, which are operators
KNOWN_NAME = any_of([*FUNCTION_NAMES, *CONSTANTS])
VARIABLE_NAME = f"(?:{any_of(GREEK)}|(?![eE]){LETTER})"

"""Unicode, LaTeX, Python and MATLAB spellings, rewritten as one plain spelling with indices as w_1."""

import re
import unicodedata
from itertools import groupby

from gdanim.errors import UsageError
from gdanim.phrases import quoted
from gdanim.problems.formula.names import FUNCTION_NAMES, KNOWN_NAME, LETTER, VARIABLE_NAME

_SIGNS = str.maketrans(
    dict.fromkeys("−–‐", "-")
    | dict.fromkeys("×·⋅∙∗", "*")
    | dict.fromkeys("‖∣", "|")
    | {"÷": "/", "π": " pi ", "√": " sqrt ", "$": " "}
)
_BRACKETS = str.maketrans("[]{}", "()()")
_WORD_START = f"(?<!{LETTER})(?<!log1)"  # the p of log1p is no variable

# Patterns and their replacements, in order.
_LATEX = (
    (r"^\s*\\[(\[]|\\[)\]]\s*$", " "),
    (r"\\(?:left|right|[bB]igg?[lr]?|q?quad|displaystyle)(?![A-Za-z])|\\[,;:! ]", " "),
    (r"\\(?:math(?:rm|it|bf|cal)|text|operatorname|boldsymbol)\s*\{([^{}]*)\}", r" \1"),
    (r"\\(?:cdot|times)(?![A-Za-z])", "*"),
    (r"\\div(?![A-Za-z])", "/"),
    (r"\\[lr]?[vV]ert|\\\|", "|"),
    (r"\\([{}])", r"\1"),
    (r"\\[dt]frac", r"\\frac"),
    (r"\\frac\s*([0-9])\s*([0-9])", r"\\frac{\1}{\2}"),
    (r"\\ell(?![A-Za-z])", " l"),
    (r"\\([A-Za-z]+)", r" \1 "),
    (r"\s*_\s*\{\s*([0-9]+)\s*\}", r"_\1 "),
    (r"\s+_", "_"),
    (r"log_(2|10)(?![0-9])", r"log\1 "),
)
_CODE = (
    (rf"(?<![A-Za-z])(?:(?:np|numpy|math|torch|jnp|jax|tf|nn|functional|F)\.)+(?={KNOWN_NAME}\b)", " "),
    (r"^\s*lambda\s([^:=]*):", r"f(\1) ="),
    (r"^\s*(?:\w+\s*=\s*)?@\s*(\([^()]*\))", r"f\1 ="),
    (r"\.([*/^])", r"\1"),
    (r"\*\*", "^"),
    (r";\s*$", ""),
    (rf"(?<={LETTER})\s*\[\s*(?:(?::|\.\.\.)\s*,\s*)?([0-9]+)\s*\]", r"_\1 "),
)
# Patterns that would otherwise be read as something else, and what to say.
_EATEN_BACKSLASH = r"[\a\b\f\v]|\t(?:heta|an|imes|au)|\r(?:ight|ho)"
_TRAPS = (
    (r"sqrt_[0-9]|sqrt\s*\[[^\]]*\]\s*\{", "write a root as a power, such as x^(1/3)"),
    (
        rf"{_WORD_START}{VARIABLE_NAME}(?:_[0-9]+ )?\[\s*(?:-?[0-9]+|{LETTER}|[^\]]*:[^\]]*)\s*\]"
        rf"|{_WORD_START}{VARIABLE_NAME}_(?![0-9])",
        "an index is one whole number, as in w[0] or w_1",
    ),
)


def unreadable(text: str, cause: str) -> UsageError:
    return UsageError(f"Cannot read the formula {quoted(text)}: {cause}.")


def respell(typed: str) -> str:
    if re.search(_EATEN_BACKSLASH, typed):
        raise unreadable(typed, "a backslash was taken for an escape. Write r'...' in Python, '...' in TOML")
    text = unicodedata.normalize("NFKC", _on_one_line(typed)).translate(_SIGNS)
    for pattern, replacement in (*_LATEX, *_CODE):
        text = re.sub(pattern, replacement, text)
    for pattern, cause in _TRAPS:
        if re.search(pattern, text):
            raise unreadable(typed, cause)
    return _matlab_indices(text).translate(_BRACKETS)


def _on_one_line(text: str) -> str:
    """Normalising alone would turn x² into x2, and eˣ into ex."""
    text = re.sub("(?<![0-9])[¼½¾⅓⅔]", lambda match: f"({_fraction(match[0])})", text)
    shapes = {"<super>": "^({})", "<sub>": "_{} "}
    runs = groupby(text, key=lambda character: unicodedata.decomposition(character).partition(" ")[0])
    return "".join(shapes.get(tag, "{}").format("".join(run)) for tag, run in runs)


def _fraction(character: str) -> str:
    return unicodedata.normalize("NFKC", character).replace("\N{FRACTION SLASH}", "/")


def _matlab_indices(text: str) -> str:
    """Nobody multiplies by (0) or (1), so x(1) shows that x is a vector, and then x(2) is no product."""
    for name in re.findall(rf"{_WORD_START}({VARIABLE_NAME})\(\s*[01]\s*\)", text):
        text = re.sub(rf"{_WORD_START}{name}\(\s*([0-9]+)\s*\)", rf"{name}_\1 ", text)
    return text


def split_head(text: str) -> tuple[str, str, str]:
    """The name, arguments and body of `L(a, b) = body`, of `z = body`, or of a body alone."""
    head = re.match(rf"\s*({LETTER}\w*)\s*(?:\(([^()]*)\)\s*)?:?=", text)
    if not head or head[1].lower() in FUNCTION_NAMES:
        return "f", "", text
    name = head[1] if head[2] and len(head[1]) == 1 else "f"
    return name, head[2] or "", text[head.end() :]

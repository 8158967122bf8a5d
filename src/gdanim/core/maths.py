"""Maths within text. It lies between two Unicode noncharacters, so a dollar in a data file stays one."""

import re

from gdanim.core.errors import UsageError
from gdanim.core.phrases import quoted

OPEN, CLOSE, SPACE = "\ufdd0", "\ufdd1", "\ufdd2"  # a line is never broken at this SPACE
MARKS = OPEN + CLOSE + SPACE
MOST_CHARACTERS, MOST_NESTING = 300, 6  # the time to typeset grows steeply with the nesting
_MARKED = re.compile(f"{OPEN}([^{OPEN}{CLOSE}]*){CLOSE}")
_UNDECODED = re.compile("[\ud800-\udfff]")  # how Python keeps the bytes of an argument that it cannot decode
# Pandoc's rule: no space just inside either dollar, and no digit after the second. Nor is "($)" a start.
_TYPED = re.compile(r"\\\$|\$(?![\s$)])((?:\\.|[^\\$])+)(?<!\s)\$(?!\d)")


def maths(latex: str) -> str:
    """Matplotlib's subset of LaTeX, as a piece of text."""
    return OPEN + latex.replace(" ", SPACE) + CLOSE


def without_marks(text: str) -> str:
    return text if text.isascii() else re.sub(f"[{MARKS}]", "", text)


def is_too_large(latex: str) -> bool:
    depth = deepest = 0
    for bracket in re.findall(r"\\left|\\right|[{}]", latex):
        depth += 1 if bracket in ("{", r"\left") else -1
        deepest = max(deepest, depth)
    return len(latex) > MOST_CHARACTERS or deepest > MOST_NESTING


def _checked(latex: str) -> str:
    if is_too_large(latex):
        raise UsageError(
            f"The maths {quoted(latex)} is too large. "
            f"The limits are {MOST_CHARACTERS} characters and {MOST_NESTING} levels of braces."
        )
    return latex


def from_user(text: str, what: str = "The text") -> str:
    r"""The user's own words, in which $…$ is maths and \$ is a dollar."""
    if _UNDECODED.search(text):
        raise UsageError(f"{what} {quoted(text)} is not UTF-8. Save the script that holds it as UTF-8.")
    return _TYPED.sub(lambda found: maths(_checked(found[1])) if found[1] else "$", without_marks(text))


def pieces(text: str) -> list[tuple[str, bool]]:
    """Each stretch, and whether it is maths. That comes between dollars, as matplotlib takes it."""
    if OPEN not in text:
        return [(text, False)]
    parts = enumerate(_MARKED.split(text))
    return [
        (f"${part.replace(SPACE, ' ')}$", True) if at % 2 else (without_marks(part), False)
        for at, part in parts
        if part
    ]


def atoms(text: str) -> list[str]:
    """What may not be cut: each character, and each whole formula."""
    return re.findall(f"{OPEN}[^{CLOSE}]*{CLOSE}|.", text, re.S)


def as_typed(text: str) -> str:
    """For where nothing is typeset, such as a page's title."""
    return "".join(piece for piece, _ in pieces(text))

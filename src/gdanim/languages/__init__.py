"""The words of pictures and pages. The English sentence is the key, and each .toml here is a language.

A sentence is a `str.format` template. In English, `{s}` is the plural ending that goes with `count`.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path

ENGLISH = "en"
FOLDER = Path(__file__).parent

_language = ContextVar("language", default=ENGLISH)


class Message(str):
    """English text that can be said again in another language. Only `message` makes one."""

    sentence: str
    values: dict[str, object]


def languages() -> list[str]:
    return [ENGLISH, *sorted(path.stem for path in FOLDER.glob("*.toml"))]


@cache
def catalogue(language: str) -> dict[str, str]:
    if language == ENGLISH:
        return {}
    import tomllib

    return tomllib.loads((FOLDER / f"{language}.toml").read_text("utf-8"))


def current_language() -> str:
    return _language.get()


@contextmanager
def speaking(language: str) -> Iterator[None]:
    token = _language.set(language)
    try:
        yield
    finally:
        _language.reset(token)


def _filled(sentence: str, values: dict[str, object]) -> str:
    return sentence.format(s="" if values.get("count") == 1 else "s", **values)


def say(sentence: str, /, **values: object) -> str:
    """The sentence in the language of the picture that is being drawn."""
    own = {name: translated(value) if isinstance(value, Message) else value for name, value in values.items()}
    return _filled(catalogue(current_language()).get(sentence, sentence), own)


def message(sentence: str, /, **values: object) -> str:
    """For text that is made before drawing begins. It reads as English until it is `translated`.

    With no values it is the bare sentence, which `say` can fill in later.
    """
    text = Message(_filled(sentence, values) if values else sentence)
    text.sentence, text.values = sentence, values
    return text


def translated(text: str) -> str:
    """A Message in the picture's language. Any other text may be the user's, and stays as it is."""
    return say(text.sentence, **text.values) if isinstance(text, Message) else text

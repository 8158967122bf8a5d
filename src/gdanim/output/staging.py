"""Files appear whole or not at all: each is written beside its target, and renamed when all are done."""

import os
import secrets
import stat
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from gdanim.errors import GdanimError, UsageError


def identity(path: Path) -> object:
    """Equal for two names of one file, through links too."""
    name = os.path.realpath(path)
    try:
        status = Path(name).stat()
    except OSError:
        return name if sys.platform == "linux" else name.casefold()
    return status.st_dev, status.st_ino


def stdin_identity() -> object:
    try:
        status = os.fstat(sys.stdin.fileno())
    except (OSError, ValueError, AttributeError):
        return None
    return status.st_dev, status.st_ino


def check_targets(targets: Iterable[Path], sources: Sequence[object]) -> None:
    """`sources` are the identities of the files being read."""
    seen = []
    for target in targets:
        if (same := identity(target)) in sources:
            raise UsageError(f"{target} is the data being read, and would be lost. Choose another --out.")
        if same in seen:
            raise UsageError(f"--out names {target} twice.")
        seen.append(same)
        real = Path(os.path.realpath(target))
        try:
            existing = next(path for path in (real, *real.parents) if path.exists())
        except OSError as error:
            raise UsageError(f"Cannot write {target}: {error.strerror}.") from None
        if existing == real and not real.is_file():
            raise UsageError(f"{target} is a folder or a device. --out takes the name of a file.")
        if existing != real and not existing.is_dir():
            raise UsageError(f"Cannot write {target}: {existing} is not a folder.")
        if not os.access(existing, os.W_OK) or (existing == real and not os.access(real.parent, os.W_OK)):
            raise UsageError(f"Cannot write {target}: permission denied. Choose another --out.")


@contextmanager
def staged(targets: Sequence[Path]) -> Iterator[dict[Path, Path]]:
    """Yield a draft file for each target. On failure the drafts go, with any folder made for them."""
    reals = {target: Path(os.path.realpath(target)) for target in targets}  # a link stays a link
    drafts = {
        target: real.with_name(f".gdanim-{secrets.token_hex(6)}.part") for target, real in reals.items()
    }
    made = {folder for real in reals.values() for folder in real.parents if not folder.exists()}
    try:
        for draft in drafts.values():
            draft.parent.mkdir(parents=True, exist_ok=True)
            draft.touch(exist_ok=False)
        yield drafts
        for target, draft in drafts.items():
            if reals[target].exists():
                draft.chmod(stat.S_IMODE(reals[target].stat().st_mode))
            draft.replace(reals[target])
        made.clear()
    except OSError as error:
        names = ", ".join(map(str, targets))
        raise GdanimError(f"Could not write {names}: {error.strerror or error}.") from error
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()
        for folder in sorted(made, reverse=True):
            with suppress(OSError):
                folder.rmdir()

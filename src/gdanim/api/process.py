"""Settings for a process that is gdanim's own: the command line, or a worker. Python calls change none."""

import gc
import os


def prepare_process(windows: bool = False) -> None:
    """Before NumPy or matplotlib is imported."""
    # A notebook's shell passes on a backend that may not be installed here, which breaks the import.
    if not windows:
        os.environ["MPLBACKEND"] = "agg"
    elif "inline" in os.environ.get("MPLBACKEND", ""):
        del os.environ["MPLBACKEND"]
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the threads would only be started to sit idle
    gc.set_threshold(1_000_000)  # imports make many objects and no garbage


def skip_matplotlib_help() -> None:
    """Save a sixth of a second at the start.

    As matplotlib is imported, it inspects each class to list its properties in docstrings. No command shows
    those, so here the two functions that write them do nothing.
    """
    from matplotlib import artist

    artist.kwdoc = lambda artist: ""
    artist.Artist._update_set_signature_and_docstring = lambda: None  # type: ignore[attr-defined]

"""Ctrl-C and SIGTERM both unwind the stack, so that drafts and encoders are cleaned up."""

import _thread
import signal
import sys
import threading

SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
_received: list[int] = []


def ignore_signals() -> None:
    for each in SIGNALS:
        signal.signal(each, lambda *_: None)


def was_interrupted() -> bool:
    return bool(_received)


def _stop(number: int, _: object) -> None:
    _received.append(number)
    ignore_signals()  # a second one must not cut the cleanup short
    raise KeyboardInterrupt


def _repeat_lost_stop(lost: "sys.UnraisableHookArgs") -> None:
    """Python drops what is raised in a finaliser, and a signal can come at any time."""
    if lost.exc_type is KeyboardInterrupt:
        stop_on_signals()
        threading.Timer(0.1, _thread.interrupt_main).start()
    else:
        sys.__unraisablehook__(lost)


def stop_on_signals() -> None:
    sys.unraisablehook = _repeat_lost_stop
    for each in SIGNALS:
        if signal.getsignal(each) != signal.SIG_IGN or each == signal.SIGINT:  # nohup keeps working
            signal.signal(each, _stop)

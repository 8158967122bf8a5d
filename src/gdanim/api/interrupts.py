"""Ctrl-C and SIGTERM both unwind the stack, so that drafts and encoders are cleaned up."""

import signal

SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


def ignore_signals() -> None:
    for each in SIGNALS:
        signal.signal(each, lambda *_: None)


def _stop(*_: object) -> None:
    ignore_signals()  # a second one must not cut the cleanup short
    raise KeyboardInterrupt


def stop_on_signals() -> None:
    for each in SIGNALS:
        if signal.getsignal(each) != signal.SIG_IGN or each == signal.SIGINT:  # nohup keeps working
            signal.signal(each, _stop)

"""Ctrl-C and SIGTERM both unwind the stack, so that drafts and encoders are cleaned up."""

import signal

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


def stop_on_signals() -> None:
    for each in SIGNALS:
        if signal.getsignal(each) != signal.SIG_IGN or each == signal.SIGINT:  # nohup keeps working
            signal.signal(each, _stop)

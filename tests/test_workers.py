import subprocess
import sys
import threading
from functools import partial

import pytest

from gdanim.api.workers import Worker


def test_a_worker_that_has_missed_its_signal_still_stops():
    worker = Worker()
    worker.run(partial(exec, "from gdanim.api.interrupts import ignore_signals; ignore_signals()"))
    stopping = threading.Thread(target=worker.stop, daemon=True)
    stopping.start()
    stopping.join(60)
    assert not stopping.is_alive()


SIGNAL_AT_A_CALL = """
import signal, sys
from gdanim.api import workers

left = None

def count_calls(frame, event, _):
    global left
    if event == "exception" and left is None and _[0] is EOFError and "workers" in frame.f_code.co_filename:
        left = int(sys.argv[1])
    elif event == "call" and left is not None:
        left -= 1
        if left == 0:
            signal.raise_signal(signal.SIGTERM)
    return count_calls if "workers" in frame.f_code.co_filename else None

workers.skip_matplotlib_help = lambda: None
sys.settrace(count_calls)
workers.serve()
"""


@pytest.mark.parametrize("call", [1, 2, 3])
def test_a_worker_ends_in_silence_if_its_signal_follows_the_end_of_its_input(call):
    done = subprocess.run([sys.executable, "-c", SIGNAL_AT_A_CALL, str(call)], input=b"", capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")


SIGNAL_IN_A_FINALISER = """
import signal, time
from gdanim.api.interrupts import stop_on_signals

class Garbage:
    def __del__(self):
        signal.raise_signal(signal.SIGTERM)

stop_on_signals()
try:
    Garbage()
    for _ in range(2000):
        time.sleep(0.01)
except KeyboardInterrupt:
    print("stopped")
"""


def test_a_signal_that_comes_in_a_finaliser_still_stops_the_program():
    done = subprocess.run([sys.executable, "-c", SIGNAL_IN_A_FINALISER], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("stopped\n", "")

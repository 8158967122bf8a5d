import threading
from functools import partial

from gdanim.api.workers import Worker


def test_a_worker_that_has_missed_its_signal_still_stops():
    worker = Worker()
    worker.run(partial(exec, "from gdanim.api.interrupts import ignore_signals; ignore_signals()"))
    stopping = threading.Thread(target=worker.stop, daemon=True)
    stopping.start()
    stopping.join(60)
    assert not stopping.is_alive()

"""When to collect the heap. It takes 30 ms, so it must never come between a key and its answer."""

import gc
import time

_LONG_MS = 100
_LONGER_THAN_A_SAVE_MS = 300


class Heap:
    """Collects just after a redraw. In a long task it has MicroPython collect early and often, so
    that what stays is made low in the heap, and the top stays whole for large buffers.
    """

    def __init__(self) -> None:
        self.has_drawn = False
        gc.collect()
        self._long_task_bytes = gc.mem_free() * 2 // 3
        self._worked_ms = self._idle_ms = 0
        self._ticks_ms = time.ticks_ms()

    def tend(self, busy: bool) -> None:
        elapsed_ms = time.ticks_diff(time.ticks_ms(), self._ticks_ms)
        if busy:
            self._worked_ms, self._idle_ms = self._worked_ms + elapsed_ms, 0
            if self._worked_ms > (_LONGER_THAN_A_SAVE_MS if self.has_drawn else _LONG_MS):
                gc.threshold(self._long_task_bytes)
        elif self.has_drawn or min(self._worked_ms, self._idle_ms) > _LONG_MS:
            self.has_drawn, self._worked_ms = False, 0
            _collect()
        elif self._idle_ms <= _LONG_MS:
            self._idle_ms += elapsed_ms
        self._ticks_ms = time.ticks_ms()


def _collect() -> None:
    """Then fill the small gaps with garbage. MicroPython looks for room from the first gap on, so
    one among the modules would make every larger allocation walk past all the firmware.
    """
    gc.threshold(-1)  # It also counts the frames of calls, so even an idle loop would reach it.
    gc.collect()
    try:
        first_large_gap = id((None,) * 256)
        while id((first_large_gap,)) < first_large_gap:
            pass
    except MemoryError:
        pass  # Whatever needs the room will say so.

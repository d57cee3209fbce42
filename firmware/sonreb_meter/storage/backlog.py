"""Work that waits for a moment when nobody waits for the meter: an erase stops it for 45 ms."""

from sonreb_meter.hints import Any, Callable


class Backlog:
    """`duties` are done as soon as the screen is drawn, in order. A power cut before that is as
    one just before the key was pressed. `chores` can wait, and a power cut may drop them.
    """

    def __init__(self) -> None:
        self.duties, self.chores = Queue(), Queue()


class Queue:
    def __init__(self) -> None:
        self._tasks: list[Callable[[], Any]] = []

    def add(self, task: Callable[[], Any]) -> None:
        if task not in self._tasks:
            self._tasks.append(task)

    def work(self) -> bool:
        """Do the oldest task, if there is one."""
        if not self._tasks:
            return False
        self._tasks.pop(0)()
        return True

    def finish(self) -> None:
        while self.work():
            pass

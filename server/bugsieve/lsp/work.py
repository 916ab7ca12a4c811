"""Runs heavy work off the protocol's loop, so that it can be cancelled."""

import asyncio
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from typing import Any, TypeVar

from bugsieve.api import CancelledError, cancellation_scope

_Result = TypeVar("_Result")
_running: set[asyncio.Task[Any]] = set()


class Job:
    """Lets work on a thread see that it was cancelled, and call back into the event loop."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self.abandoned = Event()

    def check_cancelled(self) -> None:
        if self.abandoned.is_set():
            raise CancelledError

    def on_loop(self, call: Callable[[], object]) -> None:
        self.check_cancelled()
        self._loop.call_soon_threadsafe(lambda: self.abandoned.is_set() or call())


class Worker:
    """Runs jobs on one thread, so that they run in order and may share state."""

    def __init__(self, name: str) -> None:
        self._thread = ThreadPoolExecutor(1, name)

    async def run(self, work: Callable[[Job], _Result]) -> _Result:
        job = Job()

        def cancellable() -> _Result:
            with cancellation_scope(job.check_cancelled):
                return work(job)

        try:
            return await asyncio.wrap_future(self._thread.submit(cancellable))
        finally:
            job.abandoned.set()

    def later(self, work: Callable[[], object]) -> None:
        self._thread.submit(work)


def in_background(coroutine: Coroutine[Any, Any, _Result]) -> asyncio.Task[_Result]:
    """Starts a task and keeps a reference to it, since the loop keeps only weak ones."""
    task = asyncio.create_task(coroutine)
    _running.add(task)
    task.add_done_callback(_running.discard)
    return task

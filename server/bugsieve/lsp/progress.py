"""Long work with a progress bar in the editor, from which it can be cancelled."""

import asyncio
import time
from collections.abc import Callable
from typing import TypeVar
from uuid import uuid4

from lsprotocol import types

from bugsieve.api import Progress
from bugsieve.lsp.session import Session
from bugsieve.lsp.work import Job, Worker

Token = str | int | None
_Result = TypeVar("_Result")
_REPORT_SECONDS = 0.1


async def create_progress_token(session: Session) -> Token:
    """Returns a new progress token, for a command: its request carries none."""
    window = session.client_capabilities.window
    if not (window and window.work_done_progress):
        return None
    await session.work_done_progress.create_async(token := uuid4().hex)
    return token


async def with_progress(
    session: Session, worker: Worker, token: Token, title: str, work: Callable[[Progress], _Result]
) -> _Result:
    bar, due = session.work_done_progress, 0.0

    def run(job: Job) -> _Result:
        def progress(step: str, done: int, total: int) -> None:
            nonlocal due
            job.check_cancelled()
            if token is not None and time.monotonic() >= due:
                due = time.monotonic() + _REPORT_SECONDS
                report = types.WorkDoneProgressReport(message=f"{step} {done:,}/{total:,}" if total else step)
                job.on_loop(lambda: bar.report(token, report))

        return work(progress)

    if token is None:
        return await worker.run(run)
    bar.begin(token, types.WorkDoneProgressBegin(title, cancellable=True))
    task = asyncio.current_task()
    bar.tokens[token].add_done_callback(lambda _: task and task.cancel())
    try:
        return await worker.run(run)
    finally:
        bar.end(token, types.WorkDoneProgressEnd())

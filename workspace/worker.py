"""A worker: it takes sessions from the queue, one at a time, for as long as it lives.

procrastinate hands out the jobs, retries them, and knows whose worker has gone silent. That each
video is finished once does not rest on that: a job only resumes a session, under its locks.
"""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from procrastinate import RetryStrategy
from procrastinate.exceptions import ConnectorException
from procrastinate.jobs import Status as JobStatus
from psycopg import OperationalError

from ..backends.protocols import Models
from ..formats.annotations import parsing_once
from ..graph_flow.models import check_usable
from ..memory.errors import ImpactCycleError, InputError
from ..storage.database import Busy, StoreError
from ..storage.postgres.job_queue import TASK, worker_app
from ..storage.store import Store, short_id
from .failures import MOST_FAILURES, Failures, explain
from .session import Session

HEARTBEAT_SECONDS, SILENT_SECONDS = 2, 10
IDLE_SECONDS = 1.0
MOST_DEATHS = 3
"""A video that kills its worker, as by taking all its memory, must not kill every one."""
MOST_ATTEMPTS = 50


class Unfit(ImpactCycleError):
    """This worker cannot do the job, and another may."""


def _unless_the_database_is_away(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """A job whose end could not be stored is found again as stalled."""
    if not isinstance(context.get("exception"), ConnectorException):
        loop.default_exception_handler(context)


class Worker:
    def __init__(
        self, store: Store, tell: Callable[[str], None], models: Models | None = None
    ) -> None:
        self._store, self._tell, self._models = store, tell, models
        self._app = worker_app(store)
        retry = RetryStrategy(
            max_attempts=MOST_ATTEMPTS, linear_wait=1, retry_exceptions=[StoreError, Unfit]
        )
        self._app.task(name=TASK, retry=retry)(self._job)
        self._failures = Failures()
        self._fault: ImpactCycleError | None = None
        self._stopping = False
        self.finished: list[str] = []
        self.failed: list[str] = []
        # Each failure is told here, in one line.
        logging.getLogger("procrastinate").setLevel(logging.CRITICAL)

    async def _job(self, session: str) -> None:
        try:
            await asyncio.to_thread(self._finish, session)
        except StoreError as error:
            self._tell(f"{short_id(session)} goes back to the queue: {error}")
            raise
        finally:
            if self._fault:
                self.stop()

    def _finish(self, id: str) -> None:
        try:
            session = Session(id, self._store, models=self._models)
        except InputError:  # It was deleted while it waited.
            return
        if not session.summary().unfinished:
            return
        name = f"{short_id(id)} {session.status().video}"
        try:
            check_usable(session.settings, self._models)
        except InputError as error:
            self._fault = InputError(f"this worker cannot run {name}: {error}")
            raise Unfit from error
        self._tell(f"{name}: started")
        if failure := self._failures.work_on(session):
            self.failed.append(id)
            self._tell(f"{name}: failed: {explain(failure)}")
            if self._failures.too_many:
                self._fault = ImpactCycleError(
                    f"{MOST_FAILURES} videos in a row failed, so the rest are left in the queue. "
                    f"The last: {explain(failure)}"
                )
            raise failure
        self.finished.append(id)
        self._tell(f"{name}: {session.status().state}")

    def stop(self) -> None:
        """Once the video in hand is finished. To be called in the event loop."""
        self._stopping = True
        self._serving.cancel()

    async def run(self, until_empty: bool) -> None:
        self._store.database.require_media()
        asyncio.get_running_loop().set_exception_handler(_unless_the_database_is_away)
        self._serving = asyncio.create_task(self._serve(until_empty))
        with parsing_once(), suppress(asyncio.CancelledError):
            await self._serving
        if self._fault:
            raise self._fault

    async def _serve(self, until_empty: bool) -> None:
        """procrastinate's worker ends when it loses the database, so it is started again."""
        lost = False
        while not self._stopping:
            try:
                async with self._app.open_async():
                    if lost:
                        self._tell("The database answers again.")
                    lost = False
                    while await self._drain() or not until_empty:
                        await asyncio.sleep(IDLE_SECONDS)
                    return
            except (ConnectorException, OperationalError, StoreError):
                if not lost:
                    self._tell("The database does not answer. Trying again...")
                lost = True
                await self._app.close_async()
                await asyncio.sleep(IDLE_SECONDS)

    async def _drain(self) -> bool:
        """Work until no job is ready. Gives whether any is left, in other hands or for later."""
        with suppress(Busy), self._store.lock("queue", "write", wait=False):
            await self._recover()
        await self._app.run_worker_async(
            wait=False,
            listen_notify=False,
            install_signal_handlers=False,
            update_heartbeat_interval=HEARTBEAT_SECONDS,
            delete_jobs="always",
        )
        return bool(await self._app.job_manager.list_queues_async())

    async def _recover(self) -> None:
        """Put back the jobs of workers that died. A job's priority counts those deaths."""
        jobs = self._app.job_manager
        for job in await jobs.get_stalled_jobs(seconds_since_heartbeat=SILENT_SECONDS):
            session = str(job.lock)
            if self._store.is_working(session):  # Its worker is only slow.
                continue
            if (deaths := 1 - job.priority) < MOST_DEATHS:
                await jobs.retry_job(job, priority=-deaths)
                self._tell(f"{short_id(session)} goes back to the queue: its worker has gone")
            else:
                self._store.set_error(session, f"{deaths} workers died while they worked on it")
                await jobs.finish_job(job, JobStatus.FAILED, delete_job=True)

"""Playing batches of games: here, in local processes, or on a Dask cluster."""

import os
import signal
import threading
from collections import Counter, deque
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, CancelledError, Future, wait
from contextlib import suppress
from itertools import islice
from multiprocessing import Pipe
from typing import Any

import loky

from catan_lab.checks import check_within_limit
from catan_lab.errors import CatanError
from catan_lab.study.packing import pack
from catan_lab.study.setting import Row, StudySetting, play_batch

MAX_WORKERS = 256
_SUSPECT, _GUILTY = 2, 4  # deaths of a worker while a game was out
_PAUSE = 0.5  # seconds between looks at the workers

Keep = Callable[[list[Row]], None]


class ClientClosed(CatanError):
    """The Dask client can take no more games."""

    def __init__(self) -> None:
        super().__init__("the Dask client is closed, or has lost its scheduler")


class SerialRunner:
    """Plays in this process."""

    size = 1

    def __init__(self, setting: StudySetting, with_files: bool) -> None:
        self.setting, self.with_files = setting, with_files

    def play(self, batches: Iterable[range], keep: Keep) -> None:
        for batch in batches:
            rows: list[Row] = []
            try:
                for number in batch:
                    rows += self.setting.rows(number, self.with_files)
            finally:
                if rows:
                    keep(rows)

    def close(self) -> None:
        pass


class _Elsewhere(SerialRunner):
    def __init__(self, setting: StudySetting, with_files: bool, size: int) -> None:
        super().__init__(setting, with_files)
        self.size = size
        self._packed = pack(setting)

    def submit(self, *job: Any) -> Future[list[Row]]:
        raise NotImplementedError

    def died(self, error: BaseException) -> bool:
        """Whether this error means that a batch was lost, through no fault that a bot raised."""
        raise NotImplementedError

    def check_open(self) -> None:
        """Raise if no more results can come."""

    def play(self, batches: Iterable[range], keep: Keep) -> None:
        # Batches are drawn only when needed, since their length depends on `size`, which can change.
        fresh, queue, deaths = iter(batches), deque[range](), Counter[int]()
        out: dict[Future[list[Row]], range] = {}
        while True:
            while len(out) < 2 * self.size:
                if not queue:
                    queue.extend(islice(fresh, 1))
                # Suspects go one at a time, so that the next death points at one game.
                if not queue or (out and any(deaths[batch[0]] >= _SUSPECT for batch in (queue[0], *out.values()))):
                    break
                batch = queue.popleft()
                out[self.submit(play_batch, self._packed, batch, self.with_files)] = batch
            if not out:
                return
            failures = []
            for future in wait(out, timeout=_PAUSE, return_when=FIRST_COMPLETED).done:
                batch = out.pop(future)
                error = CancelledError() if future.cancelled() else future.exception()
                if error is not None:
                    failures.append((batch, error))
                else:
                    keep(future.result())
            self.check_open()
            for batch, error in failures:
                if not self.died(error):
                    raise error
                deaths.update(batch)
                if deaths[number := batch[0]] >= _GUILTY:
                    seed = self.setting.seed_of(number)
                    raise CatanError(f"a worker dies whenever it plays game {number} (seed {seed}); try workers=1")
                queue.extendleft([range(n, n + 1) for n in reversed(batch)] if deaths[number] >= _SUSPECT else [batch])


def _start_worker(lifeline: Any) -> None:
    def watch() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


class Processes(_Elsewhere):
    """Local workers. Each holds a pipe's end, and exits when the other closes, even because this process is killed."""

    _pool: loky.ProcessPoolExecutor | None = None

    def submit(self, *job: Any) -> Future[list[Row]]:
        if self._pool is None:
            theirs, self._lifeline = Pipe(duplex=False)
            # Unlike the standard pool, loky's does not run the user's script again, and keeps to Windows' limit of 61.
            self._pool = loky.ProcessPoolExecutor(self.size, initializer=_start_worker, initargs=(theirs,))
        try:
            future: Future[list[Row]] = self._pool.submit(*job)
        except BrokenExecutor:
            self.close()
            return self.submit(*job)
        return future

    def died(self, error: BaseException) -> bool:
        return isinstance(error, BrokenExecutor)

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(kill_workers=True)
            self._lifeline.close()
            self._pool = None


class Cluster(_Elsewhere):
    """A Dask cluster, which may grow, shrink or be closed while it plays."""

    def __init__(self, setting: StudySetting, with_files: bool, client: Any) -> None:
        self._client = client
        self.check_open()
        super().__init__(setting, with_files, self._count_threads())
        self._executor = client.get_executor(pure=False)
        self._closed = threading.Event()
        threading.Thread(target=self._follow_size, daemon=True).start()

    def _count_threads(self) -> int:
        return max(1, sum(self._client.nthreads().values()))

    def _follow_size(self) -> None:
        """Runs in a thread, because a question to a client that is being closed may never be answered."""
        while not self._closed.wait(_PAUSE):
            with suppress(Exception):  # the last size will do, and `check_open` reports a lost client
                self.size = self._count_threads()

    def check_open(self) -> None:
        if self._client.status != "running":
            raise ClientClosed

    def submit(self, *job: Any) -> Future[list[Row]]:
        try:
            future: Future[list[Row]] = self._executor.submit(*job)
        except Exception:
            self.check_open()
            raise
        return future

    def died(self, error: BaseException) -> bool:
        # Restarting a cluster cancels what is out.
        return isinstance(error, CancelledError) or type(error).__name__ == "KilledWorker"

    def close(self) -> None:
        self._closed.set()
        if self._client.status == "running":
            self._executor.shutdown(wait=False)  # cancels what is out, and leaves the cluster running


def make_runner(workers: Any, setting: StudySetting, with_files: bool) -> SerialRunner:
    if hasattr(workers, "get_executor"):
        return Cluster(setting, with_files, workers)
    count = check_within_limit("workers, unless a Dask client,", workers, 1, MAX_WORKERS)
    return SerialRunner(setting, with_files) if count == 1 else Processes(setting, with_files, count)

"""Playing batches of games: here, in local processes, or on a Dask cluster."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import Counter, deque
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ProcessPoolExecutor, wait
from contextlib import suppress
from types import ModuleType
from typing import Any

import cloudpickle

from catan_lab.errors import CatanError, ReadError, whole
from catan_lab.study.setting import Row, Setting, play_batch

MAX_WORKERS = 256
_SUSPECT, _GUILTY = 2, 4  # deaths of a worker while a game was out

Keep = Callable[[list[Row]], None]


class Here:
    """Plays in this process."""

    size = 1

    def __init__(self, setting: Setting, with_files: bool) -> None:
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


class _Elsewhere(Here):
    def __init__(self, setting: Setting, with_files: bool, size: int) -> None:
        super().__init__(setting, with_files)
        self.size = size
        try:
            self._packed = cloudpickle.dumps(setting)  # by value, so a bot from a cell comes along
        except Exception as error:
            raise ReadError(f"a bot cannot be sent to the workers ({error}); change it, or use workers=1") from error

    def submit(self, *job: Any) -> Future[list[Row]]:
        raise NotImplementedError

    def died(self, error: BaseException) -> bool:
        raise NotImplementedError

    def play(self, batches: Iterable[range], keep: Keep) -> None:
        queue, deaths = deque(batches), Counter[int]()
        out: dict[Future[list[Row]], range] = {}
        while queue or out:
            # Suspects go one at a time, so that the next death points at one game.
            while queue and len(out) < 2 * self.size:
                if out and any(deaths[batch[0]] >= _SUSPECT for batch in (queue[0], *out.values())):
                    break
                batch = queue.popleft()
                out[self.submit(play_batch, self._packed, batch, self.with_files)] = batch
            for future in wait(out, timeout=0.5, return_when=FIRST_COMPLETED).done:
                batch = out.pop(future)
                if (error := future.exception()) is None:
                    keep(future.result())
                    continue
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

    _pool: ProcessPoolExecutor | None = None

    def submit(self, *job: Any) -> Future[list[Row]]:
        if self._pool is None:
            context = multiprocessing.get_context("spawn")
            theirs, self._lifeline = context.Pipe(duplex=False)
            self._pool = ProcessPoolExecutor(self.size, context, initializer=_start_worker, initargs=(theirs,))
        # A spawned worker would run the user's script again, and has no need of it.
        script, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
        try:
            return self._pool.submit(*job)
        except BrokenExecutor:
            self.close()
            return self.submit(*job)
        finally:
            sys.modules["__main__"] = script

    def died(self, error: BaseException) -> bool:
        return isinstance(error, BrokenExecutor)

    def close(self) -> None:
        if self._pool:
            self._lifeline.close()
            self._pool.shutdown()
            self._pool = None


class Cluster(_Elsewhere):
    def __init__(self, setting: Setting, with_files: bool, client: Any) -> None:
        super().__init__(setting, with_files, max(1, sum(client.nthreads().values())))
        self._executor = client.get_executor(pure=False)

    def submit(self, *job: Any) -> Future[list[Row]]:
        future: Future[list[Row]] = self._executor.submit(*job)
        return future

    def died(self, error: BaseException) -> bool:
        return type(error).__name__ == "KilledWorker"

    def close(self) -> None:
        self._executor.shutdown(wait=False)  # cancels what is out, and leaves the cluster running


def crew(workers: Any, setting: Setting, with_files: bool) -> Here:
    if hasattr(workers, "get_executor"):
        return Cluster(setting, with_files, workers)
    count = whole("workers, unless a Dask client,", workers, 1, MAX_WORKERS)
    return Here(setting, with_files) if count == 1 else Processes(setting, with_files, count)

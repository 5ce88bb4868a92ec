"""Playing batches of games: here, in local processes, or on a Dask cluster.

Workers must run the very code that this process has loaded. cloudpickle sends what a cell or a script defines by
value, but what a module defines only by name. A worker would then import the file, which may have been edited since
this process did. So the user's own modules go by value too.
"""

import functools
import io
import os
import signal
import sys
import sysconfig
import threading
import warnings
from collections import Counter, deque
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, CancelledError, Future, as_completed, wait
from contextlib import suppress
from itertools import islice
from multiprocessing import Pipe
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar, cast

import cloudpickle
import loky

from catan_lab._checks import check_within_limit
from catan_lab.errors import CatanError, ReadError
from catan_lab.study.setting import StudyRow, StudySetting, play_batch, seed_of_game

_MAX_WORKERS = 256
# How often a worker may die while a game is out, before that game is played alone, and before the study stops with an
# error. One death may be chance, such as a machine that left the cluster; each further try costs a fresh worker.
_DEATHS_TO_ISOLATE = 2
_DEATHS_TO_GIVE_UP = 4
_BATCHES_PER_WORKER = 2  # one to play, and one waiting, so that no worker is idle
_POLL_SECONDS = 0.5  # between looks at the workers: the longest that a closed client goes unnoticed
_CACHED_FUNCTION = type(functools.cache(abs))

T = TypeVar("T")
R = TypeVar("R")
KeepRows = Callable[[list[StudyRow]], None]
Job = Future[list[StudyRow]]


class ClientClosed(CatanError):
    """The Dask client can take no more games."""

    def __init__(self) -> None:
        super().__init__("the Dask client is closed, or has lost its scheduler")


class Runner:
    """Plays a study's games in this process. `with_files` adds the text of each game's file to its rows."""

    worker_count = 1

    def __init__(self, setting: StudySetting, with_files: bool) -> None:
        self.setting = setting
        self.with_files = with_files

    def play(self, batches: Iterable[range], keep: KeepRows) -> None:
        """Play the games with these numbers, and hand each batch's rows to `keep` as it finishes."""
        for batch in batches:
            rows: list[StudyRow] = []
            try:
                for number in batch:
                    rows += self.setting.rows(number, self.with_files)
            finally:  # an interrupt keeps the batch's finished games
                if rows:
                    keep(rows)

    def close(self) -> None:
        """Let go of any workers."""


class _BatchQueue:
    """The batches still to send, led by those that were lost with a worker."""

    def __init__(self, batches: Iterable[range]) -> None:
        # Batches are drawn only when needed, since their length depends on the number of workers, which can change.
        self._fresh = iter(batches)
        self._waiting = deque[range]()
        self.deaths = Counter[int]()  # for each game, the workers that died while it was out

    def _is_isolated(self, batch: range) -> bool:
        return self.deaths[batch[0]] >= _DEATHS_TO_ISOLATE

    def take(self, running: Collection[range]) -> range | None:
        """The next batch, if there is one that may run beside these."""
        if not self._waiting:
            self._waiting.extend(islice(self._fresh, 1))
        if not self._waiting:
            return None
        # An isolated game runs alone, so that the next death points at that one game.
        if running and any(self._is_isolated(batch) for batch in (self._waiting[0], *running)):
            return None
        return self._waiting.popleft()

    def put_back(self, lost: range) -> None:
        self.deaths.update(lost)
        if self._is_isolated(lost):
            self._waiting.extendleft(range(number, number + 1) for number in reversed(lost))
        else:
            self._waiting.appendleft(lost)


class _ParallelRunner(Runner):
    """Sends batches to workers, and sends them again if a worker dies."""

    def __init__(self, setting: StudySetting, with_files: bool, worker_count: int) -> None:
        super().__init__(setting, with_files)
        self.worker_count = worker_count
        self._packed = _pack(setting)

    def submit(self, *call: Any) -> Job:
        raise NotImplementedError

    def lost_its_worker(self, error: BaseException) -> bool:
        """Whether this error means that a batch was lost, through no fault that a bot raised."""
        raise NotImplementedError

    def check_open(self) -> None:
        """Raise if no more results can come."""

    def play(self, batches: Iterable[range], keep: KeepRows) -> None:
        queue = _BatchQueue(batches)
        running: dict[Job, range] = {}
        while True:
            while len(running) < _BATCHES_PER_WORKER * self.worker_count and (batch := queue.take(running.values())):
                running[self.submit(play_batch, self._packed, batch, self.with_files)] = batch
            if not running:
                return
            failures = []
            for future in wait(running, timeout=_POLL_SECONDS, return_when=FIRST_COMPLETED).done:
                batch = running.pop(future)
                error = CancelledError() if future.cancelled() else future.exception()
                if error is None:
                    keep(future.result())
                else:
                    failures.append((batch, error))
            self.check_open()
            for batch, error in failures:
                self._retry_or_raise(queue, batch, error)

    def _retry_or_raise(self, queue: _BatchQueue, batch: range, error: BaseException) -> None:
        if not self.lost_its_worker(error):
            raise error
        queue.put_back(batch)
        number = batch[0]
        if queue.deaths[number] >= _DEATHS_TO_GIVE_UP:
            seed = seed_of_game(self.setting.seed, number)
            raise CatanError(f"a worker dies whenever it plays game {number} (seed {seed}); try workers=1")


def _start_worker(parent_pipe: Any) -> None:
    """Leave interrupts to the parent process, and exit when its end of the pipe closes."""

    def watch() -> None:
        with suppress(EOFError, OSError):
            parent_pipe.recv()
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def _start_pool(count: int) -> tuple[loky.ProcessPoolExecutor, Any]:
    """Local workers, and a pipe's end. They exit when that closes, even because this process is killed."""
    workers_end, own_end = Pipe(duplex=False)
    # Unlike the standard pool, loky's does not run the user's script again, and keeps to Windows' limit of 61.
    return loky.ProcessPoolExecutor(count, initializer=_start_worker, initargs=(workers_end,)), own_end


def in_processes(work: Callable[[T], R], items: Iterable[T], count: int) -> Iterator[R]:
    """Each item's result as soon as it is ready, from so many local workers, which end when this is closed."""
    # Loky renews a worker that has grown, as the solver makes it do. Its warning of a leak would only alarm.
    warnings.filterwarnings("ignore", "A worker was restarted|A worker stopped", UserWarning, "loky")
    pool, pipe = _start_pool(count)
    try:
        for job in as_completed([pool.submit(work, item) for item in items]):
            yield job.result()
    except BrokenExecutor:
        raise CatanError("a worker process died, perhaps for lack of memory; run this again") from None
    finally:
        pool.shutdown(kill_workers=True)
        pipe.close()


class _ProcessRunner(_ParallelRunner):
    """Local workers."""

    _pool: loky.ProcessPoolExecutor | None = None

    def submit(self, *call: Any) -> Job:
        if self._pool is None:
            self._pool, self._pipe_to_workers = _start_pool(self.worker_count)
        try:
            return cast(Job, self._pool.submit(*call))
        except BrokenExecutor:
            self.close()
            return self.submit(*call)

    def lost_its_worker(self, error: BaseException) -> bool:
        return isinstance(error, BrokenExecutor)

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(kill_workers=True)
            self._pipe_to_workers.close()
            self._pool = None


class _DaskRunner(_ParallelRunner):
    """A Dask cluster, which may grow, shrink or be closed while it plays."""

    def __init__(self, setting: StudySetting, with_files: bool, client: Any) -> None:
        self._client = client
        self.check_open()
        super().__init__(setting, with_files, self._count_threads())
        self._executor = client.get_executor(pure=False)
        self._closed = threading.Event()
        threading.Thread(target=self._follow_worker_count, daemon=True).start()

    def _count_threads(self) -> int:
        return max(1, sum(self._client.nthreads().values()))

    def _follow_worker_count(self) -> None:
        """Runs in a thread, because a question to a client that is being closed may never be answered."""
        while not self._closed.wait(_POLL_SECONDS):
            with suppress(Exception):  # the last count will do, and `check_open` reports a lost client
                self.worker_count = self._count_threads()

    def check_open(self) -> None:
        if self._client.status != "running":
            raise ClientClosed

    def submit(self, *call: Any) -> Job:
        try:
            return cast(Job, self._executor.submit(*call))
        except Exception:
            self.check_open()
            raise

    def lost_its_worker(self, error: BaseException) -> bool:
        # Restarting a cluster cancels what is out.
        return isinstance(error, CancelledError) or type(error).__name__ == "KilledWorker"

    def close(self) -> None:
        self._closed.set()
        if self._client.status == "running":
            self._executor.shutdown(wait=False)  # cancels what is out, and leaves the cluster running


def make_runner(workers: Any, setting: StudySetting, with_files: bool) -> Runner:
    """The runner for `workers`: a number of processes, or a Dask client."""
    if hasattr(workers, "get_executor"):
        return _DaskRunner(setting, with_files, workers)
    count = check_within_limit("workers, unless a Dask client,", workers, 1, _MAX_WORKERS)
    return Runner(setting, with_files) if count == 1 else _ProcessRunner(setting, with_files, count)


def _pack(setting: StudySetting) -> bytes:
    """What `play_batch` reads."""
    modules = [module for module in list(sys.modules.values()) if _is_users_own(module)]
    try:
        return _pack_by_value(setting, modules)
    except Exception as error:  # pickling runs the objects' own code, which can raise anything
        obstacle = str(error)
    # A module that holds a lock or an open file cannot travel, but a worker can import it and make its own.
    try:
        packed: bytes = cloudpickle.dumps(vars(setting))
    except Exception as error:
        raise ReadError(
            f"a bot cannot be sent to the workers ({error}); let it open files and connections only while it uses "
            "them, or use workers=1"
        ) from error
    warnings.warn(
        f"a bot's module cannot be sent to the workers ({obstacle}), so they import its file; "
        "if you have edited that since importing it, restart Python, or they will run other code than this process",
        stacklevel=5,
    )
    return packed


def _is_users_own(module: object) -> bool:
    """Whether a module is neither Python's, nor the kit's, nor installed."""
    if not isinstance(module, ModuleType):
        return False
    spec = vars(module).get("__spec__")
    if spec is None or sys.modules.get(spec.name) is not module or spec.name.partition(".")[0] == "catan_lab":
        return False
    # A folder of modules without an __init__.py has no file of its own.
    places = [spec.origin] if spec.has_location else list(spec.submodule_search_locations or [])
    return bool(places) and not any(_is_installed(Path(place)) for place in places)


def _is_installed(path: Path) -> bool:
    in_packages = "site-packages" in path.parts or "dist-packages" in path.parts
    return in_packages or path.is_relative_to(sysconfig.get_path("stdlib")) or path.suffix in (".so", ".pyd")


def _pack_by_value(setting: StudySetting, modules: list[ModuleType]) -> bytes:
    registered = cloudpickle.list_registry_pickle_by_value()
    added = {module for module in modules if module.__name__ not in registered}
    for module in added:
        cloudpickle.register_pickle_by_value(module)
    try:
        buffer = io.BytesIO()
        _Pickler(buffer).dump(vars(setting))
        return buffer.getvalue()
    finally:  # the registry belongs to the whole process
        for module in added:
            cloudpickle.unregister_pickle_by_value(module)


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        """A function under `functools.cache` would go by name, even from a module that goes by value."""
        if isinstance(value, _CACHED_FUNCTION) and _is_users_own(sys.modules.get(value.__module__)):
            parameters = value.cache_parameters()
            return _cached, (value.__wrapped__, parameters["maxsize"], parameters["typed"])
        return super().reducer_override(value)


def _cached(function: Callable[..., Any], maxsize: int | None, typed: bool) -> Callable[..., Any]:
    return functools.lru_cache(maxsize, typed)(function)

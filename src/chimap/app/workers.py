"""Processes that do the app's work, so that any of it can be stopped, and a failure leaves the page standing."""

from __future__ import annotations

import multiprocessing
import signal
import threading
import warnings
from contextlib import suppress
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from typing import Any

from chimap import progress
from chimap.errors import ChimapWarning, InputError

MOST_AT_ONCE = 3


def _work(connection: Connection) -> None:
    """It ends when the server's end of the connection closes."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    warnings.simplefilter("ignore", ChimapWarning)
    from chimap.app import actions

    progress.watchers.append(lambda *state: connection.send((False, state)))
    with suppress(EOFError, OSError):
        while True:
            name, arguments = connection.recv()
            connection.send((True, actions.perform(name, *arguments)))


class _Worker:
    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self.connection, theirs = context.Pipe()
        self.process = context.Process(target=_work, args=(theirs,), daemon=True)
        self.process.start()
        theirs.close()
        self.tab = ""
        """The last that it served, whose results it still holds."""

    def end(self) -> None:
        self.process.kill()
        self.process.join()


@dataclass
class _Task:
    worker: _Worker
    progress: tuple[str, float | None] = ("", None)
    stopped: bool = False


@dataclass
class Workers:
    """Each tab has at most one task at a time."""

    _idle: list[_Worker] = field(default_factory=lambda: [_Worker()])
    _tasks: dict[str, _Task] = field(default_factory=dict)
    _closed: bool = False
    _lock: threading.Lock = field(default_factory=threading.Lock)
    _room: threading.Semaphore = field(default_factory=lambda: threading.Semaphore(MOST_AT_ONCE))

    def perform(self, tab: str, name: str, *arguments: object) -> Any:
        with self._room:
            with self._lock:
                self._idle.sort(key=lambda own: own.tab == tab)
                task = self._tasks[tab] = _Task(worker := self._idle.pop() if self._idle else _Worker())
            worker.tab = tab
            try:
                worker.connection.send((name, arguments))
                while not (message := worker.connection.recv())[0]:
                    task.progress = message[1]
                return message[1]
            except (EOFError, OSError) as error:
                worker.end()
                raise InputError("work_stopped" if task.stopped else "work_failed") from error
            finally:
                with self._lock:
                    self._tasks.pop(tab, None)
                    if worker.process.is_alive() or not (self._idle or self._closed):
                        self._idle.append(worker if worker.process.is_alive() else _Worker())

    def progress(self, tab: str) -> tuple[str, float | None]:
        return task.progress if (task := self._tasks.get(tab)) else ("", None)

    def stop(self, tab: str) -> None:
        with self._lock:
            if task := self._tasks.get(tab):
                task.stopped = True
                task.worker.end()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for worker in [*self._idle, *(task.worker for task in self._tasks.values())]:
                worker.end()

"""Runs native work on a thread of its own, so that the main one still hears Ctrl-C."""

import threading
import warnings
from collections.abc import Callable, Iterable
from concurrent.futures import Future, wait
from inspect import currentframe
from pathlib import Path
from typing import Generic, TypeVar

from . import _native
from .errors import GarimpoWarning

T = TypeVar("T")

# On Windows, a wait with no end is deaf to Ctrl-C.
POLL_SECONDS = 0.1


class Job(Generic[T]):
    def __init__(self, work: Callable[[_native.Cancel], T]) -> None:
        self._cancel = _native.Cancel()
        self.future: Future[T] = Future()
        threading.Thread(target=self._perform, args=[work], name="garimpo").start()

    def _perform(self, work: Callable[[_native.Cancel], T]) -> None:
        try:
            self.future.set_result(work(self._cancel))
        except BaseException as error:  # noqa: BLE001
            self.future.set_exception(error)

    def result(self) -> T:
        try:
            while not wait([self.future], POLL_SECONDS).done:
                pass
        except BaseException:
            self.stop()
            raise
        return self.future.result()

    def stop(self) -> None:
        """Returns when the job has written its files and let go of its folder."""
        self._cancel.cancel()
        wait([self.future])


def warn(messages: Iterable[str]) -> None:
    """In the name of the first caller outside this package."""
    frame, level = currentframe(), 1
    while frame and Path(frame.f_code.co_filename).parent == Path(__file__).parent:
        frame, level = frame.f_back, level + 1
    for message in messages:
        warnings.warn(message, GarimpoWarning, stacklevel=level)

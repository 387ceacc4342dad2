"""Collecting the warnings of one job, while other threads of a worker run theirs."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from skphylo.exceptions import DataWarning

# The settings of `warnings` belong to the whole process, so the first job changes them and the last restores them.
_lock, _restore = threading.Lock(), ExitStack()
_open: list[tuple[int, list[str]]] = []


@contextmanager
def collecting_warnings() -> Iterator[list[str]]:
    """Gather the messages of this thread's data warnings in a list, instead of showing them."""
    messages: list[str] = []
    job = (threading.get_ident(), messages)
    with _lock:
        if not _open:
            _divert()
        _open.append(job)
    try:
        yield messages
    finally:
        with _lock:
            _open[:] = [other for other in _open if other is not job]
            if not _open:
                _restore.close()


def _divert() -> None:
    _restore.enter_context(warnings.catch_warnings(action="always", category=DataWarning))
    show = warnings.showwarning

    def collect(message: Warning | str, category: type[Warning], *args: Any, **kwargs: Any) -> None:
        mine = [messages for thread, messages in _open.copy() if thread == threading.get_ident()]
        if mine and issubclass(category, DataWarning):
            mine[-1].append(str(message))
        else:
            show(message, category, *args, **kwargs)

    warnings.showwarning = collect

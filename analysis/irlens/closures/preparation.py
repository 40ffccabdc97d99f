"""Summarises modules ahead of analysis: on every core, and from the disk cache for a program of several."""

import gc
import os
import pickle
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import contextmanager, suppress
from functools import lru_cache
from typing import NamedTuple

from irlens import cache
from irlens.closures.index import Checkpoint, Index, adopt, carry_on, digest_of, symbols_of, undigested
from irlens.program.layout import Layout, layout_of, new_layout
from irlens.syntax import chunks
from irlens.syntax.module import Module
from irlens.syntax.outline import Item

# Told how much of how much is done.
Progress = Callable[[int, int], None]

_BATCH_CHARACTERS = 150_000
# Less than this is done before another process would have started.
_LEAST_SHARED_CHARACTERS = {"fork": 1_000_000, "spawn": 8_000_000}
# A fork ends up with a copy of most of the text.
_MOST_FORKED_CHARACTERS = 30_000_000
# Each takes memory, and with this many the flow takes most of the time.
_MOST_WORKERS = 7


class _Batch(NamedTuple):
    module: Module
    items: list[Item]


def _batches(module: Module, items: list[Item]) -> Iterator[_Batch]:
    """Function bodies come first and the rest last, so the two ends share few shapes and learn each once."""
    batch, size = _Batch(module, []), 0
    for item in sorted(items, key=lambda item: item.kind != "define" or len(item.text) < 700):
        batch.items.append(item)
        size += len(item.text)
        if size > _BATCH_CHARACTERS:
            yield batch
            batch, size = _Batch(module, []), 0
    yield from [batch] if batch.items else ()


def _heading(module: Module) -> str:
    """The part of a module that its summaries depend on, besides each item's own text."""
    return "\n".join(item.text for item in module.of_kind("datalayout", "triple", "type"))


@lru_cache(maxsize=2)
def _layout_from(heading: str) -> Layout:
    return new_layout(Module.parse(heading))


def _digest_elsewhere(heading: str, texts: list[str]) -> bytes:
    layout = _layout_from(heading)
    return pickle.dumps([digest_of(Item(text), layout) for text in texts], pickle.HIGHEST_PROTOCOL)


def _start_worker() -> None:
    import multiprocessing
    import signal
    import threading

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(0)

    gc.disable()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()


# After a fork the parent pays for each page that it writes, so a command forks once and keeps its workers.
_forked: list[Executor] = []


@contextmanager
def _pool(start_method: str, size: int) -> Iterator[Executor | None]:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    workers = min(cores - 1, size // 1_000_000, _MOST_WORKERS)
    if _forked or size < _LEAST_SHARED_CHARACTERS[start_method] or workers < 1:
        yield next(iter(_forked), None)
        return
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    may_fork = size < _MOST_FORKED_CHARACTERS and start_method in multiprocessing.get_all_start_methods()
    method = start_method if may_fork else "spawn"
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context(method), _start_worker)
    if method == "fork":
        _forked.append(pool)
    try:
        yield pool
    finally:
        if pool not in _forked:
            pool.shutdown(wait=False, cancel_futures=True)


def _digest_all(batches: list[_Batch], pool: Executor | None, progress: Progress, checkpoint: Checkpoint) -> None:
    """Workers start from the back and this thread from the front, until they meet. It never waits for a worker."""
    headings = {module: _heading(module) for module in {batch.module for batch in batches}} if pool else {}
    left, futures = deque(batches), deque[Future[bytes]]()
    with suppress(BrokenExecutor, OSError):
        for module, items in reversed(batches) if pool else ():
            assert pool
            futures.append(pool.submit(_digest_elsewhere, headings[module], [item.text for item in items]))
    while left:
        progress(len(batches) - len(left), len(batches))
        if len(futures) == len(left):
            futures.pop().cancel()
        module, items = left.popleft()
        for item in items:
            checkpoint()
            digest_of(item, layout_of(module))
        # What a killed worker leaves undone falls to this thread.
        while futures and futures[0].done() and not futures[0].exception():
            adopt(*left.pop(), pickle.loads(futures.popleft().result()))
        if batches[0].module is not batches[-1].module and not (left and left[0].module is module):
            # What was learnt of each shape would outweigh the summaries of a large program.
            layout_of(module).plans.clear()


def prepare(
    modules: Sequence[Module], start_method: str, use_cache: bool, progress: Progress, checkpoint: Checkpoint = carry_on
) -> None:
    """`start_method` is fork for a caller that has no threads, and spawn for any other."""
    batches, unsaved = list[_Batch](), []
    for module in (module for module in modules if Index not in module.memo):
        checkpoint()
        items = undigested(module)
        if use_cache and len(items) == len(module.table("@")):
            if (digests := cache.load("summaries", module.path, cache.fingerprint(module))) is not None:
                adopt(module, items, digests)
                continue
            unsaved.append(module)
        batches += _batches(module, items)
    with _pool(start_method, sum(len(item.text) for batch in batches for item in batch.items)) as pool:
        _digest_all(batches, pool, progress, checkpoint)
    for module in unsaved:
        digests = [digest_of(item, layout_of(module)) for item in symbols_of(module)]
        cache.save("summaries", module.path, cache.fingerprint(module), digests)
    if len(unsaved) > 1:
        chunks.known.clear()

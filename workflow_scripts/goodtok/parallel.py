"""An ordered map over a stream, in worker processes and in bounded memory."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from typing import TypeVar

Given = TypeVar("Given")
Made = TypeVar("Made")

# UDPipe needs half a second for this much. Larger shards leave workers idle at the end.
SHARD_CHARACTERS = 20_000


def shards(items: Iterable[Given], size: Callable[[Given], int], limit: int) -> Iterator[list[Given]]:
    shard: list[Given] = []
    filled = 0
    for item in items:
        shard.append(item)
        filled += size(item)
        if filled >= limit:
            yield shard
            shard, filled = [], 0
    if shard:
        yield shard


def ordered_map(
    function: Callable[[Given], Made], items: Iterable[Given], size: Callable[[Given], int], processes: int
) -> Iterator[Made]:
    """Executor.map would read the whole stream first; this keeps a bounded number of shards in flight."""
    if processes == 1:
        yield from map(function, items)
        return
    with ProcessPoolExecutor(processes) as pool:
        pending: deque[Future[list[Made]]] = deque()
        for shard in shards(items, size, SHARD_CHARACTERS):
            pending.append(pool.submit(_apply, function, shard))
            if len(pending) >= 16 * processes:
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()


def _apply(function: Callable[[Given], Made], shard: list[Given]) -> list[Made]:
    return [function(item) for item in shard]

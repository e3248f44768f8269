"""The processes that train one model together under torchrun. Alone, a process is a team of one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import torch
from torch import Tensor, distributed

from goodtok.training.device import gpu_works

# The leader may wait this long for another job that trains the same model.
LONGEST_WAIT = timedelta(days=30)


@dataclass(frozen=True)
class Team:
    rank: int = 0
    size: int = 1
    # A group on the CPUs, so that a decision makes no host wait for its GPU.
    hosts: Any = None

    @property
    def leads(self) -> bool:
        return self.rank == 0

    def decide(self, choice: bool = False) -> bool:
        """The leader's choice, for everyone."""
        if self.size == 1:
            return choice
        flag = torch.tensor(int(choice))
        distributed.broadcast(flag, 0, self.hosts)
        return bool(flag)

    def share_value(self, value: Any) -> Any:
        """The leader's, for everyone."""
        values = [value]
        if self.size > 1:
            distributed.broadcast_object_list(values, 0, self.hosts)
        return values[0]

    def anyone(self, says: bool) -> bool:
        if self.size == 1:
            return says
        count = torch.tensor(int(says))
        distributed.all_reduce(count, group=self.hosts)
        return bool(count)

    def mean(self, value: Tensor) -> Tensor:
        if self.size > 1:
            distributed.all_reduce(value)
        return value / self.size

    def share(self, count: int) -> slice:
        """This process's rows of a batch."""
        return slice(count * self.rank // self.size, count * (self.rank + 1) // self.size)


ALONE = Team()


@contextmanager
def joined_team() -> Iterator[Team]:
    if torch.cuda.is_available():
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
    distributed.init_process_group("nccl" if gpu_works() else "gloo")
    hosts = distributed.new_group(backend="gloo", timeout=LONGEST_WAIT)
    yield Team(distributed.get_rank(), distributed.get_world_size(), hosts)
    distributed.destroy_process_group()

"""How fast this machine trains a model, when it is as busy as in a run."""

import multiprocessing
import statistics
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from goodtok.cluster.gpus import leaving_gpu_free, visible_cards
from goodtok.config.recipes import Architecture, Compute, Pretraining
from goodtok.training.objectives import OBJECTIVES

if TYPE_CHECKING:
    from goodtok.training.loop import Training

MEASURED_SECONDS, MIN_STEPS = 1.0, 4
# More jobs than this hardly slow each other further, and would each need their memory.
MAX_MEASURING = 8
# A job's start and end take this much longer than our imports, which count within bounds for a cold disk.
EXTRA_SECONDS, START_SECONDS = 3, (4, 14)


class Pace:
    def __init__(self, cores: int, jobs: int) -> None:
        started = time.monotonic()
        from goodtok.training.device import gpu_works

        for objective in OBJECTIVES.values():
            objective.learner()
        least, most = START_SECONDS
        self.start_seconds = min(max(EXTRA_SECONDS + time.monotonic() - started, least), most)
        self.cores, self.on_gpu = cores, gpu_works()
        self.threads = max(1, cores // jobs)
        self.jobs_at_once = min(cores // self.threads, max(1, len(visible_cards())) if self.on_gpu else jobs)

    def step_seconds(self, architecture: Architecture, recipe: Pretraining, entries: int) -> float:
        work = architecture, recipe, entries, self.threads
        if self.on_gpu:
            return leaving_gpu_free(partial(_measure, *work))
        count = min(self.jobs_at_once, MAX_MEASURING)
        with ProcessPoolExecutor(count, multiprocessing.get_context("fork")) as pool:
            jobs = [pool.submit(_measure, *work) for _ in range(count)]
            return statistics.mean(job.result() for job in jobs)


def _measure(architecture: Architecture, recipe: Pretraining, entries: int, threads: int) -> float:
    import torch

    from goodtok.training.autotune.synthetic import made_up_pretraining
    from goodtok.training.device import choose_device
    from goodtok.training.loop import Training

    torch.set_num_threads(threads)
    with TemporaryDirectory() as folder:
        learner = made_up_pretraining(architecture, recipe, entries, Compute(), Path(folder))
        return typical_step_seconds(Training(learner, recipe, 0, choose_device()))


def typical_step_seconds(training: "Training", seconds: float = MEASURED_SECONDS) -> float:
    """Only the later half of the steps counts: the first sets things up, and the heap grows for several."""
    laps = list[float]()
    while training.step < training.total_steps and (len(laps) < MIN_STEPS or sum(laps[1:]) < seconds):
        started = time.perf_counter()
        training.take_step()
        training.weights[0].flatten()[0].item()
        laps.append(time.perf_counter() - started)
    return statistics.median(laps[len(laps) // 2 :])

"""What a training shows of itself while it runs, and what resuming costs."""

import ctypes
import re
import shutil
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
from support import wait_for
from support.events import events_in

from goodtok import progress
from goodtok.cluster.notes import SHARING
from goodtok.config.recipes import Optimization, Phase
from goodtok.errors import InputError
from goodtok.files import read_json, write_json
from goodtok.training import attempts
from goodtok.training.attempts import Ledger, all_attempts, attempts_of
from goodtok.training.cleaning import remove_state
from goodtok.training.loop import Learner, Training
from goodtok.training.monitor import Monitor
from goodtok.training.state import State

OUTPUT = Path("results/encoders/fi/mono")


class Line(Learner):
    def __init__(self, phases, layers=1, width=2):
        self.model = torch.nn.Sequential(*(torch.nn.Linear(width, width) for _ in range(layers)))
        self.phases, self.evaluate_every, self.memory = phases, 10**6, {}

    def losses(self, phase, step):
        yield self.model(torch.ones(self.model[0].in_features)).sum(), self.phases[phase].length

    def evaluate(self, phase, steps_done):
        return {"heldout_loss": 1.0}

    def dev_score(self):
        return 0.0


def training_of(learner):
    recipe = Optimization(learning_rate=1e-3, batch=1)
    return Training(learner, recipe, 1, torch.device("cpu"))


@pytest.fixture(autouse=True)
def in_a_study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_time_left_follows_the_recent_speed_and_the_later_phase(monkeypatch):
    clock, learner, seen = [0.0], Line([Phase(steps=30, length=8), Phase(steps=10, length=32)]), {}
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: clock[0]))
    losses = learner.losses

    def slow_at_first(phase, step):
        seen[phase, step] = vars(monitor.ledger.attempt).copy()
        clock[0] += 600 if step < 5 else 60
        return losses(phase, step)

    learner.losses = slow_at_first
    with Monitor(State(Path("results/states"), "pretrain", {}, {}), OUTPUT) as monitor:
        training_of(learner).run(Path("checkpoint.pt"), 1e9, monitor=monitor)
    shown = seen[0, 20]
    assert (shown["step"], shown["steps"]) == (20, 40)
    assert shown["tokens_per_second"] == pytest.approx(8 / 60)
    assert shown["seconds_left"] == pytest.approx(10 * 60 + 10 * 240)


@pytest.mark.parametrize("is_blocked", [False, True])
def test_clearing_the_curves_costs_no_training_and_no_point(is_blocked):
    curve, folder = [{"step": step, "loss": 1 / step} for step in (1, 2, 4)], Path("results/tensorboard")
    with Monitor(State(Path("results/states"), "pretrain", {}, {}), OUTPUT) as monitor:
        monitor.show_curve(curve[:1], [0])
        shutil.rmtree(folder)
        if is_blocked:
            folder.touch()
        monitor.show_curve(curve[:2], [0, 1])
        if is_blocked:
            folder.unlink()
        monitor.show_curve(curve, [0, 1, 2])
    (run,) = (folder / "encoders/fi/mono").iterdir()
    assert events_in(run) == {"loss": [(1, 1), (2, 0.5), (4, 0.25)]}


def test_an_attempt_that_never_ends_counts_its_share_of_the_gpu(monkeypatch):
    monkeypatch.setattr(attempts, "SECONDS_BETWEEN_WRITES", 0.01)
    monkeypatch.setenv(SHARING, "4")
    ledger = Ledger(Path("results/attempts/encoders/fi/mono"), OUTPUT, "pretrain-1", "NVIDIA A100", 1)
    ledger.begin()
    (found,) = wait_for(lambda: [one for one in attempts_of(OUTPUT) if one.seconds > 0.02])
    assert found.is_alive and found.gpu_seconds == found.seconds / 4
    found.updated = time.time() - 61
    assert not found.is_alive
    ledger.end("failed")
    write_json(ledger.file.with_name("newer.json"), read_json(ledger.file) | {"format": 2})
    with pytest.raises(InputError, match="format version 2"):
        all_attempts()


def test_another_recipe_has_its_own_curve_and_cleaning_keeps_the_hours():
    states = [State(Path("results/states"), "pretrain", {"steps": steps}, {}) for steps in (2, 3)]
    for state in states:

        def train(_, state=state):
            with Monitor(state, OUTPUT) as monitor:
                learner = Line([Phase(steps=state.identity["settings"]["steps"], length=8)])
                training_of(learner).run(state.checkpoint, 1e9, monitor=monitor)

        state.produce(train, OUTPUT)

    def lengths():
        return sorted(len(events_in(one)["loss"]) for one in Path().glob("results/tensorboard/*/fi/mono/*"))

    assert lengths() == [2, 3]
    remove_state(states[0].folder)
    assert lengths() == [3] and [attempt.step for attempt in all_attempts()] == [2, 3]


def resident(name):
    return 1024 * int(re.search(rf"{name}:\s+(\d+)", Path("/proc/self/status").read_text())[1])


@pytest.mark.skipif(not Path("/proc/self/clear_refs").exists(), reason="needs Linux's peak of memory")
def test_resuming_holds_little_of_the_checkpoint_in_memory(monkeypatch):
    """On a GPU, the optimizer takes none of the host's memory. Here, its moments share one tensor."""
    phases, file = [Phase(steps=1, length=8)], Path("checkpoint.pt")
    first = training_of(Line(phases, layers=24, width=512))
    first.run(file, 0)
    second, zeros_like = training_of(Line(phases, layers=24, width=512)), torch.zeros_like
    room = zeros_like(second.weights[0])
    monkeypatch.setattr(torch, "zeros_like", lambda weight: room if weight.ndim > 1 else zeros_like(weight))
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    before = resident("VmRSS")
    second.run(file, 0)
    assert resident("VmHWM") - before < file.stat().st_size / 4
    assert all(map(torch.equal, first.weights, second.weights))
    assert str(file.absolute()) not in Path("/proc/self/maps").read_text()

"""GPU time is never lost or spent twice."""

import json
import os
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import nullcontext
from functools import partial
from pathlib import Path

import pytest
import torch
from filelock import FileLock
from safetensors.torch import load_file
from support import TINY, goodtok, goodtok_command, json_lines, study, wait_for, words_of, write
from support.events import events_in, events_of_curve

from goodtok.cluster.allocation import OutOfTime
from goodtok.cluster.notes import SUPERVISOR, Interrupted
from goodtok.errors import InputError
from goodtok.files import atomic_file
from goodtok.study.grid import Cell
from goodtok.training import device, loop
from goodtok.training.attempts import read_attempts
from goodtok.training.jobs import FinetuningJob, PretrainingJob
from goodtok.training.state import State

PRETRAINING = {
    "trains": "everything",
    "phases": [{"steps": 12, "length": 32, "warmup": 2}, {"steps": 8, "length": 64, "warmup": 1}],
    "batch": 16,
    "learning_rate": 1e-3,
    "weight_decay": 0.01,
    "evaluate_every": 5,
}
FINETUNING = {
    "learning_rate": 3e-3,
    "batch": 20,
    "length": 64,
    "epochs": 4,
    "evaluate_every": 3,
    "keep_weights": True,
}

# The real command line, in a process that gets SIGKILL while it writes a checkpoint.
KILLED_WHILE_SAVING = """
import os, signal, torch
from goodtok.cli import main
save = torch.save
def save_or_die(checkpoint, file):
    if checkpoint["step"] == 12:
        file.write(b"half a checkpoint")
        file.flush()
        os.kill(os.getpid(), signal.SIGKILL)
    save(checkpoint, file)
torch.save = save_or_die
main()
"""


@pytest.fixture(autouse=True)
def on_the_cpu(request, monkeypatch):
    """Only a CPU repeats a run bit for bit."""
    if "gpu" not in request.node.name:
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
        monkeypatch.setattr(torch.cuda, "is_available", lambda: False)


@pytest.fixture
def job(tokens, causal_tokens, checkpoint, datasets):
    def arguments(kind, folder, **changes):
        tokenizer, shards = (causal_tokens,) * 2 if kind == "causal" else (checkpoint, tokens)
        if kind == "causal":
            kind, changes = "pretrain", changes | {"objective": "causal"}
        if kind == "pretrain":
            own = ["--recipe", PRETRAINING | changes, "--tokens", shards, "--architecture", TINY.as_dict()]
        else:
            own = ["--recipe", FINETUNING | changes, "--task", "udp", "--dataset", datasets / "udp"]
            own += ["--encoder", checkpoint]
        places = ["--states", folder / "states", "--output", folder / "output"]
        return [kind, *own, "--tokenizer", tokenizer, "--compute", {"checkpoint_seconds": 0}, *places]

    return arguments


class Steps(list):
    """The steps taken in this process. Raises instead of taking step `stop_at`."""

    stop_at = None


@pytest.fixture
def steps(monkeypatch):
    taken, take_step = Steps(), loop.Training.take_step

    def counted(training):
        if training.step == taken.stop_at:
            taken.stop_at = None
            raise InterruptedError
        taken.append(training.step)
        take_step(training)

    monkeypatch.setattr(loop.Training, "take_step", counted)
    return taken


def results(folder):
    files = [file for file in (folder / "output").rglob("*") if file.is_file()]
    assert any(file.name == "model.safetensors" for file in files)
    return {file.relative_to(folder): file.read_bytes() for file in files if file.name != "provenance.json"}


@pytest.mark.parametrize("kind", ["pretrain", "causal", "finetune"])
def test_a_killed_job_ends_bit_for_bit_as_a_straight_one(job, steps, tmp_path, kind):
    goodtok(*job(kind, tmp_path / "straight"))
    arguments = job(kind, tmp_path / "killed")
    killed = subprocess.run([sys.executable, "-c", KILLED_WHILE_SAVING, *words_of(arguments)])
    assert killed.returncode == -signal.SIGKILL
    assert not (tmp_path / "killed/output").exists()
    steps.clear()
    goodtok(*arguments)
    assert steps == list(range(11, 20))
    assert results(tmp_path / "killed") == results(tmp_path / "straight")
    assert not list((tmp_path / "killed").rglob("*checkpoint*"))
    # The events of step 12 were written before the kill, and the step was taken again.
    (events,) = tmp_path.glob("killed/states/*/tensorboard")
    assert events_in(events) == events_of_curve(tmp_path / "killed/output")
    lost, second = read_attempts(tmp_path.glob("killed/states/*/attempts/*"))
    assert (lost.ended, lost.steps, second.ended, second.step) == (None, 20, "finished", 20)
    assert lost.seconds > 0


@pytest.mark.parametrize("kind", ["pretrain", "causal", "finetune"])
def test_resuming_is_exact_around_phases_and_evaluations(job, steps, tmp_path, kind):
    goodtok(*job(kind, tmp_path / "straight"))
    steps.clear()
    for steps.stop_at in (0, 1, 5, 12, 13, 19):
        with pytest.raises(InterruptedError):
            goodtok(*job(kind, tmp_path / "stopped"))
    goodtok(*job(kind, tmp_path / "stopped"))
    assert steps == list(range(20))
    assert results(tmp_path / "stopped") == results(tmp_path / "straight")


def test_fp16_scales_its_loss_and_resumes_with_that_scale(job, steps, tmp_path, monkeypatch):
    def run(name, stop_at=None):
        steps.stop_at = stop_at
        with pytest.raises(InterruptedError) if stop_at else nullcontext():
            goodtok(*job("pretrain", tmp_path / name, mixed_precision=True))

    def losses(name):
        points = json_lines((tmp_path / name / "output/curve.jsonl").read_text())
        return [point["loss"] for point in points if "loss" in point]

    run("fp32")
    run("older", stop_at=5)
    (file,) = tmp_path.glob("older/states/*/checkpoint.pt")
    torch.save({key: value for key, value in torch.load(file).items() if key != "scaler"}, file)
    monkeypatch.setattr(device, "number_type", lambda *_: torch.float16)
    # So high that the first steps overflow, and must be skipped.
    monkeypatch.setattr(torch.amp, "GradScaler", partial(torch.amp.GradScaler, init_scale=2.0**19))
    run("straight")
    run("stopped", stop_at=10)
    (file,) = tmp_path.glob("stopped/states/*/checkpoint.pt")
    assert 1 < torch.load(file)["scaler"]["scale"] < 2**19
    run("stopped")
    assert results(tmp_path / "stopped") == results(tmp_path / "straight")
    assert "fp16 with loss scaling" in (tmp_path / "straight/output/provenance.json").read_text()
    monkeypatch.setattr(torch.amp, "GradScaler", partial(torch.amp.GradScaler, init_scale=2.0**10))
    run("older")
    assert losses("older") != losses("fp32") and losses("older") == pytest.approx(losses("fp32"), abs=2e-3)


def test_a_job_that_is_asked_to_stop_saves_first(job, steps, tmp_path, monkeypatch):
    monkeypatch.setenv(SUPERVISOR, str(write(tmp_path / "supervisor/stop", "").parent))
    arguments = [*job("pretrain", tmp_path), "--compute", {"checkpoint_seconds": 900}]
    with pytest.raises(Interrupted, match="asked to stop"):
        goodtok(*arguments)
    monkeypatch.delenv(SUPERVISOR)
    goodtok(*arguments)
    assert steps == list(range(20))


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("kind", ["pretrain", "finetune"])
def test_resuming_on_a_gpu_follows_the_same_curve(job, steps, tmp_path, kind):
    goodtok(*job(kind, tmp_path / "straight"))
    steps.clear()
    for steps.stop_at in (5, 12):
        with pytest.raises(InterruptedError):
            goodtok(*job(kind, tmp_path / "stopped"))
    goodtok(*job(kind, tmp_path / "stopped"))
    assert steps == list(range(20))
    straight, stopped = (
        [p["loss"] for p in json_lines((tmp_path / name / "output/curve.jsonl").read_text()) if "loss" in p]
        for name in ("straight", "stopped")
    )
    assert len(stopped) == 20 and stopped == pytest.approx(straight, abs=1e-3)


def test_a_finished_job_publishes_again_from_a_moved_folder_without_torch(job, tmp_path):
    goodtok(*job("pretrain", tmp_path / "here"))
    before = results(tmp_path / "here")
    shutil.rmtree(tmp_path / "here/output")
    (tmp_path / "here").rename(tmp_path / "there")
    python, *command = goodtok_command(*job("pretrain", tmp_path / "there"))
    imports = subprocess.run(
        [python, "-X", "importtime", *command], capture_output=True, text=True, check=True
    )
    assert "goodtok.training.state" in imports.stderr and " torch" not in imports.stderr
    assert results(tmp_path / "there") == before
    assert (tmp_path / "there/output/model.safetensors").stat().st_nlink == 2


@pytest.mark.parametrize("change", [{"learning_rate": 1e-4}, {"version": 2}])
def test_a_changed_recipe_starts_afresh(job, steps, tmp_path, change):
    steps.stop_at = 5
    with pytest.raises(InterruptedError):
        goodtok(*job("pretrain", tmp_path))
    steps.clear()
    goodtok(*job("pretrain", tmp_path, **change))
    assert steps == list(range(20))


def test_changed_input_content_starts_afresh(job, steps, datasets, tmp_path):
    dataset = shutil.copytree(datasets / "udp", tmp_path / "copy")
    arguments = job("finetune", tmp_path, epochs=1)
    goodtok(*arguments)
    goodtok(*arguments, "--dataset", dataset)
    assert len(steps) == 5
    (dataset / "train.jsonl").write_text((dataset / "train.jsonl").read_text().replace("ferry", "baker"))
    goodtok(*arguments, "--dataset", dataset)
    assert len(steps) == 10


def test_a_checkpoint_of_another_format_is_refused(job, steps, tmp_path):
    steps.stop_at = 2
    with pytest.raises(InterruptedError):
        goodtok(*job("pretrain", tmp_path))
    (path,) = tmp_path.rglob("checkpoint.pt")
    torch.save(torch.load(path) | {"format": 99}, path)
    with pytest.raises(InputError, match="format version 99"):
        goodtok(*job("pretrain", tmp_path))


@pytest.mark.parametrize("kind", ["pretrain", "finetune"])
def test_a_full_disk_loses_only_the_work_since_the_last_checkpoint(job, steps, tmp_path, monkeypatch, kind):
    goodtok(*job(kind, tmp_path / "straight"))
    steps.stop_at = 7
    with pytest.raises(InterruptedError):
        goodtok(*job(kind, tmp_path / "full"))
    real_open = Path.open

    def open_on_a_full_disk(path, *arguments, **options):
        return real_open(Path("/dev/full") if ".checkpoint.pt." in path.name else path, *arguments, **options)

    with monkeypatch.context() as patch, pytest.raises(OSError, match=r"disk full|No space"):
        patch.setattr(Path, "open", open_on_a_full_disk)
        goodtok(*job(kind, tmp_path / "full"))
    steps.clear()
    goodtok(*job(kind, tmp_path / "full"))
    assert steps == list(range(7, 20))
    assert results(tmp_path / "full") == results(tmp_path / "straight")


@pytest.fixture
def forbidding_cluster(tmp_path, monkeypatch):
    """Its time is always up, and it refuses to requeue."""
    write(tmp_path / "bin/squeue", "#!/bin/sh\necho 0:00\n").chmod(0o755)
    write(tmp_path / "bin/scontrol", '#!/bin/sh\necho "may not $*" >&2; exit 1\n').chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=":")
    monkeypatch.setenv("SLURM_JOB_ID", "7")


@pytest.mark.parametrize("kind", ["pretrain", "finetune"])
def test_a_job_out_of_time_saves_its_work_for_a_retry(job, steps, forbidding_cluster, tmp_path, kind):
    arguments = [*job(kind, tmp_path / "limited"), "--compute", {"checkpoint_seconds": 1e9}]
    for _ in range(2):
        with pytest.raises(InputError, match=r"may not requeue 7.*--retries"):
            goodtok(*arguments, "--reserve-seconds", 5)
    assert steps == [0, 1]
    goodtok(*arguments)  # Without a reserve, the SLURM job is the user's own and is left alone.
    assert steps == list(range(20))
    goodtok(*job(kind, tmp_path / "straight"))
    assert results(tmp_path / "limited") == results(tmp_path / "straight")


def test_a_job_without_its_card_fails_at_once_unless_it_is_finished(job, steps, tmp_path, monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 99)  # Listed, but with a driver that is too old.
    with pytest.raises(InputError, match="needs 99 GPU"):
        goodtok(*job("finetune", tmp_path), "--gpus", 99)
    assert not steps
    goodtok(*job("finetune", tmp_path, epochs=1))
    goodtok(*job("finetune", tmp_path, epochs=1), "--gpus", 99)
    assert len(steps) == 5


@pytest.mark.parametrize("kind", ["pretrain", "causal"])
def test_two_processes_under_torchrun_match_one(job, forbidding_cluster, tmp_path, kind):
    """With an odd batch, accumulation, and a stop for the time limit on the way."""
    architecture = ["--architecture", TINY.changed({"dropout": 0}).as_dict()]
    goodtok(*job(kind, tmp_path / "one", batch=7), *architecture)
    compute = {"pretraining_gpus": 2, "tokens_per_pass": 96}
    team = goodtok_command(
        "--log",
        tmp_path / "log",
        *job(kind, tmp_path / "two", batch=7),
        *architecture,
        "--compute",
        compute,
    )
    stopped = subprocess.run([*team, "--reserve-seconds", "5"], capture_output=True, text=True)
    assert stopped.returncode and "may not requeue 7" in stopped.stderr
    subprocess.run(team, check=True)
    assert (tmp_path / "log").read_text().count("resuming after step 1\n") == 1
    one, two = (tmp_path / name / "output" for name in ("one", "two"))
    weights = [load_file(folder / "model.safetensors") for folder in (one, two)]
    torch.testing.assert_close(*weights, atol=1e-4, rtol=0)
    curves = [json_lines((folder / "curve.jsonl").read_text()) for folder in (one, two)]
    assert curves[1] == [pytest.approx(point, abs=1e-4) for point in curves[0]]
    records = [json.loads((folder / "provenance.json").read_text()) for folder in (one, two)]
    assert [(record["processes"], record["tokens"]) for record in records] == [(1, 6272), (2, 6272)]


def test_a_team_chooses_its_rate_together(job, tmp_path):
    recipe = {"learning_rate": [1e-5, 0.02, 1e30], "optimizer": "muon", "try_for": 0.3, "cool_down": 0.5}
    recipe |= {"phases": PRETRAINING["phases"][:1], "branches": [0.5]}
    architecture = ["--architecture", TINY.changed({"dropout": 0, "tied": False}).as_dict()]
    goodtok(*job("causal", tmp_path / "one", **recipe), *architecture)
    team = [*job("causal", tmp_path / "two", **recipe), *architecture, "--compute", {"pretraining_gpus": 2}]
    subprocess.run(goodtok_command(*team), check=True)
    one, two = (
        json.loads((tmp_path / name / "output/provenance.json").read_text()) for name in ("one", "two")
    )
    assert (two["processes"], two["learning_rate"], one["learning_rate"]) == (2, 0.02, 0.02)
    assert two["tries"] + two["branches"] == [
        pytest.approx(x, abs=0.01) for x in one["tries"] + one["branches"]
    ]


OUT_OF_MEMORY = (
    "CUDA out of memory. Tried to allocate 20.00 MiB. GPU 0 has a total capacity of 14.75 GiB of which 9.06"
    " MiB is free. Of the allocated memory 14.32 GiB is allocated by PyTorch, and 301.50 MiB is reserved by"
    " PyTorch but unallocated. If reserved but unallocated memory is large try setting"
    " PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True to avoid fragmentation."
)


def limit_memory(monkeypatch, tokens):
    """A training pass over more tokens fails halfway through its backward pass, and any other at once."""
    forward = torch.nn.LayerNorm.forward

    def fail(_=None):
        raise torch.OutOfMemoryError(OUT_OF_MEMORY)

    def limited(layer, states):
        if states[..., 0].numel() > tokens:
            states.register_hook(fail) if states.requires_grad else fail()
        return forward(layer, states)

    monkeypatch.setattr(torch.nn.LayerNorm, "forward", limited)


@pytest.mark.parametrize(("kind", "room"), [("pretrain", 128), ("finetune", 100)])
def test_a_full_gpu_gets_smaller_passes_of_the_same_batch(job, tmp_path, monkeypatch, kind, room):
    with monkeypatch.context() as patch:
        limit_memory(patch, room)
        goodtok(*job(kind, tmp_path / "full", **({"epochs": 1} if kind == "finetune" else {})))
    record = json.loads((tmp_path / "full/output/provenance.json").read_text())
    assert room / 2 <= record["tokens_per_pass"] <= room
    # Dropout is on, so only a step that is redone with the same random numbers gives the same weights.
    size = {
        "tokens_per_pass" if kind == "pretrain" else "finetuning_tokens_per_pass": record["tokens_per_pass"]
    }
    goodtok(*job(kind, tmp_path / "told", **({"epochs": 1} if kind == "finetune" else {})), "--compute", size)
    assert results(tmp_path / "full") == results(tmp_path / "told")
    assert record["tokens"] == json.loads((tmp_path / "told/output/provenance.json").read_text())["tokens"]


@pytest.mark.parametrize("kind", ["pretrain", "finetune"])
def test_a_gpu_without_room_for_one_example_is_a_clear_error(job, tmp_path, monkeypatch, kind):
    limit_memory(monkeypatch, 1)
    with pytest.raises(InputError, match=r"even with one example in a pass.*14\.75 GiB.*unallocated\.$"):
        goodtok(*job(kind, tmp_path))
    assert [attempt.ended for attempt in read_attempts(tmp_path.glob("states/*/attempts/*"))] == ["failed"]


# Python runs this at the start of every process. Only the team's second process lacks memory: once in a
# forward pass, and once in the backward pass that averages, when a part of the gradients has been sent.
UNEVEN_TEAM = """
import os, pathlib, time
if os.environ.get("RANK") == "1":
    import torch
    from goodtok.cluster.notes import asked_to_stop
    from goodtok.training.loop import Training
    forward, take_step, faults, now = torch.nn.LayerNorm.forward, Training.take_step, {}, []
    def fail(_=None):
        raise torch.OutOfMemoryError(os.environ["MESSAGE"])
    def limited(layer, states):
        if now and now.pop() == "forward":
            fail()
        if faults.pop("backward", False):
            states.register_hook(fail)
        return forward(layer, states)
    def step(training):
        faults["backward"] = training.step == 2
        now.extend(["forward"] * (training.step == 4))
        if training.step == 6:
            pathlib.Path("reached").touch()
            while not asked_to_stop():
                time.sleep(0.05)
        take_step(training)
    torch.nn.LayerNorm.forward, Training.take_step = limited, step
"""


def test_a_team_outlives_one_full_gpu_and_stops_together_on_ctrl_c(job, tmp_path):
    architecture = ["--architecture", TINY.changed({"dropout": 0}).as_dict()]
    goodtok(*job("pretrain", tmp_path / "one"), *architecture)
    site = write(tmp_path / "site/sitecustomize.py", UNEVEN_TEAM).parent
    path = os.pathsep.join(filter(None, (str(site), os.environ.get("PYTHONPATH"))))
    arguments = [*job("pretrain", tmp_path / "two"), *architecture]
    team = subprocess.Popen(
        goodtok_command(*arguments, "--compute", {"pretraining_gpus": 2}),
        env=os.environ | {"PYTHONPATH": path, "MESSAGE": OUT_OF_MEMORY},
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )
    wait_for((tmp_path / "reached").exists, team)
    os.killpg(team.pid, signal.SIGINT)
    printed = team.communicate()[1]
    assert team.returncode and "has saved its work" in printed and "Traceback" not in printed, printed
    (checkpoint,) = tmp_path.glob("two/states/*/checkpoint.pt")
    *_, attempt = read_attempts(tmp_path.glob("two/states/*/attempts/*"))
    assert (attempt.ended, attempt.devices) == ("stopped", 2)
    assert torch.load(checkpoint)["step"] == attempt.step >= 6
    goodtok(*arguments)
    weights = [load_file(tmp_path / name / "output/model.safetensors") for name in ("one", "two")]
    torch.testing.assert_close(*weights, atol=1e-4, rtol=0)


def test_two_writers_of_a_file_never_mix(tmp_path):
    with pytest.raises(FileNotFoundError), atomic_file(tmp_path / "text") as orphan:
        orphan.write("of the first")
        with atomic_file(tmp_path / "text") as second:
            second.write("second")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["second"]


def test_a_waiting_writer_gives_up_at_its_time_limit(tmp_path):
    state = State(tmp_path, "pretrain", {}, {})
    with FileLock(state.folder / "lock"), pytest.raises(OutOfTime):
        state.produce(pytest.fail, tmp_path / "output", patience=0.01)


def test_a_second_writer_waits_and_then_takes_the_result_of_the_first(tmp_path):
    state, trained = State(tmp_path, "pretrain", {}, {}), []
    state.folder.mkdir()
    second = threading.Thread(target=state.produce, args=(trained.append, tmp_path / "output"))
    with FileLock(state.folder / "lock"):
        second.start()
        second.join(0.5)
        assert second.is_alive()
        state.result.mkdir()
        (state.result / "model").write_text("of the first")
    second.join()
    assert not trained
    assert (tmp_path / "output/model").read_text() == "of the first"


def test_divergence_is_an_error_and_never_a_result(job, tmp_path):
    with pytest.raises(InputError, match="the loss is nan"):
        goodtok(*job("pretrain", tmp_path, learning_rate=1e30))
    assert not (tmp_path / "output").exists()


def test_provenance_curve_and_log(job, tmp_path):
    goodtok("--log", tmp_path / "log", *job("pretrain", tmp_path))
    provenance = json.loads((tmp_path / "output/provenance.json").read_text())
    assert provenance["steps"] == 20 and provenance["tokens"] == 16 * (12 * 32 + 8 * 64)
    assert provenance["settings"]["recipe"]["batch"] == 16
    assert provenance["versions"]["torch"].startswith(torch.__version__.split("+")[0])
    curve = json_lines((tmp_path / "output/curve.jsonl").read_text())
    assert [point["step"] for point in curve if "heldout_loss" in point] == [0, 5, 10, 12, 15, 20]
    (line,) = [line for line in (tmp_path / "log").read_text().splitlines() if "step 10/20" in line]
    assert "loss" in line and "tokens/s" in line and line.endswith("left")
    assert "bert.pooler.dense.weight" in load_file(tmp_path / "output/model.safetensors")


def test_measuring_heldout_loss_more_often_trains_nothing_again(job, steps, tmp_path):
    goodtok(*job("pretrain", tmp_path))
    goodtok(*job("pretrain", tmp_path, evaluate_every=1))
    assert len(steps) == 20


def test_publishing_works_without_hard_links_and_spares_the_users_files(tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError("Invalid cross-device link")

    monkeypatch.setattr(Path, "hardlink_to", refuse)
    own = write(tmp_path / "output/weights/mine", "kept")
    State(tmp_path, "finetune", {}, {}).produce(
        lambda result: write(result / "curve", "1"), tmp_path / "output"
    )
    assert own.exists() and (tmp_path / "output/curve").read_text() == "1"


def test_a_release_keeps_the_fingerprints_of_the_last(tmp_path):
    """If this fails, users' finished runs would be trained again."""
    for name in ("train.jsonl", "dev.jsonl", "vocab.txt", "config.json", "model.safetensors", "index.json"):
        write(tmp_path / name, name)
    grid = study()
    jobs = [
        PretrainingJob(grid.pretraining("tr", "scratch"), tmp_path, tmp_path, TINY),
        FinetuningJob(grid.finetuning(Cell("tr", "mbert", "pos")), "pos", 1, tmp_path, tmp_path, tmp_path),
    ]
    assert [job.state(tmp_path).folder.name for job in jobs] == [
        "pretrain-4b66d1fb5a0c961f937d",
        "finetune-8487ce8cd62f3e099c7f",
    ]

"""Our executor, with stand-in commands that give SLURM's own messages. test_slurm.py has a real SLURM."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from support import write
from support.slurm import TIMED_OUT, Commands, Driven, Job, fails, over_limit, says

from goodtok.cluster import dispatch
from goodtok.wiring.slurm import submitter
from goodtok.wiring.slurm.sharing import SharedJob

NEXT_ID = "echo $((100 + call))"
pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def slurm(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(submitter, "SECONDS_TO_GATHER", 0)
    commands = Commands(tmp_path, monkeypatch)
    commands.answer("sbatch", NEXT_ID)
    commands.answer("scontrol", says("MaxArraySize            = 1001"))
    for name in ("squeue", "scancel", "sacct"):
        commands.answer(name, "true")
    return commands


def row(job, state="RUNNING", reason="None", script=""):
    return f"{job}|{state}|{reason}|n1|{job.replace('_', '0')}|{script}"


def script_of(call):
    return call.split()[-1]


def arrays(slurm):
    return [next(iter(re.findall(r"--array=(\S+)", call)), None) for call in slurm.calls("sbatch")]


def leave_note(executor, job, **note):
    write(executor.scripts.file(job, "note"), json.dumps(note))


def test_each_task_runs_its_own_job_with_its_own_resources(slurm):
    jobs = [Job(number, f"echo {number}", mem_mb=memory) for number, memory in enumerate((1, 2, 1, 2, 3))]
    dispatch.write(jobs[2].log[0], {})
    executor = Driven(latency=60, array_jobs="fit")
    assert executor.start(*jobs) == {0: "101_1", 2: "101_2", 1: "102_1", 3: "102_2", 4: "103"}
    calls = slurm.calls("sbatch")
    assert [re.search(r"--mem (\d)", call)[1] for call in calls] == ["1", "2", "3"]
    task = os.environ | {"SLURM_ARRAY_TASK_ID": "2"}
    for printed in (b"3\n", b""):  # A task that is requeued after its success does nothing.
        assert subprocess.check_output(["sh", script_of(calls[1])], env=task) == printed
    executor.look()
    assert executor.succeeded == [3] and dispatch.read(jobs[2].log[0])["slurm_id"] == "101_2"


def test_a_task_may_be_a_job_that_runs_share(slurm):
    executor, jobs = Driven(latency=60, array_jobs="all"), [Job(one, f"echo {one}") for one in range(4)]
    for pair in (jobs[:2], jobs[2:]):
        executor.ready.put(SharedJob(pair, most_memory_mb=1000))
    assert executor.look() == {0: "101_1", 1: "101_1", 2: "101_2", 3: "101_2"}
    logs = [submitted.aux["slurm_logfile"] for submitted in executor.active_jobs]
    task = os.environ | {"SLURM_ARRAY_JOB_ID": "101", "SLURM_ARRAY_TASK_ID": "2"}
    subprocess.run(["sh", script_of(slurm.calls("sbatch")[0])], env=task, check=True)
    assert [log.read_text() for log in logs[2:]] == ["2\n", "3\n"]
    assert list(executor.look()) == [0, 1] and executor.succeeded == [2, 3]


def test_only_the_named_rules_become_arrays(slurm):
    assert Driven(array_jobs="another").start(Job(1), Job(2)) == {1: "101", 2: "102"}


@pytest.mark.parametrize(("site", "own"), [(4, 1000), (1001, 3)])
def test_an_array_keeps_to_both_limits_of_its_size(slurm, site, own):
    slurm.answer("scontrol", says(f"MaxArraySize            = {site}"))
    assert len(Driven(array_jobs="all", array_limit=own).start(*map(Job, range(7)))) == 7
    assert arrays(slurm) == ["1-3", "1-3", None]


def test_a_cluster_without_arrays_gets_single_jobs(slurm):
    slurm.answer("scontrol", says("MaxArraySize            = 0"))
    refusal = fails("sbatch: error: Batch job submission failed: Invalid job array specification")
    slurm.answer("sbatch", f'case "$*" in *--array=*) {refusal} ;; esac; {NEXT_ID}')
    assert Driven(array_jobs="all").start(Job(1), Job(2)) == {1: "102", 2: "103"}


def test_an_array_that_is_larger_than_the_queue_goes_in_parts(slurm):
    full = over_limit("QOSMaxSubmitJobPerUserLimit")
    slurm.answer("sbatch", full, NEXT_ID, full, full, NEXT_ID)
    executor = Driven(latency=60, array_jobs="all")
    assert executor.start(*map(Job, range(5))) == {0: "102_1", 1: "102_2"}
    assert executor.look().items() >= {2: "105", 3: "106_1", 4: "106_2"}.items() and not executor.failed


def test_tasks_end_one_by_one(slurm):
    executor, jobs = Driven(array_jobs="all"), list(map(Job, range(1, 8)))
    executor.start(*jobs)
    states = ("COMPLETED", "OUT_OF_MEMORY", "FAILED", "PREEMPTED", "FAILED", "PENDING")
    slurm.answer("squeue", says(*(row(f"101_{task}", state) for task, state in enumerate(states, 1))))
    leave_note(executor, jobs[2], message="The file is empty")
    leave_note(executor, jobs[4], again=True)
    assert executor.look() == {6: "101_6", 4: "102_1", 5: "102_2"}
    assert executor.succeeded == [1] and executor.failed == {
        2: "SLURM job 101_2 failed. It is OUT_OF_MEMORY. ",
        3: "SLURM job 101_3 failed. The file is empty. Trying again would not help. ",
        7: "SLURM job 101_7 failed. It is gone from the queue. ",
    }
    assert [job.attempt for job in jobs] == [1, 1, 4, 1, 1, 1, 1]


def test_a_sick_node_is_excluded_only_on_its_own_cluster(slurm):
    executor, job = Driven(), Job(1)
    executor.start(job)
    slurm.answer("squeue", says(row("101", "FAILED")))
    leave_note(executor, job, node="n1", message="On n1, the GPU has failed")
    executor.look()
    executor.start(Job(2, clusters="far"))
    assert ["--exclude=n1" in call for call in slurm.calls("sbatch")] == [False, True, False]


def test_a_sick_node_costs_no_retry_unless_its_exclusion_fails(slurm):
    executor, job = Driven(), Job(1)
    message = "On n1, the GPU has failed (CUDA error: uncorrectable ECC error encountered)"
    executor.start(job)
    slurm.answer("squeue", says(row("101", "FAILED"), row("102", "FAILED")))
    leave_note(executor, job, node="n1", message=message)
    assert executor.look() == {1: "102"} and not executor.failed and message in executor.warnings[0]
    assert "--exclude=n1" in slurm.calls("sbatch")[1]
    leave_note(executor, job, node="n1", message=message)
    assert not executor.look() and message in executor.failed[1] and job.attempt == 1

    no_node = "sbatch: error: Batch job submission failed: Requested node configuration is not available"
    slurm.answer("sbatch", fails(no_node))
    executor.start(job)
    assert executor.failed[1] == f"sbatch failed: {no_node}. These nodes are excluded: n1. "


@pytest.mark.parametrize(
    ("limit", "queued", "records", "is_zero"),
    [
        ("AssocMaxSubmitJobLimit", [row("7", "COMPLETED")], [], True),
        ("AssocMaxSubmitJobLimit", [row("7")], [], False),
        ("AssocMaxSubmitJobLimit", [row("7")], ["MaxSubmitJobs=500(1)", "MaxSubmitJobs=0(0)"], True),
        ("AssocMaxSubmitJobLimit", [row("7")], ["MaxSubmitJobs=1(1)", "MaxSubmitJobs=0(0)"], False),
        ("QOSMaxSubmitJobPerUserLimit", [row("7")], ["MaxJobsPU=N(0) MaxSubmitJobsPU=0(0)"], True),
        ("AssocGrpSubmitJobsLimit", [], ["GrpSubmitJobs=N(9)", "GrpSubmitJobs=0(0)"], True),
        ("AssocGrpSubmitJobsLimit", [], ["GrpSubmitJobs=50(50)"], False),
        ("MaxSubmitJobsPerAccount", [], ["MaxJobsPA=N(0) MaxSubmitJobsPA=0(0)"], True),
    ],
)
def test_a_submit_limit_of_zero_is_no_full_queue(slurm, limit, queued, records, is_zero):
    executor, jobs = Driven(), [Job(1), Job(2)]
    slurm.answer("sbatch", *[over_limit(limit)] * 5, NEXT_ID)
    slurm.answer("squeue", says(*queued))
    slurm.answer("scontrol", says(*records))
    executor.start(*jobs)
    if is_zero:
        assert not executor.look(5) and [job.attempt for job in jobs] == [4, 4]
        assert re.search(f"{limit}.*means no access", executor.failed[2])
    else:
        assert executor.look(5) == {1: "106", 2: "107"} and not executor.failed


@pytest.mark.parametrize("answer", [fails(TIMED_OUT), says("Your job was queued.")])
@pytest.mark.parametrize("ids", [["55"], ["55_1", "55_2"]])
def test_the_job_of_an_unanswered_sbatch_is_adopted(slurm, answer, ids):
    slurm.answer("sbatch", answer)
    executor = Driven(latency=60, array_jobs="all")
    assert not executor.start(*map(Job, range(len(ids))))
    rows = says(*(row(job, script=script_of(slurm.calls("sbatch")[0])) for job in ids))
    slurm.answer(
        "squeue", fails("slurm_load_jobs error: Socket timed out on send/recv operation"), "true", rows
    )
    assert list(executor.look(3).values()) == ids and len(slurm.calls("sbatch")) == 1


def test_a_twin_that_appears_late_runs_nothing_and_is_cancelled(slurm):
    slurm.answer("sbatch", f'for last; do :; done; cp "$last" twin; {fails(TIMED_OUT)}', NEXT_ID)
    executor = Driven()
    executor.start(Job(1, "touch made"))
    assert executor.look(2) == {1: "102"}
    assert subprocess.run(["sh", "twin"], capture_output=True).returncode and not Path("made").exists()
    slurm.answer("squeue", says(row("102"), row("55", "PENDING", script=script_of(slurm.calls("sbatch")[0]))))
    assert executor.look(2) == {1: "102"} and slurm.calls("scancel") == ["55"]


def test_a_banner_with_numbers_is_no_job_id(slurm):
    slurm.answer(
        "sbatch", says("Project 4711 has 300 node hours left; see the wiki", "12", "Maintenance on 3 May")
    )
    assert Driven().start(Job(1)) == {1: "12"}


def test_only_a_job_that_waits_in_vain_is_reported_with_its_remedy(slurm):
    waits = {
        ("PENDING", "AssocGrpBillingMinutes"): "allocation is spent",
        ("PENDING", "AssocGrpCPUMinutesLimit"): "allocation is spent",
        ("PENDING", "QOSGrpGRESMinutes"): "allocation is spent",
        ("PENDING", "QOSMinGRES"): "less than its QOS demands",
        ("PENDING", "QOSNotAllowed"): "--slurm-qos",
        ("PENDING", "AccountNotAllowed"): "cluster.account",
        (
            "PENDING",
            "Job's QOS not permitted to use this partition (gpu allows long not normal)",
        ): "--slurm-qos",
        ("PENDING", "MaxMemPerLimit"): "lower the limits",
        ("PENDING", "QOSMaxWallDurationPerJobLimit"): "lower the limits",
        ("PENDING", "launch failed requeued held"): "scontrol release",
        ("REQUEUE_HOLD", "JobHoldMaxRequeue"): "scontrol release",
        ("SPECIAL_EXIT", "None"): "scontrol release",
        ("RESV_DEL_HOLD", "ReservationDeleted"): "scontrol release",
    }
    passing = ("Priority", "AssocGrpCPURunMinutesLimit", "AssocGrpGRES", "QOSMaxNodePerUserLimit")
    found = [*waits, *(("PENDING", reason) for reason in passing)]
    executor = Driven(array_jobs="all")
    executor.start(*map(Job, range(len(found))))
    slurm.answer("squeue", says(*(row(f"101_{task}", *one) for task, one in enumerate(found, 1))))
    assert len(executor.look(2)) == len(found)
    for ((_, reason), remedy), warning in zip(waits.items(), executor.warnings, strict=True):
        assert reason in warning and remedy in warning


@pytest.mark.parametrize("by_resource", [True, False])
def test_jobs_are_watched_and_cancelled_on_their_own_cluster(slurm, monkeypatch, by_resource):
    if not by_resource:
        monkeypatch.setenv("SBATCH_CLUSTERS", "far")
    slurm.answer("sbatch", says("12;far"))
    there = 'case "$*" in *--clusters=far*) {} ;; esac'
    slurm.answer("squeue", there.format(f"[ -e cancelled ] || {says('CLUSTER: far', row('12'))}"))
    slurm.answer("scancel", there.format("touch cancelled"))
    executor = Driven()
    executor.start(Job(1, clusters="far" if by_resource else None))
    assert executor.look(2) == {1: "12;far"} and " -p " not in slurm.calls("sbatch")[0]
    executor.cancel_jobs([])
    assert Path("cancelled").exists()

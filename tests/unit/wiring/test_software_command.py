"""What a job in a container learns of SLURM, and the options that are refused."""

import os
import shlex
from types import SimpleNamespace

import pytest
from snakemake.settings.types import DeploymentMethod, SharedFSUsage
from support import write

from goodtok.cluster.allocation import Allocation
from goodtok.cluster.notes import Interrupted
from goodtok.config.schema import Cluster
from goodtok.errors import InputError
from goodtok.installation import job_command
from goodtok.wiring.refusals import refuse_unsupported
from goodtok.wiring.software import Software


@pytest.fixture
def contained(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def software(*methods, arguments=""):
        settings = SimpleNamespace(
            deployment_method={DeploymentMethod.APPTAINER, *methods}, apptainer_args=arguments
        )
        on_slurm = {"remote_exec": True, "non_local_exec": True, "executor_plugin": object()}
        workflow = SimpleNamespace(deployment_settings=settings, rules=[], **on_slurm)
        return Software(workflow, Cluster(image=str(write(tmp_path / "a.sif", ""))), [])

    return software


def test_training_knows_its_time_limit_without_slurms_commands(contained, tmp_path, monkeypatch):
    write(tmp_path / "bin/squeue", "#!/bin/sh\necho 3:00:00\n").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{os.environ['PATH']}")
    monkeypatch.setenv("SLURM_JOB_ID", "7")
    monkeypatch.setenv(*shlex.split(contained().training_command())[0].split("=", 1))
    monkeypatch.setenv("PATH", "")
    allocation = Allocation.current(3600)
    assert allocation.seconds_left() == pytest.approx(7200, abs=600)
    with pytest.raises(Interrupted, match="near the time limit"):
        allocation.requeue()


def test_check_stays_outside_and_its_test_jobs_go_inside(contained, monkeypatch):
    variable, *command = shlex.split(contained().check_command())
    monkeypatch.setenv(*variable.split("=", 1))
    assert command[1:] == ["-m", "goodtok"] and job_command() == contained().command


@pytest.mark.parametrize("argument", ["--cleanenv", "-eC", "--containall"])
def test_a_container_may_not_hide_the_environment(contained, argument):
    contained(arguments="--rocm --bind /opt -B /scratch").refuse_faults()
    with pytest.raises(InputError, match=f"--apptainer-args {argument} is not supported"):
        contained(arguments=f"--rocm {argument}").refuse_faults()


def test_conda_does_not_go_with_an_image(contained):
    with pytest.raises(InputError, match="--sdm conda cannot be combined with --sdm apptainer"):
        contained(DeploymentMethod.CONDA).refuse_faults()


def test_modules_must_be_named(contained):
    with pytest.raises(InputError, match=r"--sdm env-modules needs cluster\.modules"):
        contained(DeploymentMethod.ENV_MODULES).refuse_faults()


def test_an_image_is_a_file(contained, tmp_path):
    software = contained()
    (tmp_path / "a.sif").unlink()
    with pytest.raises(InputError, match=r"a\.sif does not exist"):
        software.refuse_faults()
    with pytest.raises(InputError, match="apptainer pull"):
        Cluster.parse({"image": "/study/docker:/lab/goodtok"})


@pytest.mark.parametrize(
    ("option", "value"),
    [
        ("default_storage_provider", "s3"),
        ("shared_fs_usage", set()),
        ("immediate_submit", True),
        ("cache", ["finetune_model"]),
        ("replace_workflow_config", True),
    ],
)
def test_unsupported_options_are_named(option, value):
    unset = ("default_storage_provider", "immediate_submit", "cache", "replace_workflow_config")
    settings = SimpleNamespace(**dict.fromkeys(unset), shared_fs_usage=SharedFSUsage.all())
    kinds = ("storage", "workflow", "remote_execution", "config")
    workflow = SimpleNamespace(rules=[], **{f"{kind}_settings": settings for kind in kinds})
    refuse_unsupported(workflow, is_module=False)
    setattr(settings, option, value)
    with pytest.raises(InputError, match=f"--{option.replace('_', '-')} .*not supported"):
        refuse_unsupported(workflow, is_module=False)

"""What jobs ask of a cluster. Snakemake does not track resources, so changing them reruns nothing."""

from goodtok.cluster.requests import REPUBLISHING, Need, request

CORES = study.compute.corpus_threads
GPUS = study.compute.pretraining_gpus
NEEDS = {
    "extract": Need(2000 + 1000 * CORES, 240),
    "segment": Need(2000 + 250 * CORES, 240),
    "tokenize": Need(8000, 60),
    "learn": Need(16000, 240),
    "pretrain": Need(16000 * GPUS, None, GPUS),
    "finetune": Need(12000, 240, 1),
}


def asks(kind, describe=None):
    """A rule's resources. With `describe`, a training job that is already finished asks for next to nothing."""

    def resource(name):
        def value(wildcards, input, attempt):
            finished = describe and on_cluster() and is_finished(job_of(describe, wildcards))
            return request(study.cluster, REPUBLISHING if finished else NEEDS[kind], attempt)[name]

        return value

    first = request(study.cluster, NEEDS[kind], 1)
    return first if workflow.output_settings.dryrun else {name: resource(name) for name in first}


def on_cluster():
    return workflow.remote_exec or workflow.non_local_exec


def is_finished(job):
    try:
        return job.training().state(Path(layout.STATES)).result.exists()
    except (InputError, OSError):  # Its inputs are not there yet. Snakemake asks again once they are.
        return False


def allocation_options(gpus):
    """Only inside a job that Snakemake submitted: a user's own allocation is not ours to requeue."""
    if not workflow.remote_exec:
        return ""
    return options(
        reserve_seconds=study.cluster.reserve_seconds,
        gpus=gpus if study.cluster.gpu == "required" else None,
    )


PRETRAINING_ALLOCATION, FINETUNING_ALLOCATION = allocation_options(GPUS), allocation_options(1)

"""What a job asks of SLURM, as Snakemake's resources."""

from typing import NamedTuple

from goodtok.config.schema import Cluster


class Need(NamedTuple):
    memory_mb: int
    # None is as long as the partition allows.
    minutes: int | None
    gpus: int = 0
    cores: int = 1


# For a finished training job, which only links its result into place.
REPUBLISHING = Need(2000, 10)
# The resource that marks such a job. Under SLURM, it then runs on the submitting host.
FINISHED = "finished"
# For a corpus whose chunks are finished.
JOINING = Need(2000, 60)
# What each further run needs of a job that several share.
RUN_MEMORY_MB = 4000


def request(cluster: Cluster, need: Need, attempt: int) -> dict[str, int | str | None]:
    """Each retry doubles memory and time, up to the limits: SLURM does not always say why a job died."""
    gpus = 0 if cluster.gpu == "none" else need.gpus
    growth = 2 ** (attempt - 1)
    limit = cluster.gpu_minutes if gpus else cluster.cpu_minutes
    wanted: dict[str, int | str | None] = {
        "mem_mb": min(need.memory_mb * growth, cluster.max_memory_mb),
        "runtime": min((need.minutes or limit) * growth, limit),
        "gpu": gpus,
        "nodes": 1,  # SLURM may otherwise spread the GPUs over several.
    }
    # A key that is left out can still be given with --default-resources.
    if cluster.account:
        wanted["slurm_account"] = cluster.account
    if cluster.cpu_partition or cluster.gpu_partition:
        wanted["slurm_partition"] = cluster.gpu_partition if gpus else cluster.cpu_partition
    if cluster.gpu_option == "gres":
        gres = ":".join(filter(None, ("gpu", cluster.gpu_type, str(gpus))))
        wanted |= {"gpu": 0, "gres": gres if gpus else ""}
    elif cluster.gpu_type:
        wanted["gpu_model"] = cluster.gpu_type if gpus else None
    if cluster.gpu_constraint:
        wanted["constraint"] = cluster.gpu_constraint if gpus else None
    return wanted

"""Which of SLURM's refusals and waits will never end by themselves."""

import re
from contextlib import suppress
from getpass import getuser

from goodtok.cluster.slurm import Queued, on, queue, slurm
from goodtok.errors import InputError

# By a part of the job's state or reason. A limit of RunMinutes lifts when other jobs end.
REMEDIES = {
    "REQUEUE_HOLD|SPECIAL_EXIT|RESV_DEL_HOLD|ReservationDeleted|JobHold|[Hh]eld": (
        "Once the cause is mended, `scontrol release` lets it start"
    ),
    r"Grp(?!\w*Run)\w*Minutes|GrpWall": "Your allocation is spent. Ask for more, or change cluster.account",
    "QOSMin": "It asks for less than its QOS demands, such as no GPU. Change its partition or --slurm-qos",
    "NotAllowed|not.permitted|Invalid": "Change cluster.account, its partition or --slurm-qos",
    "Per(Job|Node|Limit)|Partition(Time|Node)Limit|PartitionConfig|BadConstraints": (
        "Stop with Ctrl-C and lower the limits under `cluster`, or ask your administrator"
    ),
}
WAITING = ("PENDING", "REQUEUE_HOLD", "SPECIAL_EXIT", "RESV_DEL_HOLD")
# sbatch's names for the limits on submitted jobs, and scontrol's.
USER_LIMITS = {"AssocMaxSubmitJobLimit": "MaxSubmitJobs", "QOSMaxSubmitJobPerUserLimit": "MaxSubmitJobsPU"}
SUBMIT_LIMITS = USER_LIMITS | {
    "GrpSubmitJobsLimit": "GrpSubmitJobs",
    "MaxSubmitJobsPerAccount": "MaxSubmitJobsPA",
}


def remedy_for(job: Queued) -> str:
    """Empty unless the job waits in vain."""
    found = (remedy for signs, remedy in REMEDIES.items() if re.search(signs, f"{job.state} {job.reason}"))
    return next(found, "") if job.state in WAITING else ""


def submit_limit(refusal: str) -> str:
    return next((name for name in SUBMIT_LIMITS if name in refusal), "")


def is_zero(limit: str, cluster: str, own_job: str | None) -> bool:
    """Sites deny access with a limit of zero. sbatch words that like a full queue."""
    with suppress(InputError):
        if limit in USER_LIMITS:
            jobs = queue(pauses=(), clusters=[cluster])
            if all(job == own_job or found.has_ended for job, found in jobs.items()):
                return True
        whose = [f"users={getuser()}"] if limit in USER_LIMITS else []
        records = slurm("scontrol", *on(cluster), "show", "assoc_mgr", "flags=assoc,qos", *whose)
        uses = re.findall(rf"\b{SUBMIT_LIMITS[limit]}=(\d+)\((\d+)\)", records)
        # Nothing says which record applies. It is a zero if no other is anywhere near its limit.
        return {int(most) for most, used in uses if 2 * int(used) >= int(most)} == {0}
    return False

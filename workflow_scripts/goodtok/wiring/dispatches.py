"""Snakemake's side of the records in cluster/dispatch.py. Its events are the same under every executor."""

import logging
from typing import Any

from snakemake.logging import logger
from snakemake_interface_logger_plugins.common import LogEvent

from goodtok.cluster import dispatch
from goodtok.cluster.notes import STOP
from goodtok.cluster.supervisor import Supervisor
from goodtok.study.stages import FINETUNING, PRETRAINING
from goodtok.study.training_logs import keep_log
from goodtok.wiring.messages import INTERRUPTION, failure_message


def record_dispatches(workflow: Any, supervisor: Supervisor) -> None:
    """A job that this run will try again no longer counts as failed."""
    for job in workflow.dag.needrun_jobs():
        for log in job.log:
            dispatch.remove(log)
            if any(f"/{stage.rule}/" in log for stage in (PRETRAINING, FINETUNING)):
                keep_log(log)
    supervisor.keep_showing_life()
    logger.addFilter(Dispatches(supervisor))


class Dispatches(logging.Filter):
    def __init__(self, supervisor: Supervisor) -> None:
        super().__init__()
        self.supervisor, self.is_interrupted = supervisor, False
        self.opened: dict[int, dispatch.Record] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        facts = vars(record)
        self.is_interrupted |= str(record.msg).startswith(INTERRUPTION)
        match facts.get("event"):
            case LogEvent.JOB_INFO if _is_our_command(facts):
                self._open(facts)
            case LogEvent.JOB_FINISHED if facts["job_id"] in self.opened:
                dispatch.remove(self.opened.pop(facts["job_id"])["log"])
            case LogEvent.JOB_ERROR if facts["jobid"] in self.opened:
                self._fail(self.opened.pop(facts["jobid"]), facts)
        return True

    def _open(self, facts: dict[str, Any]) -> None:
        opened = self.opened[facts["jobid"]] = {
            "log": facts["log"][0],
            "outputs": facts["output"],
            "run": self.supervisor.folder.name,
            "is_submitted": not facts["local"],
        }
        dispatch.write(opened["log"], opened)

    def _fail(self, opened: dispatch.Record, facts: dict[str, Any]) -> None:
        record = opened | dispatch.read(opened["log"])
        if self.is_interrupted or (self.supervisor.folder / STOP).exists():
            record["stopped"] = True
        message = failure_message(facts)
        dispatch.write(opened["log"], record | {"ending": message, "other_logs": facts["log"][1:]})


def _is_our_command(facts: dict[str, Any]) -> bool:
    """A workflow that imports ours has rules of its own, which may also run goodtok."""
    return bool(facts["output"] and facts["log"] and "goodtok --log" in (facts["shellcmd"] or ""))

"""What a person sees of Snakemake's messages. Its log file gets them all."""

import atexit
import logging
import re
import sys
from pathlib import Path
from typing import Any

from snakemake.logging import logger
from snakemake_interface_logger_plugins.common import LogEvent

from goodtok.errors import unknown
from goodtok.wiring.names import own_name
from goodtok.wiring.stage_progress import StageProgress

# The first of these that a run makes is printed, up to this heading.
ANSWERS = {"results/design.md": "\n## ", "results/verdict.md": None}
# Before the first job, all else is shown. After it, no other plain information is.
ROUTINE_EVENTS = (LogEvent.WORKFLOW_STARTED, LogEvent.RESOURCES_INFO, LogEvent.RUN_INFO)
# No event tells the following apart. If Snakemake rewords one, a line more or less is shown.
ROUTINE = re.compile(
    "Assuming unrestricted|host: |Building DAG|Using shell|Conda environments: ignored|Complete log"
)
INTERRUPTION = "Terminating"
NOTABLE = (INTERRUPTION, "Will exit after")
# What follows a job's failure, and adds nothing to its own message.
ECHOES = re.compile("non-zero exit status|died with <Signals|^Exiting because a job|At least one job did not")
KILLED = re.compile(r"died with <Signals\.SIGKILL|non-zero exit status 137")


def failure_message(facts: dict[str, Any]) -> str:
    """The executor's, from the record of a job's error."""
    return (facts["rule_msg"] or "").partition("For further error details")[0].strip()


def suggest_targets(workflow: Any) -> None:
    def amended(record: logging.LogRecord) -> bool:
        if vars(record).get("exception") == "MissingRuleException":
            targets = [rule.name for rule in workflow.rules if not (rule.output or rule.has_wildcards())]
            for word in workflow.dag_settings.targets:
                if not (workflow.is_rule(word) or "/" in word or Path(word).exists()):
                    record.msg = f"goodtok: {unknown('target', word, targets)}"
        return True

    logger.addFilter(amended)


class BriefMessages(logging.Filter):
    """It sits on Snakemake's handler for the terminal."""

    def __init__(self, workflow: Any) -> None:
        super().__init__()
        self.workflow, self.folder = workflow, Path.cwd()
        self.progress: StageProgress | None = None
        self.shown: set[tuple[int, str]] = set()
        self.log, self.is_interrupted = "", False
        for handler in logger.handlers:
            if handler.name == "DefaultStreamHandler":
                handler.addFilter(self)

    def start(self) -> None:
        self.progress = StageProgress([own_name(job.rule) or "" for job in self.workflow.dag.needrun_jobs()])
        files = (handler for handler in logger.handlers if isinstance(handler, logging.FileHandler))
        self.log = next((handler.baseFilename for handler in files), "")
        atexit.register(self.progress.close)

    def succeed(self) -> None:
        if self.progress:
            self.progress.close()
        made = [page for page in ANSWERS if any(page in job.output for job in self.workflow.dag.jobs)]
        if made:
            from goodtok.artifacts.render.terminal import print_markdown

            page, end = self.folder / made[0], ANSWERS[made[0]]
            text = page.read_text(encoding="utf-8")
            print_markdown(text.partition(end)[0] if end else text)
            if end:
                print(f"The whole report: {page.with_suffix('.html')}", flush=True)

    def fail(self) -> None:
        if self.progress:
            self.progress.close()
        print(f"Finished work is kept. Snakemake's full output is in {self.log}", file=sys.stderr)

    def filter(self, record: logging.LogRecord) -> bool:
        text, facts = record.getMessage(), vars(record)
        if text.startswith("Nothing to be done"):
            self.succeed()
            return True
        if not self.progress:
            return not (ROUTINE.match(text) or facts.get("event") in ROUTINE_EVENTS)
        self.is_interrupted |= text.startswith(INTERRUPTION)
        if KILLED.search(text) and not self.is_interrupted:
            self.progress.make_room()
            print("A job was killed by SIGKILL, which often means too little memory.", file=sys.stderr)
        match facts.get("event"):
            case LogEvent.JOB_INFO:
                rule = own_name(self.workflow.get_rule(facts["rule_name"])) or ""
                self.progress.start(facts["jobid"], rule, next(iter(facts["log"]), ""))
            case LogEvent.JOB_FINISHED:
                self.progress.end(facts["job_id"], succeeded=True)
            case LogEvent.JOB_ERROR:
                self.progress.end(facts["jobid"], succeeded=False)
                self._report_failure(facts)
                return False
        is_shown = text.startswith(NOTABLE) or (record.levelno > logging.INFO and not ECHOES.search(text))
        if is_shown:
            self.progress.make_room()
        return is_shown

    def _report_failure(self, facts: dict[str, Any]) -> None:
        """A job on this host has printed its own message. That of a cluster job comes with the record."""
        message = failure_message(facts)
        if self.progress and not self.is_interrupted and (facts["jobid"], message) not in self.shown:
            self.shown.add((facts["jobid"], message))
            logs = " and ".join(str(self.folder / log) for log in facts["log"])
            self.progress.make_room()
            print(f"{message} The step {facts['rule_name']} failed. See {logs}".strip(), file=sys.stderr)

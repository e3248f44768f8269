"""The code digests, against the functions that the demo's jobs really call."""

import shlex
import shutil
import sys
from pathlib import Path

from support import DEMO_CONFIG, goodtok, study

from goodtok.study import code
from goodtok.study.jobs import Jobs


def test_every_function_that_a_stage_runs_is_in_its_digest(demo, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(demo, tmp_path / "study", symlinks=True))
    jobs = {(job.command, job.options.get("task")): job for job in Jobs(study(DEMO_CONFIG)).selected()}
    for job in (job for job in jobs.values() if not job.training and "segmenter" not in job.command):
        ran, function = set(), job.command.split(":")[1].replace("-", "_")

        def record(frame, event, _, ran=ran, function=function):
            if event == "call" and (file := frame.f_code.co_filename).startswith(str(code.PACKAGE)):
                callers = []
                while frame and frame.f_code.co_name not in (function, "<module>"):
                    callers.append(frame.f_code.co_qualname.split(".")[0])
                    frame = frame.f_back
                if callers and frame and frame.f_code.co_name == function:
                    ran.add((Path(file), callers[0]))

        sys.setprofile(record)
        try:
            goodtok(*shlex.split(job.command_line()))
        finally:
            sys.setprofile(None)
        reached = code.reached_code(job.entry, without=job.unused_modules)
        # The guard rewords log messages, which changes no output.
        for file, name in ran - {(code.PACKAGE / "commands/guard.py", "_called")}:
            module = ".".join(file.relative_to(code.PACKAGE.parent).with_suffix("").parts).removesuffix(
                ".__init__"
            )
            assert module in reached and (name in reached[module] or not module.startswith(code.SHARED)), (
                job.command
            )
        assert ran

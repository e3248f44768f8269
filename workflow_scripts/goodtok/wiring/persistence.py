"""Corrections to what Snakemake keeps in .snakemake: its locks, and its record of each output."""

from pathlib import Path
from typing import Any

from goodtok.files import file_digest
from goodtok.wiring.names import own_name


def amend_persistence(workflow: Any) -> None:
    """Snakemake makes it only once it has read the rules."""
    prepare = workflow._prepare_dag

    def prepare_and_amend(**settings: Any) -> None:
        prepare(**settings)
        _leave_other_locks(workflow.persistence)
        _ignore_shell_text(workflow.persistence)

    workflow._prepare_dag = prepare_and_amend


def _leave_other_locks(persistence: Any) -> None:
    """Each Snakemake that ends would remove all locks, as only --unlock should."""
    unlock = persistence.cleanup_locks = persistence.unlock

    def unlock_own() -> None:
        if hasattr(persistence, "_lockfile"):
            while persistence._lockfile:
                Path(persistence._lockfile.popitem()[1]).unlink(missing_ok=True)
        elif any(job.output for job in persistence.dag.jobs):  # A database does not know whose they are.
            unlock()

    persistence.unlock = unlock_own


def _ignore_shell_text(persistence: Any) -> None:
    """Our params hold all that determines an output. A reworded command must not start a study afresh."""
    changed = persistence._code_changed
    persistence._code_changed = lambda job, file=None: not own_name(job.rule) and changed(job, file=file)


def remember_outdated(workflow: Any) -> None:
    """Before --touch, which would record that each output was made from today's params and inputs.

    A stage's stamp knows better. The other rules have none, so their records get a param that no job has.
    """
    persistence, finished = workflow.persistence, workflow.persistence.finished
    own = (job for job in workflow.dag.needrun_jobs() if own_name(job.rule))
    outdated = {job for job in own if not job.params.get("settings") and _is_outdated(persistence, job)}

    async def finish(job: Any) -> None:
        await finished(job)
        for output in job.output if job in outdated else ():
            if record := persistence.metadata(output):
                record.params = [*record.params, "out of date when it was touched"]
                persistence._write_record(persistence._get_key(output), record)

    persistence.finished = finish


def _is_outdated(persistence: Any, job: Any) -> bool:
    if not persistence.has_metadata(job):
        return not all(output.startswith("resources/") for output in job.output)
    if persistence.params_changed(job) or any(persistence.input_changed(job)):
        return True
    written = min((file.stat().st_mtime for file in map(Path, job.output) if file.exists()), default=0)

    def is_the_same(file: Any) -> bool:
        if not Path(file).exists() or Path(file).stat().st_mtime <= written:
            return True
        checksums = persistence.input_checksums(job, file)
        return all(checksum and checksum.endswith(file_digest(Path(file))) for checksum in checksums)

    return not all(map(is_the_same, job.input))

"""The page that says what a selection costs, before anything is submitted."""

from pathlib import Path

from goodtok.artifacts.render.markup import Entry, Table, markdown
from goodtok.study import costs
from goodtok.study.costs import Cost, Estimate
from goodtok.study.grid import Grid
from goodtok.tasks import TASKS

STAGES = ("Downloads", "Corpora", "Tokenizers", "Token shards", "Datasets", "Pretraining", "Fine-tuning")
COLUMNS = ("Jobs", "Done", "Stale", "GPU hours", "CPU hours", "Disk (GB)")


def plan_page(grid: Grid) -> str:
    estimate = Estimate(grid)
    jobs = list(estimate.jobs())
    stages = {stage: [job for job in jobs if job.stage == stage] for stage in STAGES}
    languages = {code: [job for job in jobs if job.language == code] for code in grid.config.languages}
    sections = {
        "By stage": _table("Stage", stages | {"Total": jobs}, "Hours and disk are what is still to come."),
        "By language": _table("Language", languages, "Downloads are shared, and not counted here."),
        "Manual downloads": _manual(estimate),
        "Assumptions": _assumptions(estimate, jobs),
    }
    return "# Plan\n" + "".join(f"\n## {heading}\n\n{text}" for heading, text in sections.items())


def _table(heading: str, groups: dict[str, list[Cost]], caption: str) -> str:
    rows = []
    for name, jobs in groups.items():
        left = [job for job in jobs if not job.done]
        counts = (len(jobs), len(jobs) - len(left), sum(job.stale for job in jobs))
        amounts = (
            sum(job.gpu_seconds for job in left) / 3600,
            sum(job.cpu_seconds for job in left) / 3600,
            sum(job.disk for job in left) / 1e9,
        )
        texts = [name, *(f"{count:,}" for count in counts), *(f"{amount:,.1f}" for amount in amounts)]
        rows += [list(map(Entry, texts))] if jobs else []
    return markdown(Table(caption, [heading], [("", name) for name in COLUMNS], [rows]))


def _manual(estimate: Estimate) -> str:
    missing = estimate.downloads.missing_manual(estimate.downloads.needed())
    lines = estimate.downloads.instructions(missing).splitlines()
    inputs = (given for job in estimate.remaining for given in job.inputs if given.is_unpacked)
    lacking = sorted(
        {f"  {given.path}, for {given.origin}" for given in inputs if not Path(given.path).exists()}
    )
    lines = (
        lines * bool(missing)
        + ["The work to come needs these files, which no pack held:"] * bool(lacking)
        + lacking
    )
    return "".join(f"    {line}\n" for line in lines) or "None is missing.\n"


def _assumptions(estimate: Estimate, jobs: list[Cost]) -> str:
    training = [job for job in jobs if job.gpu_seconds and not job.done]
    measured = sum(job.measured for job in training)
    mirrored = [
        path for path in estimate.downloads.needed() if estimate.in_mirror(path) and not Path(path).exists()
    ]
    speeds = estimate.speeds
    tokens = ", ".join(f"{task.typical_tokens} in {name}" for name, task in TASKS.items())
    notes = [
        measured
        and f"{measured} of the {len(training)} training jobs to come are timed by finished jobs of their"
        f" kind, so their GPU hours are hours of this device: {estimate.device}.",
        measured < len(training)
        and f"Where no job of its kind has finished, a job has the speed of BERT-base on {speeds.device}:"
        f" {speeds.everything:,} tokens a second from scratch, {speeds.embeddings:,} for new"
        f" embeddings and {speeds.finetuning:,} in fine-tuning, measured on short sentences.",
        "Until a run on the same data has finished, fine-tuning is taken to use all its epochs, with these"
        f" tokens in an example: {tokens}. Early stopping may save much of that. A dataset of unknown size"
        f" counts {costs.TRAINING_EXAMPLES:,} examples.",
        f"A Wikipedia has {costs.WORDS_PER_DUMP_BYTE} words for each byte of its dump. Before the download,"
        f" it has {costs.GROWTH_SINCE_PAPER} times the paper's words, or else"
        f" {costs.WIKIPEDIA_WORDS / 1e6:.0f} million. A core extracts and segments {costs.CORPUS_SPEED:,}"
        f" words a second and tokenizes {costs.TOKENIZER_SPEED:,}.",
        "CPU hours include the cores of training jobs. Waiting in the queue is not counted.",
        f"An encoder takes {costs.ENCODER_BYTES / 1e6:.0f} MB, and a run or a small download"
        f" {costs.SMALL_FILE_BYTES / 1e6:.0f} MB. While a job trains, its checkpoints need up to 6 GB more.",
        mirrored and f"{len(mirrored)} downloads will be linked from the mirror, and take no disk.",
        "A job that is partly trained counts whole, and so does a stale one that may only need to link its"
        " result again. Scoring, tables and figures are left out; `--dry-run` lists exactly what would run.",
    ]
    return "".join(f"- {note}\n" for note in notes if note)

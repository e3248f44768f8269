"""Task data as JSON Lines."""

from goodtok import paths
from goodtok.config.base import essential
from goodtok.study.forecast import Forecast, Work
from goodtok.study.job import UNNAMED, Job, Stage, StudyJobs
from goodtok.study.setups import CORRECTED
from goodtok.study.stages.given import dataset_files
from goodtok.tasks import task_of

# The table of tasks names each task's metric, which reading a dataset never runs.
METRIC_MODULES = ("goodtok.tasks.metrics", "goodtok.tasks.answers", "goodtok.tasks.trivial")


def _dataset(jobs: StudyJobs, language: str, task: str) -> Job:
    row, name = jobs.grid.dataset(language, task), jobs.catalog.languages[language].datasets[task]
    settings, as_in_paper = essential(row, "source"), jobs.grid.protocol.splits(language, task)
    return Job(
        "tasks:convert-dataset",
        dataset_files(jobs, UNNAMED, f"catalog.languages.{language}.datasets.{task}", name),
        {"task": task_of(task).name, "dataset": row},
        places={"source": jobs.layout.source(row.source)},
        content_settings=settings if as_in_paper else [settings, CORRECTED],
        as_in_paper=as_in_paper,
        unused_modules=METRIC_MODULES,
    )


def _cost(forecast: Forecast, language: str, task: str) -> Work:
    """One that is only kept out of the corpus is not read for the plan."""
    cells = (cell for cell in forecast.cells if (cell.language, cell.task) == (language, task))
    data = next(map(forecast.sizes.data, cells), None)
    return Work(sum(data.examples.values()) * data.bytes_per_example if data else 0)


DATASET = Stage(
    "convert_dataset",
    "Datasets",
    paths.DATASET,
    _dataset,
    cost=_cost,
    packed={"report.json": None},
    kept=("report.json",),
    read_later="train.jsonl",
)

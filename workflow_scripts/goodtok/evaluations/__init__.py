"""The evaluations, in the order of the verdict. Nothing here imports torch until a job scores a model."""

from goodtok.evaluations.bits import BitsPerByte
from goodtok.evaluations.evaluation import Evaluation, ModelEvaluation
from goodtok.evaluations.task import TaskScore

EVALUATIONS: dict[str, Evaluation] = {
    "task": TaskScore(),
    "bits": BitsPerByte(),
}
MODEL_EVALUATIONS = {name: one for name, one in EVALUATIONS.items() if isinstance(one, ModelEvaluation)}

"""Every kind of job between the inputs and the scores, in the order in which they run."""

from goodtok.study.stages.corpus import (
    DOCUMENTS,
    EXTRACTION,
    EXTRACTION_CHUNK,
    OVERLAP,
    SEGMENTATION,
    SEGMENTATION_CHUNK,
    SEGMENTER,
)
from goodtok.study.stages.datasets import DATASET
from goodtok.study.stages.evaluation import GENERATION, MODEL_SCORINGS
from goodtok.study.stages.finetuning import FINETUNING, SCORING
from goodtok.study.stages.pretraining import PRETRAINING
from goodtok.study.stages.tokenizers import COUNTS, SCREENING, TOKENIZER, TOKENIZER_METRICS, TOKENS

STAGES = (
    *(SEGMENTER, EXTRACTION_CHUNK, EXTRACTION, SEGMENTATION_CHUNK, SEGMENTATION, DOCUMENTS),
    *(SCREENING, TOKENIZER, TOKENIZER_METRICS, TOKENS, COUNTS),
    *(DATASET, OVERLAP),
    *(PRETRAINING, *MODEL_SCORINGS, GENERATION, FINETUNING, SCORING),
)

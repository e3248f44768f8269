"""Tokenizers and their metrics."""

from goodtok.study.rows import RELEASED
from goodtok.training.objectives import OBJECTIVES


rule make_tokenizer:
    """Import a checkpoint's vocabulary, prune or extend another row, or train one."""
    input:
        wiring.inputs(stages.TOKENIZER),
    output:
        directory(paths.TOKENIZER),
    params:
        **wiring.params(stages.TOKENIZER),
    log:
        "logs/make_tokenizer/{language}/{tokenizer}.log",
    resources:
        **wiring.resources(stages.TOKENIZER),
    conda:
        GENERAL_ENV
    shell:
        "{params.goodtok} --log {log:q} {params.command}"


# Importing takes a second, so it stays out of the queue. A name that some language learns is left to the rule above.
IMPORTED = [
    name + ending
    for name in study.catalog.tokenizers
    for ending in (objective.tokenizer_ending for objective in OBJECTIVES.values())
    if all(grid.tokenizer(language, name + ending).checkpoint for language in study.catalog.languages)
]


use rule make_tokenizer as import_tokenizer with:
    wildcard_constraints:
        tokenizer="|".join([*map(re.escape, IMPORTED), RELEASED + ID_PATTERN]),
    localrule: True


ruleorder: import_tokenizer > make_tokenizer


rule screen_tokenizers:
    """A design's candidates, with what its gates and counts say of them."""
    input:
        wiring.inputs(stages.SCREENING),
    output:
        directory(paths.SCREENING),
    params:
        **wiring.params(stages.SCREENING),
    threads: CORES
    log:
        "logs/screen_tokenizers/{language}.log",
    benchmark:
        "logs/screen_tokenizers/{language}.tsv"
    resources:
        **wiring.resources(stages.SCREENING),
    conda:
        GENERAL_ENV
    shell:
        "RAYON_NUM_THREADS={threads} {params.goodtok} --log {log:q} {params.command}"


rule measure_tokenizer:
    """Fertility, continued words, unknowns and sentence lengths on UD train and dev."""
    input:
        wiring.inputs(stages.TOKENIZER_METRICS),
    output:
        paths.TOKENIZER_METRICS,
    params:
        **wiring.params(stages.TOKENIZER_METRICS),
    log:
        "logs/measure_tokenizer/{language}/{tokenizer}.log",
    localrule: True
    conda:
        GENERAL_ENV
    shell:
        "{params.goodtok} --log {log:q} {params.command}"

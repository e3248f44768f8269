"""Tokenizers and their metrics."""

from goodtok.study.grid import CAUSAL, RELEASED


rule make_tokenizer:
    """Import a checkpoint's vocabulary, prune or extend another row, or train one."""
    input:
        wiring.inputs(jobs.tokenizer),
    output:
        directory(paths.TOKENIZER),
    params:
        **wiring.params(jobs.tokenizer),
    log:
        "logs/make_tokenizer/{language}/{tokenizer}.log",
    resources:
        **wiring.resources("make_tokenizer"),
    conda:
        GENERAL_ENV
    shell:
        "{GOODTOK} --log {log:q} {params.command}"


# Importing takes a second, so it stays out of the queue. A name that some language learns is left to the rule above.
IMPORTED = [
    name + ending
    for name in study.catalog.tokenizers
    for ending in ("", CAUSAL)
    if all(grid.tokenizer(language, name + ending).checkpoint for language in study.catalog.languages)
]


use rule make_tokenizer as import_tokenizer with:
    wildcard_constraints:
        tokenizer="|".join([*map(re.escape, IMPORTED), RELEASED + ID_PATTERN]),
    localrule: True


ruleorder: import_tokenizer > make_tokenizer


rule measure_tokenizer:
    """Fertility, continued words, unknowns and sentence lengths on UD train and dev."""
    input:
        wiring.inputs(jobs.tokenizer_metrics),
    output:
        paths.TOKENIZER_METRICS,
    params:
        **wiring.params(jobs.tokenizer_metrics),
    log:
        "logs/measure_tokenizer/{language}/{tokenizer}.log",
    localrule: True
    conda:
        GENERAL_ENV
    shell:
        "{GOODTOK} --log {log:q} {params.command}"

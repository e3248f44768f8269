"""Tokenizers and their metrics."""


def tokenizer_inputs(wildcards):
    row = grid.tokenizer(wildcards.language, wildcards.tokenizer)
    if row.checkpoint:
        return [paths.checkpoint(grid.checkpoint(wildcards.language, row.checkpoint), "tokenizer")]
    base = [layout.TOKENIZER.format(language=wildcards.language, tokenizer=row.prune)] if row.prune else []
    return base + expand(rules.segment_corpus.output, language=wildcards.language)


def tokenizer_command(wildcards):
    """Up to the rule's inputs, which follow it."""
    row = grid.tokenizer(wildcards.language, wildcards.tokenizer)
    if row.checkpoint:
        origin = grid.checkpoint(wildcards.language, row.checkpoint)
        casing = {None: "", True: " --lowercase", False: " --cased"}[origin.lowercase]
        return "import-tokenizer" + casing + " --mecab-characters" * origin.mecab_characters
    if row.prune:
        return f"prune-tokenizer {options(keep_first=row.keep_first, size=row.size)} --tokenizer"
    return f"train-tokenizer {options(training=as_json(row.train))}"


def tokenizer_code(wildcards):
    row = grid.tokenizer(wildcards.language, wildcards.tokenizer)
    if row.checkpoint:
        return code(*TOKENIZER_CODE)
    maker = "tokenizer/prune.py" if row.prune else "tokenizer/train.py"
    return code(*TOKENIZER_CODE, "corpus/articles.py", "tokenizer/counting.py", maker)


rule make_tokenizer:
    """Import a checkpoint's vocabulary, prune another row, or train one."""
    input:
        lambda w: within_local(*tokenizer_inputs(w)),
        given=tokenizer_inputs,
    output:
        directory(layout.TOKENIZER),
    params:
        command=tokenizer_command,
        code=tokenizer_code,
    log:
        "logs/make_tokenizer/{language}/{tokenizer}.log",
    resources:
        **asks("learn"),
    conda:
        GENERAL_ENV
    shell:
        "{GOODTOK} --log {log:q} {params.command} {input.given:q} --output {output:q}"


# Importing takes a second, so it stays out of the queue. A name that some language learns is left to the rule above.
IMPORTED = [
    name
    for name in catalog.tokenizers
    if all(grid.tokenizer(language, name).checkpoint for language in catalog.languages)
]


use rule make_tokenizer as import_tokenizer with:
    wildcard_constraints:
        tokenizer="|".join([*map(re.escape, IMPORTED), RELEASED + ID_PATTERN]),
    localrule: True


ruleorder: import_tokenizer > make_tokenizer


rule measure_tokenizer:
    """Fertility, continued words, unknowns and sentence lengths on UD train and dev."""
    input:
        tokenizer=layout.TOKENIZER,
        treebanks=lambda w: paths.treebank_files(w.language),
    output:
        layout.TOKENIZER_METRICS,
    params:
        code=code(*TOKENIZER_CODE, "archives.py", "tokenizer/measure.py", "tokenizer/wordlist.py", "tasks/readers/treebank.py"),
    log:
        "logs/measure_tokenizer/{language}/{tokenizer}.log",
    localrule: True
    conda:
        GENERAL_ENV
    shell:
        "{GOODTOK} --log {log:q} measure --tokenizer {input.tokenizer:q} {input.treebanks:q} --output {output:q}"

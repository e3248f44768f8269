"""Pretraining. The job keeps its state under results/states and links its result into place."""


rule pretrain_model:
    input:
        wiring.inputs(jobs.pretraining),
    output:
        directory(paths.ENCODER),
    params:
        **wiring.params(jobs.pretraining),
    threads: wiring.needs["pretrain_model"].cores
    log:
        "logs/pretrain_model/{language}/{model}.log",
    benchmark:
        "logs/pretrain_model/{language}/{model}.tsv"
    resources:
        **wiring.resources("pretrain_model", jobs.pretraining),
    conda:
        TRAINING_ENV
    shell:
        "{GOODTOK} --log {log:q} {params.command} {COMPUTE} {PRETRAINING_ALLOCATION}"


rule score_bits:
    """A causal model's bits per byte on the held-out documents."""
    input:
        wiring.inputs(jobs.bits),
    output:
        paths.BITS,
    params:
        **wiring.params(jobs.bits),
    threads: study.compute.training_threads
    log:
        "logs/score_bits/{language}/{model}.log",
    resources:
        **wiring.resources("score_bits"),
    conda:
        TRAINING_ENV
    shell:
        "{GOODTOK} --log {log:q} {params.command}"

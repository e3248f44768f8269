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

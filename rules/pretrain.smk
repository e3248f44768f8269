"""Pretraining. The job keeps its state under results/states and links its result into place."""


rule pretrain_model:
    input:
        inputs_of(jobs.pretraining),
    output:
        directory(layout.ENCODER),
    params:
        **params_of(jobs.pretraining),
    threads: study.compute.training_threads * GPUS
    log:
        "logs/pretrain_model/{language}/{model}.log",
    benchmark:
        "logs/pretrain_model/{language}/{model}.tsv"
    resources:
        **asks("pretrain", jobs.pretraining),
    conda:
        TRAINING_ENV
    shell:
        "{GOODTOK} --log {log:q} {params.command} {COMPUTE} {PRETRAINING_ALLOCATION}"

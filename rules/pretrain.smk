"""Pretraining. The job keeps its state under results/states and links its result into place."""


rule pretrain_model:
    input:
        wiring.inputs(stages.PRETRAINING),
    output:
        directory(paths.ENCODER),
    params:
        **wiring.training_params(stages.PRETRAINING, gpus=study.compute.pretraining_gpus),
    threads: wiring.needs["pretrain_model"].cores
    log:
        "logs/pretrain_model/{language}/{model}.log",
    benchmark:
        "logs/pretrain_model/{language}/{model}.tsv"
    resources:
        **wiring.resources(stages.PRETRAINING),
    conda:
        TRAINING_ENV
    shell:
        "{params.goodtok} --log {log:q} {params.command} {params.machine}"

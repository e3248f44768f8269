"""Fine-tuning writes predictions. Scoring them is a job of its own, so a corrected metric costs no GPU time."""

from goodtok.study.code import code_digest


rule finetune_model:
    input:
        wiring.inputs(stages.FINETUNING),
    output:
        predictions=directory(f"{paths.RUN}/predictions"),
        curve=f"{paths.RUN}/curve.jsonl",
        provenance=f"{paths.RUN}/provenance.json",
    params:
        **wiring.training_params(stages.FINETUNING, gpus=1),
    threads: study.compute.training_threads
    log:
        "logs/finetune_model/{language}/{model}/{task}/seed{seed}.log",
    benchmark:
        "logs/finetune_model/{language}/{model}/{task}/seed{seed}.tsv"
    resources:
        **wiring.resources(stages.FINETUNING),
    conda:
        TRAINING_ENV
    shell:
        "{params.goodtok} --log {log:q} {params.command} {params.machine}"


rule score_run:
    input:
        wiring.inputs(stages.SCORING),
    output:
        metrics=f"{paths.RUN}/metrics.json",
        tallies=f"{paths.RUN}/tallies.json",
        pieces=f"{paths.RUN}/pieces.json",
        unseen=f"{paths.RUN}/{paths.UNSEEN}",
        checks=f"{paths.RUN}/{paths.CHECKS}",
        setup=f"{paths.RUN}/{paths.SETUP}",
    params:
        **wiring.params(stages.SCORING),
    log:
        "logs/score_run/{language}/{model}/{task}/seed{seed}.log",
    localrule: True
    conda:
        GENERAL_ENV
    shell:
        "{params.goodtok} --log {log:q} {params.command}"


rule write_conllu:
    """On request: a parser's dev.conllu or test.conllu."""
    input:
        f"{paths.RUN}/predictions",
    output:
        f"{paths.RUN}/{{split,dev|test}}.conllu",
    params:
        goodtok=goodtok_command,
        code=lambda w: code_digest("goodtok.commands.tasks:conllu"),
    log:
        "logs/write_conllu/{language}/{model}/{task}/seed{seed}-{split}.log",
    localrule: True
    conda:
        GENERAL_ENV
    shell:
        "{params.goodtok} --log {log:q} conllu {input:q}/{wildcards.split}.jsonl --output {output:q}"

"""Fine-tuning writes predictions. Scoring them is a job of its own, so a corrected metric costs no GPU time."""


rule finetune_model:
    input:
        inputs_of(jobs.finetuning),
    output:
        predictions=directory(layout.RUN + "/predictions"),
        curve=layout.RUN + "/curve.jsonl",
        provenance=layout.RUN + "/provenance.json",
    params:
        **params_of(jobs.finetuning),
    threads: study.compute.training_threads
    log:
        "logs/finetune_model/{language}/{model}/{task}/seed{seed}.log",
    benchmark:
        "logs/finetune_model/{language}/{model}/{task}/seed{seed}.tsv"
    resources:
        **asks("finetune", jobs.finetuning),
    conda:
        TRAINING_ENV
    shell:
        "{GOODTOK} --log {log:q} {params.command} {COMPUTE} {FINETUNING_ALLOCATION}"


rule score_run:
    input:
        inputs_of(jobs.scoring),
    output:
        metrics=layout.RUN + "/metrics.json",
        tallies=layout.RUN + "/tallies.json",
        pieces=layout.RUN + "/pieces.json",
        checks=f"{layout.RUN}/{layout.CHECKS}",
        setup=f"{layout.RUN}/{layout.SETUP}",
    params:
        **params_of(jobs.scoring),
    log:
        "logs/score_run/{language}/{model}/{task}/seed{seed}.log",
    localrule: True
    conda:
        GENERAL_ENV
    shell:
        "{GOODTOK} --log {log:q} {params.command}"


rule write_conllu:
    """On request: a udp run's dev.conllu or test.conllu."""
    input:
        layout.RUN + "/predictions",
    output:
        layout.RUN + "/{split,dev|test}.conllu",
    wildcard_constraints:
        task="udp",
    params:
        code=lambda w: code_digest("goodtok.commands.tasks:conllu"),
    log:
        "logs/write_conllu/{language}/{model}/{task}/seed{seed}-{split}.log",
    localrule: True
    conda:
        GENERAL_ENV
    shell:
        "{GOODTOK} --log {log:q} conllu {input:q}/{wildcards.split}.jsonl --output {output:q}"

"""Fine-tuning writes predictions. Scoring them is a job of its own, so a corrected metric costs no GPU time."""


rule finetune_model:
    input:
        dataset=layout.DATASET,
        tokenizer=lambda w: paths.tokenizer(w.language, w.model),
        encoder=lambda w: paths.encoder(w.language, w.model),
    output:
        predictions=directory(layout.RUN + "/predictions"),
        curve=layout.RUN + "/curve.jsonl",
        provenance=layout.RUN + "/provenance.json",
    params:
        recipe=lambda w: as_json(grid.finetuning(Cell(w.language, w.model, w.task))),
        folder=subpath(output.curve, parent=True),
    threads: study.compute.training_threads
    log:
        "logs/finetune_model/{language}/{model}/{task}/seed{seed}.log",
    benchmark:
        "logs/finetune_model/{language}/{model}/{task}/seed{seed}.tsv"
    shell:
        "{GOODTOK} --log {log:q} finetune --task {wildcards.task} --seed {wildcards.seed}"
        " --recipe {params.recipe:q} --dataset {input.dataset:q} --tokenizer {input.tokenizer:q}"
        " --encoder {input.encoder:q} --output {params.folder:q} {COMPUTE}"


rule score_run:
    input:
        dataset=layout.DATASET,
        predictions=layout.RUN + "/predictions",
    output:
        layout.RUN + "/metrics.json",
    params:
        code=code("tasks/__init__.py", "tasks/metrics.py", "tasks/scoring.py"),
    log:
        "logs/score_run/{language}/{model}/{task}/seed{seed}.log",
    localrule: True
    shell:
        "{GOODTOK} --log {log:q} score-run --task {wildcards.task} --dataset {input.dataset:q}"
        " --predictions {input.predictions:q} --output {output:q}"

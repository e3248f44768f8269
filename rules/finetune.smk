"""Fine-tuning writes predictions. Scoring them is a job of its own, so a corrected metric costs no GPU time."""

from goodtok.training.jobs import FinetuningJob

SCORING_MODULES = ("__init__", "answers", "metrics", "pieces", "records", "scoring")


def finetuning_inputs(wildcards):
    language, model = wildcards.language, wildcards.model
    return present(
        dataset=layout.DATASET.format(**wildcards),
        tokenizer=paths.tokenizer(language, model),
        encoder=paths.encoder(language, model),
        language_adapter=paths.language_adapter(language, model),
    )


def adapter_check(wildcards):
    """Released weights stand in for pretraining, so they must have what its recipe would have added."""
    pretrained = catalog.models[wildcards.model].pretraining
    return "--encoder-has-adapter" if pretrained and grid.recipe_of(wildcards.language, wildcards.model).new_adapter else ""


def finetuning_job(w, input):
    return FinetuningJob(grid.finetuning(Cell(w.language, w.model, w.task)), w.task, int(w.seed), **named_paths(input))


@cache
def run_setup(cell):
    return json.dumps(setups.of_run(grid, cell))


rule finetune_model:
    input:
        unpack(finetuning_inputs),
        lambda w: within_local(*finetuning_inputs(w).values()),
    output:
        predictions=directory(layout.RUN + "/predictions"),
        curve=layout.RUN + "/curve.jsonl",
        provenance=layout.RUN + "/provenance.json",
    params:
        recipe=lambda w: as_json(grid.finetuning(Cell(w.language, w.model, w.task))),
        inputs=input_options,
        check=adapter_check,
        folder=subpath(output.curve, parent=True),
    threads: study.compute.training_threads
    log:
        "logs/finetune_model/{language}/{model}/{task}/seed{seed}.log",
    benchmark:
        "logs/finetune_model/{language}/{model}/{task}/seed{seed}.tsv"
    resources:
        **asks("finetune", finetuning_job),
    conda:
        TRAINING_ENV
    shell:
        "{GOODTOK} --log {log:q} finetune --task {wildcards.task} --seed {wildcards.seed}"
        " --recipe {params.recipe:q} {params.inputs} {params.check} --output {params.folder:q} {COMPUTE}"
        " {FINETUNING_ALLOCATION}"


rule score_run:
    input:
        unpack(lambda w: present(vocabulary=paths.scoring_vocabulary(w.language, w.task))),
        dataset=layout.DATASET,
        tokenizer=lambda w: paths.tokenizer(w.language, w.model),
        predictions=layout.RUN + "/predictions",
    output:
        metrics=layout.RUN + "/metrics.json",
        tallies=layout.RUN + "/tallies.json",
        pieces=layout.RUN + "/pieces.json",
        setup=f"{layout.RUN}/{layout.SETUP}",
    params:
        scorer=lambda w: options(scorer=catalog.languages[w.language].qa_scorer) if w.task == "qa" else "",
        setup=lambda w: run_setup(Cell(w.language, w.model, w.task)),
        inputs=input_options,
        code=code(*TOKENIZER_CODE, *(f"tasks/{name}.py" for name in SCORING_MODULES)),
    log:
        "logs/score_run/{language}/{model}/{task}/seed{seed}.log",
    localrule: True
    conda:
        GENERAL_ENV
    shell:
        "{GOODTOK} --log {log:q} score-run --task {wildcards.task} {params.scorer} {params.inputs}"
        " --setup {params.setup:q} --tallies {output.tallies:q} --output {output.metrics:q}"


rule write_conllu:
    """On request: a udp run's dev.conllu or test.conllu."""
    input:
        layout.RUN + "/predictions",
    output:
        layout.RUN + "/{split,dev|test}.conllu",
    wildcard_constraints:
        task="udp",
    params:
        code=code("tasks/readers/treebank.py"),
    log:
        "logs/write_conllu/{language}/{model}/{task}/seed{seed}-{split}.log",
    localrule: True
    conda:
        GENERAL_ENV
    shell:
        "{GOODTOK} --log {log:q} conllu {input:q}/{wildcards.split}.jsonl --output {output:q}"

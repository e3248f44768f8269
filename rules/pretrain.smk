"""Pretraining. The job keeps its state under results/states and links its result into place."""

from goodtok.training.jobs import PretrainingJob, on_equal_text


def pretraining_inputs(wildcards):
    language, model = wildcards.language, wildcards.model
    row = grid.model(language, model)
    return present(
        tokens=paths.tokens(language, row.tokenizer),
        same_text_as=row.same_text_as and paths.tokens(language, row.same_text_as),
        tokenizer=paths.tokenizer(language, model),
        start=paths.start(language, model),
        start_tokenizer=paths.start_tokenizer(language, model),
    )


def pretraining_options(wildcards):
    row = catalog.models[wildcards.model]
    return options(
        recipe=as_json(grid.recipe_of(wildcards.language, wildcards.model)),
        setup=json.dumps(setups.of_encoder(grid, wildcards.language, wildcards.model)),
        architecture=row.architecture and as_json(study.recipes.architectures[row.architecture]),
    )


def pretraining_job(wildcards, input):
    row = catalog.models[wildcards.model]
    recipe, files = grid.recipe_of(wildcards.language, wildcards.model), named_paths(input)
    if reference := files.pop("same_text_as", None):
        recipe = on_equal_text(recipe, files["tokens"], reference)
    return PretrainingJob(recipe, architecture=study.recipes.architectures.get(row.architecture), **files)


rule pretrain_model:
    input:
        unpack(pretraining_inputs),
        lambda w: within_local(*pretraining_inputs(w).values()),
    output:
        directory(layout.ENCODER),
    params:
        settings=pretraining_options,
        inputs=input_options,
    threads: study.compute.training_threads * GPUS
    log:
        "logs/pretrain_model/{language}/{model}.log",
    benchmark:
        "logs/pretrain_model/{language}/{model}.tsv"
    resources:
        **asks("pretrain", pretraining_job),
    conda:
        TRAINING_ENV
    shell:
        "{GOODTOK} --log {log:q} pretrain {params.settings} {params.inputs} --output {output:q} {COMPUTE}"
        " {PRETRAINING_ALLOCATION}"

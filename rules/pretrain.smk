"""Pretraining. The job keeps its state under results/states and links its result into place."""


def pretraining_inputs(wildcards):
    language, model = wildcards.language, wildcards.model
    inputs = {
        "tokens": layout.TOKENS.format(language=language, tokenizer=catalog.models[model].tokenizer),
        "tokenizer": paths.tokenizer(language, model),
        "start": paths.start(language, model),
        "start_tokenizer": paths.start_tokenizer(language, model),
    }
    return {name: path for name, path in inputs.items() if path}


def pretraining_options(wildcards):
    row = catalog.models[wildcards.model]
    return options(
        recipe=as_json(grid.pretraining(wildcards.language, row.pretraining)),
        architecture=row.architecture and as_json(study.recipes.architectures[row.architecture]),
    )


rule pretrain_model:
    input:
        unpack(pretraining_inputs),
    output:
        directory(layout.ENCODER),
    params:
        settings=pretraining_options,
        inputs=lambda w, input: options(**dict(input.items())),
    threads: study.compute.training_threads
    log:
        "logs/pretrain_model/{language}/{model}.log",
    benchmark:
        "logs/pretrain_model/{language}/{model}.tsv"
    shell:
        "{GOODTOK} --log {log:q} pretrain {params.settings} {params.inputs} --output {output:q} {COMPUTE}"

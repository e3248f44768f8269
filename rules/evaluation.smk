"""A rule for each evaluation of a pretrained model as it is, such as score_bits, and one for generation."""

for stage in (*stages.MODEL_SCORINGS, stages.GENERATION):

    rule:
        name:
            stage.rule
        input:
            wiring.inputs(stage),
        output:
            stage.output,
        params:
            **wiring.params(stage),
        threads: study.compute.training_threads
        log:
            f"logs/{stage.rule}/{{language}}/{{model}}.log",
        resources:
            **wiring.resources(stage),
        conda:
            TRAINING_ENV
        shell:
            "{params.goodtok} --log {log:q} {params.command}"

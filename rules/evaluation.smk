"""The evaluations of a pretrained model as it is."""


rule score_bits:
    """A causal model's bits per byte on the held-out documents."""
    input:
        wiring.inputs(stages.BITS),
    output:
        paths.BITS,
    params:
        **wiring.params(stages.BITS),
    threads: study.compute.training_threads
    log:
        "logs/score_bits/{language}/{model}.log",
    resources:
        **wiring.resources(stages.BITS),
    conda:
        TRAINING_ENV
    shell:
        "{GOODTOK} --log {log:q} {params.command}"

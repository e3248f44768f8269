"""Task data as JSON Lines."""


rule convert_dataset:
    """Also writes report.json: each split's size beside the expected one, and what it shares with train."""
    input:
        wiring.inputs(stages.DATASET),
    output:
        directory(paths.DATASET),
    params:
        **wiring.params(stages.DATASET),
    log:
        "logs/convert_dataset/{language}/{task}.log",
    localrule: True
    conda:
        GENERAL_ENV
    shell:
        "{params.goodtok} --log {log:q} {params.command}"

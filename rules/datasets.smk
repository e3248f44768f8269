"""Task data as JSON Lines."""


rule convert_dataset:
    """Also writes report.json: each split's size beside the expected one, and what it shares with train."""
    input:
        inputs_of(jobs.dataset),
    output:
        directory(layout.DATASET),
    params:
        **params_of(jobs.dataset),
    log:
        "logs/convert_dataset/{language}/{task}.log",
    localrule: True
    conda:
        GENERAL_ENV
    shell:
        "{GOODTOK} --log {log:q} {params.command}"

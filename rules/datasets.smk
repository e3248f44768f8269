"""Task data as JSON Lines."""


def dataset_files(wildcards):
    return paths.dataset_files(catalog.languages[wildcards.language].datasets[wildcards.task])


rule convert_dataset:
    """Also writes report.json: each split's size beside the expected one, and what it shares with train."""
    input:
        dataset_files,
        lambda w: within_local(*dataset_files(w)),
    output:
        directory(layout.DATASET),
    params:
        dataset=lambda w: as_json(grid.dataset(w.language, w.task)),
        source=lambda w, input: paths.source(grid.dataset(w.language, w.task).source),
        code=code(
            "archives.py",
            "study/datasets.py",
            "tasks/convert.py",
            "tasks/dataset.py",
            "tasks/labels.py",
            "tasks/records.py",
            "tasks/splitting.py",
            "tasks/readers/*.py",
        ),
    log:
        "logs/convert_dataset/{language}/{task}.log",
    localrule: True
    conda:
        GENERAL_ENV
    shell:
        "{GOODTOK} --log {log:q} convert-dataset --task {wildcards.task} --dataset {params.dataset:q}"
        " --source {params.source:q} --output {output:q}"

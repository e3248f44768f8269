"""Task data as JSON Lines."""


rule convert_dataset:
    """Also writes report.json: each split's size beside the expected one, and what it shares with train."""
    input:
        lambda w: paths.dataset_files(catalog.languages[w.language].datasets[w.task]),
    output:
        directory(layout.DATASET),
    params:
        dataset=lambda w: as_json(grid.dataset(w.language, w.task)),
        source=lambda w, input: paths.source(grid.dataset(w.language, w.task).source),
        code=code("archives.py", "tasks/convert.py", "tasks/dataset.py", "tasks/splitting.py", "tasks/readers/*.py"),
    log:
        "logs/convert_dataset/{language}/{task}.log",
    shell:
        "{GOODTOK} --log {log:q} convert-dataset --task {wildcards.task} --dataset {params.dataset:q}"
        " --source {params.source:q} --output {output:q}"

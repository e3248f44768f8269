"""Task data as JSON Lines."""


rule convert_dataset:
    input:
        unpack(lambda w: paths.dataset_files(catalog.languages[w.language].datasets[w.task])),
    output:
        directory(layout.DATASET),
    params:
        code=code("tasks/convert.py", "tasks/records.py", "tasks/readers/*.py"),
    log:
        "logs/convert_dataset/{language}/{task}.log",
    localrule: True
    shell:
        "{GOODTOK} --log {log:q} convert-dataset --task {wildcards.task}"
        " --train {input.train:q} --dev {input.dev:q} --test {input.test:q} --output {output:q}"

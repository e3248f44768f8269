"""Tables, figures and exports. Each reads the per-cell files that it shows, and no others."""

from goodtok.study import artifacts

SPECS = {
    "scores": artifacts.scores(grid),
    "tokenizer_metrics": artifacts.tokenizer_metrics(grid),
    **{name: describe(grid) for name, describe in (artifacts.TABLES | artifacts.FIGURES).items()},
}


def artifact_inputs(wildcards):
    inputs = SPECS[wildcards.artifact].inputs()
    if not inputs and wildcards.artifact in artifacts.TABLES | artifacts.FIGURES:
        sys.exit(f"{wildcards.artifact} shows nothing of this selection of languages, models and tasks.")
    return inputs


def artifact_spec(wildcards):
    return as_json(SPECS[wildcards.artifact])


rule export_csv:
    input:
        artifact_inputs,
    output:
        "results/{artifact,scores|tokenizer_metrics}.csv",
    params:
        command=lambda w: "export-" + w.artifact.replace("_", "-"),
        spec=artifact_spec,
        code=code("analysis/scores.py", "artifacts/exports.py"),
    log:
        "logs/export_csv/{artifact}.log",
    localrule: True
    shell:
        "{GOODTOK} --log {log:q} {params.command} --spec {params.spec:q} --output {output:q}"


rule write_table:
    input:
        artifact_inputs,
    output:
        multiext("results/tables/{artifact}", ".csv", ".md", ".tex"),
    wildcard_constraints:
        artifact="|".join(artifacts.TABLES),
    params:
        spec=artifact_spec,
        code=code("analysis/scores.py", "artifacts/score_table.py", "artifacts/markup.py", "artifacts/exports.py"),
    log:
        "logs/write_table/{artifact}.log",
    localrule: True
    shell:
        "{GOODTOK} --log {log:q} table --spec {params.spec:q} --output results/tables/{wildcards.artifact}"


rule draw_figure:
    input:
        artifact_inputs,
    output:
        multiext("results/figures/{artifact}", ".pdf", ".png", ".csv"),
    wildcard_constraints:
        artifact="|".join(artifacts.FIGURES),
    params:
        spec=artifact_spec,
        code=code("artifacts/tokenizer_bars.py", "artifacts/style.py", "artifacts/exports.py"),
    log:
        "logs/draw_figure/{artifact}.log",
    localrule: True
    shell:
        "{GOODTOK} --log {log:q} figure --spec {params.spec:q} --output results/figures/{wildcards.artifact}"

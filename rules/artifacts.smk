"""Tables, figures and exports. Each reads the per-cell files that it shows, and no others.

The wildcard `shelf` is empty for our own numbers, and published/ for the paper's.
"""

import html

from goodtok.study import artifacts

SHELVES = {"": "measured", "published/": "published"}
EXPORTS = {"scores": artifacts.scores, "tokenizer_metrics": artifacts.tokenizer_metrics}


@cache
def spec_of(folder, name, shelf=""):
    return (artifacts.FOLDERS[folder] | EXPORTS)[name](grid, SHELVES[shelf])


def shown(folder):
    """The functions of a job's wildcards that the rules below need."""

    def spec(wildcards):
        return spec_of(folder, wildcards.artifact, wildcards.shelf)

    def inputs(wildcards):
        name, source = wildcards.artifact, SHELVES[wildcards.shelf]
        if name not in EXPORTS and source not in artifacts.FOLDERS[folder][name].sources:
            sys.exit(f"{name} cannot be made from {source} numbers; see docs/artifacts.md.")
        if name not in EXPORTS and not spec(wildcards).shows_something():
            sys.exit(f"{name} shows nothing of this selection of languages, models and tasks.")
        if is_forgotten(output := f"results/{wildcards.shelf}{folder}{name}.csv") and Path(output).exists():
            force(output)
        return spec(wildcards).inputs()

    params = {
        # The report copies params into a script element as they are.
        "spec": lambda w: as_json(spec(w)).replace("<", r"\u003c"),
        "kind": lambda w: type(spec(w)).__name__,
        "code": lambda w: artifact_code(spec(w), w.artifact),
        "caption": lambda w, output: html.escape(f"{spec(w).caption} {spec(w).origin}"),
    }
    return inputs, params


def artifact_code(spec, name):
    """Only this artifact's own writer and spec, and what they use."""
    writer = f"exports:export_{name}" if name in EXPORTS else spec.writer
    return code_digest(f"goodtok.artifacts.{writer}", f"{type(spec).__module__}:{type(spec).__name__}")


def in_report(path, category):
    shelf = lambda w: category + (" from the paper's numbers" if w.shelf else "")
    return report(path, caption="../report/caption.rst", category=shelf, labels={"name": "{artifact}"})


table_inputs, table_params = shown("tables/")
figure_inputs, figure_params = shown("figures/")
page_inputs, page_params = shown("")


report: "../report/study.rst"


wildcard_constraints:
    shelf="(?:published/)?",


rule export_csv:
    input:
        page_inputs,
    output:
        "results/{shelf}{artifact,scores|tokenizer_metrics}.csv",
    params:
        **page_params,
        command=lambda w: "export-" + w.artifact.replace("_", "-"),
    log:
        "logs/export_csv/{shelf}{artifact}.log",
    localrule: True
    conda:
        GENERAL_ENV
    shell:
        "{GOODTOK} --log {log:q} {params.command} --output {output:q} --spec - <<< {params.spec:q}"


rule write_table:
    input:
        table_inputs,
    output:
        multiext("results/{shelf}tables/{artifact}", ".csv", ".md", ".tex"),
        in_report("results/{shelf}tables/{artifact}.html", "Tables"),
    wildcard_constraints:
        artifact="|".join(artifacts.TABLES),
    params:
        **table_params,
    log:
        "logs/write_table/{shelf}{artifact}.log",
    localrule: True
    conda:
        GENERAL_ENV
    shell:
        "{GOODTOK} --log {log:q} table --kind {params.kind} --spec - <<< {params.spec:q}"
        " --output results/{wildcards.shelf}tables/{wildcards.artifact}"


rule write_page:
    input:
        page_inputs,
    output:
        multiext("results/{shelf}{artifact}", ".csv", ".md"),
        in_report("results/{shelf}{artifact}.html", "Claims and provenance"),
    wildcard_constraints:
        artifact="|".join(artifacts.PAGES),
    params:
        **page_params,
    log:
        "logs/write_page/{shelf}{artifact}.log",
    localrule: True
    conda:
        GENERAL_ENV
    shell:
        "{GOODTOK} --log {log:q} table --kind {params.kind} --spec - <<< {params.spec:q}"
        " --output results/{wildcards.shelf}{wildcards.artifact}"


rule draw_figure:
    input:
        figure_inputs,
    output:
        multiext("results/{shelf}figures/{artifact}", ".pdf", ".csv"),
        in_report("results/{shelf}figures/{artifact}.png", "Figures"),
    wildcard_constraints:
        artifact="|".join(artifacts.FIGURES),
    params:
        **figure_params,
    log:
        "logs/draw_figure/{shelf}{artifact}.log",
    localrule: True
    conda:
        GENERAL_ENV
    shell:
        "{GOODTOK} --log {log:q} figure --kind {params.kind} --spec - <<< {params.spec:q}"
        " --output results/{wildcards.shelf}figures/{wildcards.artifact}"


rule snapshot:
    """It declares no file, so it always runs, starts no other job, and shares no lock with a live run."""
    log:
        "logs/snapshot.log",
    localrule: True
    conda:
        GENERAL_ENV
    shell:
        "{GOODTOK} --log {log:q} snapshot {STUDY} --output results/snapshot"


rule plan:
    """Like `snapshot`, it declares no file."""
    log:
        "logs/plan.log",
    localrule: True
    conda:
        GENERAL_ENV
    shell:
        "{GOODTOK} --log {log:q} plan {STUDY} --output results/plan.md"

"""Tables, figures and exports. Each reads the per-cell files that it shows, and no others.

The wildcard `subfolder` is empty for our own numbers, and published/ for the paper's.
"""

from goodtok.artifacts.adapted_model import MODEL
from goodtok.artifacts.exports import EXPORTS
from goodtok.artifacts.registry import FIGURES, PAGES, SHIPPED, TABLES
from goodtok.wiring.artifacts import ArtifactWiring
from goodtok.wiring.preflight import slurm_options

artifact_wiring = ArtifactWiring(invocation)


report: "../report/study.rst"


wildcard_constraints:
    subfolder="(?:published/)?",


rule write_table:
    input:
        artifact_wiring.inputs(TABLES),
    output:
        multiext("results/{subfolder}tables/{artifact}", ".csv", ".md", ".tex"),
        in_report("results/{subfolder}tables/{artifact}.html", "Tables"),
    wildcard_constraints:
        artifact="|".join(TABLES),
    params:
        **artifact_wiring.params(TABLES),
    log:
        "logs/write_table/{subfolder}{artifact}.log",
    localrule: True
    conda:
        GENERAL_ENV
    shell:
        "{params.goodtok} --log {log:q} {params.command} --spec - <<< {params.spec:q}"


use rule write_table as write_page with:
    input:
        artifact_wiring.inputs(PAGES),
    output:
        multiext("results/{subfolder}{artifact}", ".csv", ".md"),
        in_report("results/{subfolder}{artifact}.html", "Verdict, claims and provenance"),
    wildcard_constraints:
        artifact="|".join(PAGES),
    params:
        **artifact_wiring.params(PAGES),
    log:
        "logs/write_page/{subfolder}{artifact}.log",
    localrule: True


use rule write_table as draw_figure with:
    input:
        artifact_wiring.inputs(FIGURES),
    output:
        multiext("results/{subfolder}figures/{artifact}", ".pdf", ".csv"),
        in_report("results/{subfolder}figures/{artifact}.png", "Figures"),
    wildcard_constraints:
        artifact="|".join(FIGURES),
    params:
        **artifact_wiring.params(FIGURES),
    log:
        "logs/draw_figure/{subfolder}{artifact}.log",
    localrule: True


use rule write_table as export_csv with:
    input:
        artifact_wiring.inputs(EXPORTS),
    output:
        "results/{subfolder}{artifact}.csv",
    wildcard_constraints:
        artifact="|".join(EXPORTS),
    params:
        **artifact_wiring.params(EXPORTS),
    log:
        "logs/export_csv/{subfolder}{artifact}.log",
    localrule: True


use rule write_table as ship_tokenizer with:
    input:
        artifact_wiring.inputs(SHIPPED),
    output:
        directory("results/{subfolder}{artifact}"),
    wildcard_constraints:
        artifact="|".join(SHIPPED),
    params:
        **artifact_wiring.params(SHIPPED),
    log:
        "logs/ship_tokenizer/{subfolder}{artifact}.log",
    localrule: True


use rule ship_tokenizer as ship_model with:
    input:
        artifact_wiring.inputs({MODEL.name: MODEL}),
    wildcard_constraints:
        artifact=MODEL.name,
    params:
        **artifact_wiring.params({MODEL.name: MODEL}),
    log:
        "logs/ship_model/{subfolder}{artifact}.log",
    localrule: True
    conda:
        TRAINING_ENV


rule snapshot:
    """It declares no file, so it always runs, starts no other job, and shares no lock with a live run."""
    params:
        goodtok=goodtok_command,
        command="snapshot --output results/snapshot",
        study=study_options,
    log:
        "logs/snapshot.log",
    localrule: True
    conda:
        GENERAL_ENV
    shell:
        "{params.goodtok} --log {log:q} {params.command} {params.study}"


use rule snapshot as plan with:
    params:
        goodtok=goodtok_command,
        command="plan --output results/plan.md",
        study=study_options,
    log:
        "logs/plan.log",
    localrule: True


rule check:
    """Like `plan`, it always runs. It needs torch for a training step."""
    params:
        goodtok=lambda w: invocation.software.check_command(),
        study=study_options,
        slurm=lambda w: slurm_options(workflow, wiring.needs),
    log:
        "logs/check.log",
    retries: 0
    localrule: True
    conda:
        TRAINING_ENV
    shell:
        "{params.goodtok} --log {log:q} check --output results/check.md {params.study} {params.slurm}"

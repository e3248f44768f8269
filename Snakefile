include: "rules/common.smk"
include: "rules/sources.smk"
include: "rules/corpus.smk"
include: "rules/tokenizers.smk"
include: "rules/pretrain.smk"
include: "rules/evaluation.smk"
include: "rules/datasets.smk"
include: "rules/finetune.smk"
include: "rules/artifacts.smk"
include: "rules/targets.smk"


rule all:
    """Every table and figure that shows something of the selection, and the two CSV exports."""
    input:
        artifact_wiring.all_files,
        TARGETS["scores"],
    default_target: True
    localrule: True

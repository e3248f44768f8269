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


from goodtok.wiring.module import make_way_for_all
from goodtok.wiring.names import mark_as_own

# As this file's first rule, it is the default target, unless a workflow that imports ours has an earlier one.
if not make_way_for_all(workflow):

    rule all:
        """Every table and figure that shows something of the selection, and the two CSV exports."""
        input:
            artifact_wiring.all_files,
            TARGETS["scores"],
        localrule: True


mark_as_own(rules, invocation.root)

"""The names that users ask for."""

from goodtok.study.stages.corpus import text

LANGUAGES = study.languages
ENCODERS = [paths.ENCODER.format(language=code, model=name) for code in LANGUAGES for name in grid.pretrained_models(code)]
TARGETS = {
    **artifact_wiring.targets(),
    "fetch": lambda w: obtainable(downloads),
    "corpora": [
        text(jobs, None, code, split, view).path
        for code in LANGUAGES
        for view in grid.text_views(code)
        for split in ("heldout", "train")
    ],
    "tokenizers": [jobs.of(stages.TOKENIZER, code, name).output for code in LANGUAGES for name in grid.tokenizers(code)],
    "pretrain": lambda w: invocation.standing.to_be_made(ENCODERS),
}

for target, files in TARGETS.items():

    rule:
        name:
            target
        input:
            files,
        localrule: True

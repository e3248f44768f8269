"""The names that users ask for."""

LANGUAGES = study.languages
ENCODERS = [jobs.layout.encoder(code, name) for code in LANGUAGES for name in grid.pretrained_models(code)]
TARGETS = {
    **artifact_wiring.targets(),
    "fetch": lambda w: obtainable(downloads),
    "corpora": [
        *expand(rules.segment_corpus.output, language=list(filter(grid.needs_sentences, LANGUAGES))),
        *expand(rules.divide_documents.output, language=list(filter(grid.causal_models, LANGUAGES))),
    ],
    "tokenizers": [jobs.tokenizer(code, name).output for code in LANGUAGES for name in grid.tokenizers(code)],
    "pretrain": lambda w: invocation.standing.not_held(ENCODERS),
}

for target, files in TARGETS.items():

    rule:
        name:
            target
        input:
            files,
        localrule: True

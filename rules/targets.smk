"""The names that users ask for."""

ARTIFACTS = {
    **{name: expand(rules.write_table.output, artifact=name) for name in artifacts.TABLES},
    **{name: expand(rules.draw_figure.output, artifact=name) for name in artifacts.FIGURES},
}


def for_languages(pattern, wildcard, names_in):
    return [
        pattern.format(language=language, **{wildcard: name})
        for language in study.languages
        for name in names_in(language)
    ]


TARGETS = {
    **ARTIFACTS,
    "scores": expand(rules.export_csv.output, artifact=["scores", "tokenizer_metrics"]),
    "fetch": obtainable,
    "corpora": expand(rules.segment_corpus.output, language=list(filter(grid.needs_corpus, study.languages))),
    "tokenizers": for_languages(layout.TOKENIZER, "tokenizer", grid.tokenizers),
    "pretrain": for_languages(layout.ENCODER, "model", grid.pretrained_models),
    "finetune": SPECS["scores"].inputs(),
}

for target, files in TARGETS.items():

    rule:
        name:
            target
        input:
            files,
        localrule: True

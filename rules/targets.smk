"""The names that users ask for."""

MAKERS = {"tables/": rules.write_table, "figures/": rules.draw_figure, "": rules.write_page}
ARTIFACTS = [(folder, name) for folder, named in artifacts.FOLDERS.items() for name in named]


def artifact_files(chosen, shelf=""):
    return [
        file
        for folder, name in chosen
        if SHELVES[shelf] in artifacts.FOLDERS[folder][name].sources
        for file in expand(MAKERS[folder].output, artifact=name, shelf=shelf)
    ]


def with_content(shelf=""):
    usable = [key for key in ARTIFACTS if artifact_files([key], shelf)]
    return [key for key in usable if spec_of(*key, shelf).shows_something()]


def all_artifacts(wildcards):
    return artifact_files(with_content())


def published_artifacts(wildcards):
    """Those that need nothing measured, and so no download."""
    shelf = "published/"
    if not spec_of("", "scores", shelf).shows_something():
        sys.exit("The paper has no score for this selection of languages, models and tasks.")
    offline = [key for key in with_content(shelf) if not spec_of(*key, shelf).inputs()]
    return artifact_files(offline, shelf) + expand(rules.export_csv.output, artifact="scores", shelf=shelf)


def for_languages(pattern, wildcard, names_in):
    return [
        pattern.format(language=language, **{wildcard: name})
        for language in study.languages
        for name in names_in(language)
    ]


NAMED = {name: artifact_files(key for key in ARTIFACTS if key[1] == name) for _, name in ARTIFACTS}
TARGETS = {
    **{name: files for name, files in NAMED.items() if files},
    "published": published_artifacts,
    "scores": expand(rules.export_csv.output, artifact=list(EXPORTS), shelf=""),
    "fetch": obtainable,
    "corpora": expand(rules.segment_corpus.output, language=list(filter(grid.needs_corpus, study.languages))),
    "tokenizers": for_languages(layout.TOKENIZER, "tokenizer", grid.tokenizers),
    "pretrain": for_languages(layout.ENCODER, "model", grid.pretrained_models),
    "finetune": lambda w: spec_of("", "scores").inputs(),
}

for target, files in TARGETS.items():

    rule:
        name:
            target
        input:
            files,
        localrule: True

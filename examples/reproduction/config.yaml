# The study behind pack.zip: cells of the paper with its full recipe, and tokenizer metrics on whole treebanks.
# `make reproduction` rebuilds its tables and figures from that pack. docs/results.md says how to run it anew.

languages: [en, ko, ru, tr]
models: [mono, mbert, adapter-task, mbert-untuned, authors-pruned]
tasks: [pos]
seeds: [1]
notice: "No monolingual vocabulary was at hand for ru and tr."

compute: {training_threads: 2}
cluster: {gpu: none}

catalog:
  languages:
    en: {treebanks: [en-lines, en-partut], datasets: {pos: null}}
    ko:
      models: [mono, mbert, authors-pruned]
      checkpoints: {authors-pruned: pruned-ko}
      treebanks: [ko-gsd]
    ru: {models: [mbert], treebanks: [ru-taiga], datasets: {pos: null}}
    tr:
      models: [adapter-task, mbert-untuned, authors-pruned]
      checkpoints: {authors-pruned: pruned-tr}

  # A model without tasks is not fine-tuned. Only its tokenizer is measured.
  models:
    mono: {tasks: []}
    mbert-untuned: {group: baseline, checkpoint: mbert, tokenizer: mbert, tasks: []}
    authors-pruned: {group: baseline, checkpoint: authors-pruned, tokenizer: authors-pruned, tasks: []}

  tokenizers:
    authors-pruned: {label: Pruned mBERT, colour: "#d55e00", checkpoint: authors-pruned}

  # From pretraining/reduced_tokenizers in https://github.com/Adapter-Hub/hgiyt
  checkpoints:
    pruned-ko: {local: vocab/mbert-pruned-ko, lowercase: false, licence: none stated}
    pruned-tr: {local: vocab/mbert-pruned-tr, lowercase: false, licence: none stated}

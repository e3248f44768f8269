# Italian, which is not in the paper, on a laptop. docs/new-language.md walks through it.

languages: [it]

catalog:
  languages:
    # This entry is all that a new language needs.
    it:
      name: Italian
      treebank: {ud: UD_Italian-ParTUT}
      corpus:  # For the whole Wikipedia: {wiki: it}
        file: itwiki-pages-articles-sample.xml.bz2
        source:
          folder: wikipedia
          url: https://raw.githubusercontent.com/diegoceccarelli/json-wikipedia/b63cce239ef71c1a1c9ea3a7c40382da7dd55e6d
          remote_names: {itwiki-pages-articles-sample.xml.bz2: src/test/resources/it/small-dump.xml.gz}
          licence: CC BY-SA 3.0
        segmenter: {epochs: 3}
        heldout_bytes: 20000

  # The rest shrinks the experiment.
  models:
    monomodel-monotok: {architecture: small}
    monomodel-mberttok: {architecture: small}
  tokenizers:
    trained: {train: {size: 8000}}

models: [monomodel-monotok, monomodel-mberttok]
seeds: [1]
budget: 0.001
notice: "Small example: a 2-layer encoder and 747 Wikipedia pages."
compute: {training_threads: 1}

recipes:
  architectures:
    small: {layers: 2, width: 128, heads: 2, feed_forward: 512, positions: 128}
  pretraining:
    scratch:
      phases:
        - {steps: 600000, length: 32, warmup: 60000}
        - {steps: 60000, length: 128, warmup: 10000}
      batch: 16
      learning_rate: 1.0e-3
      evaluate_every: 200000
  finetuning:
    default: {learning_rate: 1.0e-3, length: 128, epochs: 4, evaluate_every: 56}

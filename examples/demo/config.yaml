# `make demo`: two tokenizers on a made-up language whose right answer is known. data/README.md explains it.

languages: [kamisu]
models: [cased, lowercased]
tasks: [pos]
seeds: [1, 2, 3]
notice: >-
  DEMO: in this made-up language only a capital letter tells a noun from a verb, so the cased tokenizer should win by about 21 points.

compute: {training_threads: 1, corpus_threads: 1, compile: false}
cluster: {gpu: optional}

catalog:
  languages:
    kamisu:
      name: Kamisu
      treebank: data
      corpus: {dump: data/kamisuwiki.xml, segmenter: {epochs: 1}}

  # Twins: they share a `pair`, and differ only in their tokenizer.
  models:
    cased: {label: Cased, pair: case, tokenizer: cased, architecture: tiny, pretraining: scratch, colour: "#0173b2"}
    lowercased: {label: Lowercased, pair: case, tokenizer: lowercased, architecture: tiny, pretraining: scratch, colour: "#d55e00"}
  tokenizers:
    cased: {label: Cased, train: {size: 100}, colour: "#0173b2"}
    lowercased: {label: Lowercased, train: {size: 100, lowercase: true}, colour: "#d55e00"}

recipes:
  architectures:
    tiny: {layers: 2, width: 32, heads: 2, feed_forward: 64, positions: 64}
  pretraining:
    scratch:
      phases:
        - {steps: 200, length: 32, warmup: 20}
      batch: 8
      learning_rate: 3.0e-3
      evaluate_every: 25
  finetuning:
    default: {learning_rate: 5.0e-3, batch: 16, length: 64, epochs: 10, evaluate_every: 10}
